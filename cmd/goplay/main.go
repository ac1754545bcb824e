// Goplay runs Ansible playbooks.
package main

import (
	"os"
	"runtime/debug"

	"goplay/cmd/goplay/internal/cli"
)

func main() {
	// A run makes much short-lived garbage and keeps little, so collecting less often is cheap in memory.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(300)
	}
	os.Exit(cli.Main(os.Args))
}
