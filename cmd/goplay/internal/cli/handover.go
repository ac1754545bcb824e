package cli

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"goplay/internal/format/installation"
)

// errNoAnsible says that there is no Ansible to do what goplay lacks, or that --native-only forbids it.
var errNoAnsible = errors.New("there is no Ansible to hand it to")

// ansibleTool is the annotation of a command whose missing verbs and flags go to that tool of the installed Ansible.
const ansibleTool = "ansible-tool"

// toolOf returns the command, at or above cmd, that stands for one of Ansible's tools. It may be nil.
func toolOf(cmd *cobra.Command) *cobra.Command {
	for cmd != nil && cmd.Annotations[ansibleTool] == "" {
		cmd = cmd.Parent()
	}
	return cmd
}

// realTool prepares a call of the installed Ansible's counterpart of cmd.
func realTool(cmd *cobra.Command, args ...string) (*exec.Cmd, error) {
	a, tool := appOf(cmd), toolOf(cmd)
	// Parsing stops at an unknown flag, which may come before --native-only.
	if tool == nil || slices.Contains(a.args, "--native-only") || os.Getenv(handedOver) == tool.Annotations[ansibleTool] {
		return nil, errNoAnsible
	}
	name := tool.Annotations[ansibleTool]
	words, environment := installation.RealTool(name)
	if words == nil {
		return nil, errNoAnsible
	}
	call := exec.CommandContext(cmd.Context(), words[0], append(words[1:], args...)...)
	call.Env = withHandOver(environment, name)
	return call, nil
}

// handOver replaces this process with the installed Ansible's tool, given the same arguments. It returns only an error.
func handOver(cmd *cobra.Command) error {
	a, verb := appOf(cmd), ""
	if tool := toolOf(cmd); tool != nil && tool.HasParent() {
		verb = tool.Name()
	}
	call, err := realTool(cmd, ansibleArguments(a.args, cmd.Root().PersistentFlags(), verb)...)
	if err != nil {
		return err
	}
	a.close()
	return syscall.Exec(call.Path, call.Args, call.Env)
}

// handOverOr is handOver, with the error for a controller that has no Ansible.
func handOverOr(cmd *cobra.Command, otherwise error) error {
	if err := handOver(cmd); !errors.Is(err, errNoAnsible) {
		return err
	}
	return otherwise
}

// needsAnsible hands over a command for the sake of what goplay lacks.
func needsAnsible(cmd *cobra.Command, what string) error {
	return handOverOr(cmd, fmt.Errorf("%s is not supported by goplay itself, and %w", what, errNoAnsible))
}

// lacking is a verb that only Ansible has.
func lacking(verb string) *cobra.Command {
	return &cobra.Command{Use: verb, Hidden: true, DisableFlagParsing: true, RunE: func(cmd *cobra.Command, _ []string) error {
		return needsAnsible(cmd, cmd.CommandPath())
	}}
}

// flagError gives Ansible its chance with a flag that goplay doesn't know.
func flagError(cmd *cobra.Command, err error) error {
	if _, unknown := errors.AsType[*pflag.NotExistError](err); unknown {
		return handOverOr(cmd, usageError{err})
	}
	return usageError{err}
}
