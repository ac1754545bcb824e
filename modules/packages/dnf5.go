package packages

import (
	"context"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/inspect"
)

// Ansible's dnf5 module is not its dnf module on another library, and dnf5's command is not that library either.
// This file has what differs beyond the spelling of options.

// dnf5Options follow the verb of a transaction that adds packages.
func (t *dnfTask) dnf5Options(step dnfStep) []string {
	args := t.Args
	return arguments(
		when(args.Bool("skip_broken") && step.verb == "install", "--skip-broken"),
		when(args.Bool("security"), "--security"), when(args.Bool("bugfix"), "--bugfix"),
		// A package that no advisory covers is left out, even from an installation.
		when(args.Bool("security") || args.Bool("bugfix"), "--skip-unavailable"))
}

// planDnf5Group installs a group whatever the state, which also upgrades its packages.
func (t *dnfTask) planDnf5Group(ctx context.Context, work *dnfWork, spec string) error {
	if t.Args.Bool("update_only") {
		t.noteNotUpdated(spec)
		return nil
	}
	groups, err := t.dnf5Groups(ctx, spec)
	work.install = append(work.install, groups...)
	return err
}

// dnf5Groups gives the ids of the groups or environments that a spec names, since dnf5 installs and removes only by id.
func (t *dnfTask) dnf5Groups(ctx context.Context, spec string) (ids []string, err error) {
	for _, kind := range []string{"group", "environment"} {
		table, err := t.query(ctx, "--quiet", "--assumeyes", kind, "list", strings.TrimLeft(spec, "@^-"))
		if err != nil {
			return nil, err
		}
		for _, line := range inspect.Lines(table) {
			// The last column says whether it is installed.
			if words := strings.Fields(line); slices.Contains([]string{"yes", "no"}, words[len(words)-1]) {
				ids = append(ids, "@"+words[0])
			}
		}
		if len(ids) > 0 {
			return ids, nil
		}
	}
	return []string{spec}, nil
}

// refuseDependants fails a removal that would take further packages with it. dnf5's command does that unasked.
func (t *dnfTask) refuseDependants(ctx context.Context, step dnfStep) error {
	command, err := t.command(ctx, append([]string{"--assumeno", "--setopt=clean_requirements_on_remove=0", "remove"}, step.specs...)...)
	if err != nil {
		return err
	}
	trial, err := t.Host.Query(ctx, command) // its code says only that the answer was no
	var table dnfTable
	table.read(trial.Stdout)
	if err != nil || len(table.dependants) == 0 {
		return err
	}
	var problems []string
	for _, p := range table.dependants {
		problems = append(problems, "Problem: installed package "+p.String()+" requires what is to be removed. Name it too, or set allowerasing.")
	}
	return module.Failf(value.DictOf("failures", problems, "rc", 1), "Depsolve Error occurred")
}

// dnf5Failure gives the messages that playbooks match on, without dnf5's reports of progress.
func dnf5Failure(output host.Output) error {
	said := output.Stderr
	failed := func(message string, failures []string) error {
		return module.Failf(value.DictOf("failures", failures, "rc", 1), "%s", message)
	}
	if _, reasons, found := strings.Cut(said, "Transaction failed: Signature verification failed.\n"); found {
		return failed("Failed to validate GPG signatures: "+strings.Join(lines(reasons), ","), nil)
	}
	const someFailed = "Failed to install some of the specified packages"
	if _, reasons, found := strings.Cut(said, "Transaction failed: "); found {
		return failed(someFailed, []string{strings.TrimSpace(reasons)})
	}
	_, reasons, found := strings.Cut(said, "Failed to resolve the transaction:\n")
	if !found {
		return failed(strings.TrimSpace(said), nil)
	}
	reasons, _, _ = strings.Cut(reasons, "You can try to add to command line:")
	var failures []string
	message := someFailed
	for _, line := range lines(reasons) {
		spec, unmatched := strings.CutPrefix(line, "No match for argument: ")
		switch {
		case unmatched:
			failures = append(failures, "No package "+spec+" available.")
		case strings.HasPrefix(line, "  -") && len(failures) > 0:
			failures[len(failures)-1] += "\n" + line
		default:
			failures = append(failures, line)
		}
		if strings.HasPrefix(line, "Problem") {
			message = "Depsolve Error occurred"
		}
	}
	return failed(message, failures)
}
