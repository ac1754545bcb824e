package packages

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/hostfs"
)

// aptRun is a run of apt-get, or of another program that takes dpkg's lock.
type aptRun struct {
	program string // apt-get if empty
	args    []string
	change  host.PackageChange
	guarded bool // by `policy_rc_d`
	// cacheOnly says that it concerns downloaded files, and no installed package.
	cacheOnly bool
}

type aptOutput struct {
	host.Output
	argv []string
}

func (o aptOutput) failure(what string) error {
	return module.Failf(value.DictOf("stdout", o.Stdout, "stderr", o.Stderr, "rc", o.Code), "%s failed: %s", what, o.Stderr)
}

func aptTool(h host.Host, program string, args ...string) (host.Command, error) {
	command, err := tool(h, program, args...)
	command.Env = append(command.Env, "DEBIAN_FRONTEND=noninteractive", "DEBIAN_PRIORITY=critical")
	return tracelessApt(command), err
}

// askApt is ask for one of apt's programs.
func askApt(ctx context.Context, h host.Host, program string, args ...string) (host.Output, error) {
	command, err := aptTool(h, program, args...)
	if err != nil {
		return host.Output{}, err
	}
	return h.Query(ctx, command)
}

// readApt is read for one of apt's programs.
func readApt(ctx context.Context, h host.Host, program string, args ...string) (string, error) {
	output, err := askApt(ctx, h, program, args...)
	if err == nil && output.Code != 0 {
		err = module.CommandFailed(append([]string{program}, args...), output)
	}
	return output.Stdout, err
}

func dpkgLocked(output host.Output) bool {
	return strings.Contains(output.Stderr, "Could not get lock") || strings.Contains(output.Stderr, "locked by another process")
}

func (t *aptTask) aptGet(ctx context.Context, run aptRun) (result aptOutput, err error) {
	simulates := t.Check && run.program == "" && !run.cacheOnly
	if simulates {
		run.args = append(run.args, plannedOperands(t.Host)...)
	}
	command, err := aptTool(t.Host, cmp.Or(run.program, "apt-get"), run.args...)
	if err != nil {
		return result, err
	}
	if run.guarded && t.Args.Given("policy_rc_d") && !t.Check {
		restore, policyErr := imposePolicy(t.Host, t.Args.Int("policy_rc_d"))
		if policyErr != nil {
			return result, policyErr
		}
		defer func() { err = errors.Join(err, restore()) }()
	}
	result.argv = command.Argv
	result.Output, err = untilUnlocked(ctx, t.Args.Int("lock_timeout"), dpkgLocked, func() (host.Output, error) {
		return transact(ctx, t.Call, run.change, command)
	})
	if simulates {
		host.Preview(t.Host, host.Transaction{Steps: simulatedSteps(result.Stdout), Joint: true})
	}
	return result, err
}

// imposePolicy replaces policy-rc.d until restore is called. The host's own waits beside it under a fixed name, so the
// next run puts it back if this one is killed.
func imposePolicy(h host.Host, code int) (restore func() error, err error) {
	const path, kept, mark = "/usr/sbin/policy-rc.d", "/usr/sbin/policy-rc.d.goplay-kept", "# put here by goplay while apt runs"
	restore = func() error {
		if hostfs.Lexists(h, kept) {
			return h.Rename(kept, path)
		}
		return h.RemoveAll(path)
	}
	if current, _ := readIfPresent(h, path); hostfs.Lexists(h, path) && !strings.Contains(current, mark) {
		if err := h.Rename(path, kept); err != nil {
			return nil, err
		}
	}
	script := strings.NewReader(fmt.Sprintf("#!/bin/sh\n%s\nexit %d\n", mark, code))
	if err := h.WriteFile(path, script, host.WriteOptions{Prepare: func(temporary string) error { return h.Chmod(temporary, 0o755) }}); err != nil {
		return nil, errors.Join(err, restore())
	}
	return restore, nil
}

func (t *aptTask) dpkgOptions() (args []string) {
	for name := range strings.SplitSeq(t.Args.String("dpkg_options"), ",") {
		if name != "" {
			args = append(args, "-o", "Dpkg::Options::=--"+name)
		}
	}
	return args
}

// outcome is the result of a run that changed something.
func (t *aptTask) outcome(output host.Output) *value.Dict {
	diff := value.NewDict(1)
	if t.Diff {
		diff.Set("prepared", aptSummary(output.Stdout))
	}
	return value.DictOf("changed", true, "stdout", output.Stdout, "stderr", output.Stderr, "diff", diff)
}

// aptSummary is the part of apt's output that says what it is about to do.
func aptSummary(output string) string {
	all := lines(output)
	start := slices.Index(all, "Resolving dependencies...")
	if start < 0 {
		start = slices.Index(all, "Reading state information...")
	}
	all = all[start+1:]
	if end := slices.IndexFunc(all, func(line string) bool {
		rest := strings.TrimLeft(line, "0123456789")
		return rest != line && (strings.HasPrefix(rest, " upgraded") || strings.HasPrefix(rest, " packages upgraded"))
	}); end >= 0 {
		all = all[:end+1]
	}
	return strings.Join(all, "\n")
}

func (t *aptTask) nothingDone(output string) bool {
	rest := " upgraded, 0 newly installed"
	if t.Dialect.AptRemovalIsChange {
		rest += ", 0 to remove"
	}
	return strings.Contains(output, "\n0"+rest) || strings.Contains(output, "\n0 packages"+rest)
}
