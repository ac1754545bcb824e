// Goplay runs Ansible playbooks.
package main

import (
	"os"
	"runtime/debug"

	"goplay/cmd/goplay/internal/cli"
	"goplay/internal/remote/agent"
	"goplay/modules"
)

func main() {
	// This program is its own agent for local tasks, and on hosts when it has no agents inside.
	agent.RunIfInvoked(agent.Modules{Parts: modules.Parts(), Run: modules.Run, Uninterruptible: modules.Uninterruptible})
	// A run makes much short-lived garbage and keeps little, so collecting less often is cheap in memory.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(300)
	}
	os.Exit(cli.Main(os.Args))
}
