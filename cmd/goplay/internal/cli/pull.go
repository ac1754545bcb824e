package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"goplay/internal/base/clock"
	"goplay/internal/format/settings"
	"goplay/internal/py/pypath"
	"goplay/modules"
)

type pullFlags struct {
	repository repositoryFlags
	vault      vaultFlags
	extraVars  []string
	limit      string
	sleep      uint

	force, onlyIfChanged, purge bool
}

// Flags of `run` that pull passes on, and those that it accepts for Ansible's sake: its connection is always local.
var (
	pullPassesOn = []string{
		"inventory", "inventory-file", "tags", "skip-tags", "check", "diff", "list-hosts", "module-path", "flush-cache",
		"ask-become-pass", "become-password-file", "become-pass-file", "connection-password-file", "conn-pass-file",
	}
	pullIgnores = []string{
		"connection", "user", "private-key", "key-file", "timeout", "ask-pass",
		"ssh-common-args", "ssh-extra-args", "scp-extra-args", "sftp-extra-args",
	}
)

func pullCommand() *cobra.Command {
	var f pullFlags
	cmd := &cobra.Command{
		Use:   "pull -U URL [PLAYBOOK...]",
		Short: "Check out a repository and run its playbook on this machine, as ansible-pull does",
		Args:  cobra.ArbitraryArgs,
		RunE:  f.run,
	}
	flags := cmd.Flags()
	f.repository.register(flags)
	f.vault.register(flags)
	flags.StringArrayVarP(&f.extraVars, "extra-vars", "e", nil, "`variables` as key=value, YAML, JSON or @file (repeatable)")
	flags.StringVarP(&f.limit, "limit", "l", "", "the `pattern` of hosts to run for (default: this machine's names)")
	flags.UintVarP(&f.sleep, "sleep", "s", 0, "first wait a random time of up to these `seconds`")
	flags.BoolVarP(&f.force, "force", "f", false, "run the playbook even if the checkout can't be updated")
	flags.BoolVarP(&f.onlyIfChanged, "only-if-changed", "o", false, "run the playbook only if the checkout has changed")
	flags.BoolVar(&f.purge, "purge", false, "delete the checkout afterwards")
	ofRun := runCommand().Flags()
	for _, name := range slices.Concat(pullPassesOn, pullIgnores) {
		flag := ofRun.Lookup(name)
		flag.Hidden = flag.Hidden || slices.Contains(pullIgnores, name)
		if flag.Shorthand != "" && flags.ShorthandLookup(flag.Shorthand) != nil {
			flag.Shorthand = ""
		}
		flags.AddFlag(flag)
	}
	return cmd
}

func (f *pullFlags) run(cmd *cobra.Command, playbooks []string) error {
	a, err := newApp(cmd)
	if err != nil {
		return err
	}
	machine, err := machineNames(a.ctx)
	if err != nil {
		return err
	}
	if err := f.repository.complete(machine[0]); err != nil {
		return err
	}
	a.console.Print("Starting Ansible Pull at " + time.Now().Format(time.DateTime))
	if f.sleep > 0 {
		seconds := rand.UintN(f.sleep + 1)
		a.console.Print(fmt.Sprintf("Sleeping for %d seconds...", seconds))
		if err := clock.Sleep(a.ctx, time.Duration(seconds)*time.Second); err != nil {
			return err
		}
	}
	changed, err := f.repository.checkOut(a, &f.vault, f.extraVars)
	switch _, failed := errors.AsType[exitStatus](err); {
	case failed && f.force:
		a.console.Warn("Unable to update repository. Continuing with (forced) run of playbook.")
	case err != nil:
		return err
	case f.onlyIfChanged && !changed:
		a.console.Print("Repository has not changed, quitting.")
		return nil
	}
	if playbooks, err = findPlaybooks(a, f.repository.folder, playbooks, machine); err != nil {
		return err
	}
	err = runInFolder(a, f.repository.folder, slices.Concat(f.runArguments(a, cmd.Flags(), machine), []string{"--"}, playbooks))
	if f.purge {
		f.repository.purge(a)
	}
	return err
}

// machineNames gives this machine's full name, then the kernel's, and then the first part of each.
func machineNames(ctx context.Context) ([]string, error) {
	node, err := os.Hostname()
	if err != nil {
		return nil, err
	}
	full := modules.QualifiedName(ctx, node)
	shortFull, _, _ := strings.Cut(full, ".")
	shortNode, _, _ := strings.Cut(node, ".")
	return []string{full, node, shortFull, shortNode}, nil
}

// findPlaybooks checks those that were named. With none, it takes the one for this machine, or else local.yml.
func findPlaybooks(a *app, folder string, named, machine []string) ([]string, error) {
	candidates := named
	if len(named) == 0 {
		candidates = []string{machine[0] + ".yml", machine[2] + ".yml", "local.yml"}
	}
	var found, missing []string
	for _, name := range candidates {
		path := pypath.Join(folder, name)
		if _, err := os.Stat(path); err != nil {
			missing = append(missing, path+": File does not exist")
		} else {
			found = append(found, path)
		}
	}
	switch {
	case len(named) == 0 && len(found) > 0:
		return found[:1], nil
	case len(missing) == 0:
		return found, nil
	}
	a.console.Warn(strings.Join(missing, "\n"))
	return nil, optionsErrorf("Could not find a playbook to run.")
}

// runArguments are those of the run. It starts in the checkout, so that the files named here need their whole paths.
func (f *pullFlags) runArguments(a *app, flags *pflag.FlagSet, machine []string) []string {
	own := slices.Compact(slices.Sorted(slices.Values(machine)))
	limit := cmp.Or(f.limit, "localhost,"+strings.Join(own, ",")+",127.0.0.1")
	args := []string{"--connection=local", "--limit=" + limit}
	for _, variables := range f.extraVars {
		if file, isFile := strings.CutPrefix(variables, "@"); isFile {
			variables = "@" + settings.AbsolutePath(file)
		}
		args = append(args, "--extra-vars="+variables)
	}
	passed := slices.Concat(pullPassesOn, []string{
		"vault-id", "vault-password-file", "vault-pass-file", "ask-vault-password", "ask-vault-pass", "ansible-version", "native-only",
	})
	seen := map[pflag.Value]bool{} // a flag's names share its value
	flags.Visit(func(flag *pflag.Flag) {
		if !slices.Contains(passed, flag.Name) || seen[flag.Value] {
			return
		}
		seen[flag.Value] = true
		values := []string{flag.Value.String()}
		if list, repeatable := flag.Value.(pflag.SliceValue); repeatable {
			values = list.GetSlice()
		}
		for _, given := range values {
			if slices.Contains(passwordFileFlags, flag.Name) && given != "-" {
				given = settings.AbsolutePath(given)
			}
			args = append(args, "--"+flag.Name+"="+given)
		}
	})
	return append(args, slices.Repeat([]string{"-v"}, a.verbosity)...)
}

var passwordFileFlags = []string{
	"vault-password-file", "vault-pass-file", "become-password-file", "become-pass-file", "connection-password-file", "conn-pass-file",
}

// runInFolder starts `goplay run` afresh, so that it reads the folder's own ansible.cfg.
func runInFolder(a *app, folder string, args []string) error {
	executable, err := os.Executable()
	if err != nil {
		return err
	}
	defer a.console.Yield()()
	run := exec.Command(executable, args...)
	run.Args[0] = filepath.Join(filepath.Dir(os.Args[0]), "ansible-playbook")
	run.Dir, run.Stdin, run.Stdout, run.Stderr = folder, os.Stdin, os.Stdout, os.Stderr
	if err := run.Start(); err != nil {
		return err
	}
	defer context.AfterFunc(a.ctx, func() {
		// A terminal sends Ctrl-C to both processes, and a second signal would end the run at once.
		if received := a.signals.received(); received != os.Interrupt || !term.IsTerminal(int(os.Stdin.Fd())) {
			_ = run.Process.Signal(received) // it may have ended
		}
	})()
	err = run.Wait()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed && exit.Exited() {
		return exitStatus(exit.ExitCode())
	}
	return err
}
