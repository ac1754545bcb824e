package packages

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"strings"
	"time"

	"goplay/internal/base/clock"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/osinfo"
)

// packageTraits are those of a package manager that finds its repositories, pins and holds in these places.
func packageTraits(sources ...string) module.Traits {
	return module.Traits{Preview: module.PreviewPackages, Reach: module.ReachSystem, SettingFiles: module.FixedFiles(sources...)}
}

// englishLocale makes a tool's output parsable. It prefers UTF-8, as Ansible does, because packages' install scripts
// inherit it: PostgreSQL picks its first cluster's encoding that way.
func englishLocale(h host.Host) []string {
	locale := cmp.Or(osinfo.UnicodeLocale(h), "C")
	return []string{"LANG=" + locale, "LC_ALL=" + locale, "LC_MESSAGES=" + locale, "LC_CTYPE=" + locale, "LANGUAGE=" + locale}
}

// tool prepares a command of a program that the module can't do without.
func tool(h host.Host, program string, args ...string) (host.Command, error) {
	path, err := module.Require(h, program)
	return host.Command{Argv: append([]string{path}, args...), Env: englishLocale(h)}, err
}

// ask runs a program that changes nothing.
func ask(ctx context.Context, h host.Host, program string, args ...string) (host.Output, error) {
	command, err := tool(h, program, args...)
	if err != nil {
		return host.Output{}, err
	}
	return h.Query(ctx, command)
}

// read is ask for a program that must succeed. It returns its standard output.
func read(ctx context.Context, h host.Host, program string, args ...string) (string, error) {
	output, err := ask(ctx, h, program, args...)
	if err == nil && output.Code != 0 {
		err = module.CommandFailed(append([]string{program}, args...), output)
	}
	return output.Stdout, err
}

// mustRun runs a command that changes the host and must succeed.
func mustRun(ctx context.Context, h host.Host, command host.Command) error {
	output, err := h.Run(ctx, command)
	if err == nil && output.Code != 0 {
		return module.CommandFailed(command.Argv, output)
	}
	return err
}

// transact runs a package manager's transaction. In check mode, the command must be one that only simulates it.
func transact(ctx context.Context, call *module.Call, change host.PackageChange, command host.Command) (host.Output, error) {
	switch {
	case call.Check:
		host.Preview(call.Host, change)
		return call.Host.Query(ctx, command)
	case len(change.Names) == 0:
		return call.Host.Run(ctx, command)
	}
	return call.Host.Apply(ctx, change, command)
}

// installStep is the step that puts a version in place of another, or of none.
func installStep(name, from, to string, isOlder bool) host.PackageStep {
	step := host.PackageStep{Verb: host.Upgrade, Name: name, From: from, To: to}
	switch {
	case from == "":
		step.Verb = host.Install
	case isOlder:
		step.Verb = host.Downgrade
	}
	return step
}

// option pairs a condition with the arguments that it adds to a command.
type option struct {
	on   bool
	args []string
}

func when(on bool, args ...string) option { return option{on, args} }
func always(args ...string) option        { return option{true, args} }

func arguments(options ...option) (args []string) {
	for _, o := range options {
		if o.on {
			args = append(args, o.args...)
		}
	}
	return args
}

// refuseOptions keeps a package's name from being read as an option.
func refuseOptions(names []string) error {
	for _, name := range names {
		if strings.HasPrefix(name, "-") {
			return module.Failf(nil, "'%s' is not the name of a package: it starts with a dash", name)
		}
	}
	return nil
}

// readIfPresent returns a file's text, or "" if there is no such file.
func readIfPresent(h host.Host, path string) (string, error) {
	content, err := h.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return string(content), err
}

// lines splits text at its line breaks, of either kind.
func lines(text string) (split []string) {
	for line := range strings.Lines(text) {
		split = append(split, strings.TrimRight(line, "\r\n"))
	}
	return split
}

// untilUnlocked repeats a command for as long as it says that another process holds the package manager's lock.
func untilUnlocked(ctx context.Context, seconds int, locked func(host.Output) bool, run func() (host.Output, error)) (host.Output, error) {
	deadline := time.Now().Add(time.Duration(seconds) * time.Second)
	for {
		output, err := run()
		if err != nil || output.Code == 0 || !locked(output) || !time.Now().Before(deadline) {
			return output, err
		}
		if err := clock.Sleep(ctx, time.Second); err != nil {
			return output, err
		}
	}
}

func isURL(text string) bool { return strings.Contains(text, "://") }
