package host

import (
	"os"
	"slices"
	"strconv"
	"strings"
)

// uninterruptiblePrograms leave a host's packages or accounts half changed if they are killed. The names are the
// kernel's, which has only the first 15 characters.
var uninterruptiblePrograms = []string{
	"apt", "apt-get", "aptitude", "dpkg", "dpkg-reconfigur", "unattended-upgr",
	"rpm", "yum", "dnf", "dnf-3", "dnf4", "dnf5", "microdnf", "tdnf", "zypper", "pacman", "apk", "pip", "pip3",
	"useradd", "usermod", "userdel", "groupadd", "groupmod", "groupdel", "gpasswd", "chpasswd", "newusers",
	"adduser", "deluser", "addgroup", "delgroup",
}

type processEntry struct {
	name            string
	parent, session int
}

// runsUninterruptibleProgram reports whether one of those programs is in the leader's session, or descends from it.
func runsUninterruptibleProgram(leader int) bool {
	processes := listProcesses()
	for _, process := range processes {
		if !slices.Contains(uninterruptiblePrograms, process.name) {
			continue
		}
		// The list is no snapshot, so a chain of parents could loop.
		for range len(processes) {
			if process.session == leader {
				return true
			}
			process = processes[process.parent]
		}
	}
	return false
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
		content, _ := os.ReadFile("/proc/" + entry.Name() + "/stat") // it may have ended
		stat := string(content)                                      // ID (NAME) STATE PARENT GROUP SESSION …
		begin, end := strings.IndexByte(stat, '('), strings.LastIndexByte(stat, ')')
		fields := strings.Fields(stat[end+1:])
		if begin < 0 || end < begin || len(fields) < 4 || fields[0] == "Z" {
			continue
		}
		parent, _ := strconv.Atoi(fields[1])
		session, _ := strconv.Atoi(fields[3])
		processes[id] = processEntry{stat[begin+1 : end], parent, session}
	}
	return processes
}
