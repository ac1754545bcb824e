package host

import (
	"os"
	"slices"
	"strconv"
	"strings"
)

// recentProcesses bounds the search after a command that started many. A daemon before those has had its time.
const recentProcesses = 256

// StartedDaemon reports whether a command of the task has left something running, which may not be ready yet.
func (m *Machine) StartedDaemon() bool { return m.startedDaemon.Load() }

func startsService(change Change) bool {
	service, isService := change.(ServiceChange)
	return isService && slices.Contains([]string{"start", "restart", "reload"}, service.Action)
}

// leftDaemon reports whether a process that is younger than the command outlives it, in its session or as init's child.
// The second kind has detached itself, or was started for the command by a service manager.
func leftDaemon(command int) bool {
	last := lastProcessID()
	first := max(command+1, last-recentProcesses)
	if last < command { // the ids have wrapped round
		first = max(1, last-recentProcesses)
	}
	for id := first; id <= last; id++ {
		process, alive := readProcess(id)
		ofInit := process.parent == 1 && os.Getpid() != 1
		if alive && !process.thread && (process.session == command || ofInit) {
			return true
		}
	}
	return false
}

// lastProcessID is 0 on a system without /proc.
func lastProcessID() int {
	content, _ := os.ReadFile("/proc/loadavg")
	line := strings.TrimSpace(string(content))
	id, _ := strconv.Atoi(line[strings.LastIndexByte(line, ' ')+1:])
	return id
}
