// Goplay-agent runs modules on a host. goplay uploads and starts it; it is not for running by hand.
package main

import (
	"fmt"
	"os"

	"goplay/internal/remote/agent"
	"goplay/modules"
)

func main() {
	agent.RunIfInvoked(agent.Modules{Parts: modules.Parts(), Run: modules.Run, Uninterruptible: modules.Uninterruptible})
	fmt.Fprintln(os.Stderr, "goplay-agent is started by goplay, and has no commands of its own")
	os.Exit(2)
}
