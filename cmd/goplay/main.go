// Goplay runs Ansible playbooks.
package main

import (
	"os"

	"goplay/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args))
}
