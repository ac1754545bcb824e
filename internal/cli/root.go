// Package cli is goplay's command line. Each command has a file, and a row in commands.
package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"goplay/internal/diag"
)

// command is one of goplay's verbs. Called through a link named alias, goplay is that command.
type command struct {
	alias string
	build func() *cobra.Command
}

func commands() []command {
	return []command{}
}

// exitStatus ends the program with that code, when everything has already been said.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// Main runs the command line and returns the exit code.
func Main(args []string) int {
	root := rootCommand(filepath.Base(args[0]))
	root.SetArgs(args[1:])
	root.SilenceErrors, root.SilenceUsage = true, true
	err := root.Execute()
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	fmt.Fprintln(os.Stderr, "ERROR!", err)
	return diag.ExitCode(err)
}

func rootCommand(calledAs string) *cobra.Command {
	for _, c := range commands() {
		if c.alias == calledAs {
			return c.build()
		}
	}
	root := &cobra.Command{Use: "goplay", Short: "Run Ansible playbooks, fast, from one binary"}
	for _, c := range commands() {
		root.AddCommand(c.build())
	}
	return root
}
