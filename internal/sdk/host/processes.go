package host

import (
	"os"
	"strconv"
	"strings"
)

type processEntry struct {
	name            string
	parent, session int
	thread          bool
}

// listProcesses gives the living processes by id, and none on a system without /proc.
func listProcesses() map[int]processEntry {
	processes := map[int]processEntry{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		id, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if process, alive := readProcess(id); alive {
			processes[id] = process
		}
	}
	return processes
}

func readProcess(id int) (process processEntry, alive bool) {
	// The fields that follow "ID (NAME)", as proc_pid_stat(5) lists them.
	const state, parent, session, exitSignal = 0, 1, 3, 35
	content, _ := os.ReadFile("/proc/" + strconv.Itoa(id) + "/stat") // it may have ended
	stat := string(content)
	begin, end := strings.IndexByte(stat, '('), strings.LastIndexByte(stat, ')')
	fields := strings.Fields(stat[end+1:])
	if begin < 0 || end < begin || len(fields) <= exitSignal || fields[state] == "Z" {
		return process, false
	}
	process.name = stat[begin+1 : end]
	process.parent, _ = strconv.Atoi(fields[parent])
	process.session, _ = strconv.Atoi(fields[session])
	process.thread = fields[exitSignal] == "-1"
	return process, true
}
