// Goplay runs Ansible playbooks.
package main

import (
	"os"

	"goplay/cmd/goplay/internal/cli"
	"goplay/internal/remote/agent"
	"goplay/internal/remote/transport/sshlink"
	"goplay/modules"
	"goplay/modules/actions"
)

func main() {
	// This program is its own agent for local tasks, and on hosts when it has no agents inside.
	agent.RunIfInvoked(agent.Modules{Parts: modules.Parts(), Run: modules.Run, Uninterruptible: modules.Uninterruptible})
	sshlink.StandInIfInvoked()
	if os.Getenv("GOGC") == "" {
		paceCollections(mostGarbagePercent)
	}
	go actions.All() // so that the tables are made while the settings are read
	os.Exit(cli.Main(os.Args))
}
