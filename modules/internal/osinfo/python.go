package osinfo

import (
	"strings"

	"goplay/internal/sdk/module"
)

// Python returns the command that Ansible would run modules with: the task's own, such as `/usr/bin/env python3`, or else
// the first candidate that the host has. It is nil if there is none.
func Python(call *module.Call) (command []string, discovered bool) {
	if chosen := strings.Fields(call.Python); len(chosen) > 0 && !strings.HasPrefix(chosen[0], "auto") {
		return chosen, false
	}
	for _, name := range call.PythonCandidates {
		if file, found := call.Host.LookPath(name); found {
			return []string{file}, true
		}
	}
	return nil, false
}
