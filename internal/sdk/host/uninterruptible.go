package host

import (
	"slices"
)

// uninterruptiblePrograms leave a host's packages or accounts half changed if they are killed. The names are the
// kernel's, which has only the first 15 characters.
var uninterruptiblePrograms = []string{
	"apt", "apt-get", "aptitude", "dpkg", "dpkg-reconfigur", "unattended-upgr",
	"rpm", "yum", "dnf", "dnf-3", "dnf4", "dnf5", "microdnf", "tdnf", "zypper", "pacman", "apk", "pip", "pip3",
	"useradd", "usermod", "userdel", "groupadd", "groupmod", "groupdel", "gpasswd", "chpasswd", "newusers",
	"adduser", "deluser", "addgroup", "delgroup",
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
