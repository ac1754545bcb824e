package engine

import (
	"goplay/internal/remote/agent"
	"goplay/modules"
)

// Any program that holds the engine starts itself as the agent: for local become, for async jobs, and on hosts when it
// has no agents inside. Doing this here spares each such program, and each test, from having to remember it.
func init() { agent.RunIfInvoked(modules.Run) }
