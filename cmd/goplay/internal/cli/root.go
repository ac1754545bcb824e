// Package cli is goplay's command line. Each command has a file, and a row in commands.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"goplay/internal/base/diag"
)

// command is one of goplay's verbs. Called through a link named alias, goplay is that command.
type command struct {
	alias string
	build func() *cobra.Command
	// handsOver says that a verb or a flag that it lacks goes to the installed Ansible's command of that alias.
	handsOver bool
}

func (c command) new() *cobra.Command {
	cmd := c.build()
	if c.handsOver {
		cmd.Annotations = map[string]string{ansibleTool: c.alias}
	}
	return cmd
}

func commands() []command {
	return []command{
		{alias: "ansible-playbook", build: runCommand},
		{alias: "ansible", build: adhocCommand},
		{alias: "ansible-inventory", build: inventoryCommand},
		{alias: "ansible-vault", build: vaultCommand},
		{alias: "ansible-galaxy", build: galaxyCommand, handsOver: true},
		{alias: "ansible-config", build: configCommand, handsOver: true},
		{alias: "ansible-doc", build: docCommand, handsOver: true},
		{alias: "ansible-pull", build: pullCommand, handsOver: true},
		{build: planCommand},
		{build: applyCommand},
		{build: doctorCommand},
		{build: explainCommand},
		{build: linkCommand},
	}
}

// exitStatus ends the program with that code, when everything has already been said.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// usageError is a mistake in the command line itself.
type usageError struct{ error }

// exitUsage is the code with which Python's argparse ends Ansible.
const exitUsage = 2

func usageErrorf(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Main runs the command line and returns the exit code.
func Main(args []string) (code int) {
	a := &app{calledAs: filepath.Base(args[0])}
	ctx, signals := watchSignals(context.WithValue(context.Background(), appKey{}, a))
	a.signals = signals
	defer func() {
		if fault := recover(); fault != nil {
			a.printError(fmt.Errorf("Unexpected Exception, this is probably a bug: %v\n\n%s", fault, debug.Stack()))
			code = diag.ExitUnexpected
		}
		if !a.close() && code == 0 {
			code = diag.ExitError
		}
		signals.passOn()
	}()
	cmd, err := execute(ctx, a, args[1:])
	if signals.received() != nil {
		return a.interrupted(signals.received())
	}
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	if _, ok := errors.AsType[usageError](err); ok {
		fmt.Fprintf(os.Stderr, "usage: %s\n%s: error: %v\nRun '%[2]s --help' for the options.\n", cmd.UseLine(), cmd.CommandPath(), err)
		return exitUsage
	}
	a.printError(err)
	return diag.ExitCode(err)
}

func execute(ctx context.Context, a *app, args []string) (*cobra.Command, error) {
	root := rootCommand(a.calledAs)
	a.registerCommonFlags(root.PersistentFlags())
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(flagError)
	showSwitchesPlainly(root)
	root.SetArgs(args)
	if len(args) > 0 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) {
		return root.ExecuteContextC(ctx)
	}
	cmd, _, err := root.Find(args)
	a.args = expandAbbreviations(cmd, args)
	if err != nil {
		root.SetContext(ctx)
		return root, handOverOr(root, usageError{err})
	}
	a.guardArguments(cmd)
	root.SetArgs(a.args)
	return root.ExecuteContextC(ctx)
}

// guardArguments lets --version answer before the arguments are checked, and makes wrong ones a usage error.
func (a *app) guardArguments(cmd *cobra.Command) {
	check := cmd.Args
	if !cmd.Runnable() {
		check = cobra.NoArgs
		cmd.RunE = func(*cobra.Command, []string) error { return usageErrorf("a command is required") }
	}
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if a.showVersion {
			return a.printVersion()
		}
		if check != nil {
			if err := check(cmd, args); err != nil {
				return handOverOr(cmd, usageError{err})
			}
		}
		return nil
	}
}

func rootCommand(calledAs string) *cobra.Command {
	for _, c := range commands() {
		if c.alias == calledAs {
			cmd := c.new()
			cmd.Use = calledAs + cmd.Use[len(cmd.Name()):]
			return cmd
		}
	}
	root := &cobra.Command{Use: "goplay", Short: "Run Ansible playbooks, fast, from one binary"}
	for _, c := range commands() {
		root.AddCommand(c.new())
	}
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	return root
}
