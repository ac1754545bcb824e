package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"goplay/engine/plan/saved"
	"goplay/internal/base/diag"
	"goplay/internal/format/datafile"
)

// exitStale says that the plan no longer holds, and that nothing was changed.
const exitStale = 12

// applyFlags are those that a saved plan leaves to `goplay apply`.
type applyFlags struct {
	runFlags
	check replanning
}

// applyOwnFlags may be given to apply. Those among them that a plan saves take the place of its own.
var applyOwnFlags = []string{
	"extra-vars", "vault-id", "vault-password-file", "ask-vault-password", "ask-pass", "ask-become-pass",
	"connection-password-file", "become-password-file", "ssh-common-args", "ssh-extra-args", "private-key", "forks", "timeout", "diff",
	"stream", "no-progress", "events", "report",
}

func applyCommand() *cobra.Command {
	var f applyFlags
	cmd := &cobra.Command{Use: "apply FILE", Short: "Carry out a plan that goplay plan --out has saved", Args: cobra.ExactArgs(1), RunE: f.carryOut}
	all := f.command().Flags()
	f.check.register(all)
	all.VisitAll(func(flag *pflag.Flag) { // an alias shares its flag's value
		if slices.ContainsFunc(applyOwnFlags, func(name string) bool { return all.Lookup(name).Value == flag.Value }) {
			cmd.Flags().AddFlag(flag)
		}
	})
	return cmd
}

func (f *applyFlags) carryOut(cmd *cobra.Command, args []string) error {
	file, err := readSavedPlan(args[0])
	if err != nil {
		return err
	}
	playbooks, err := f.restore(cmd, file)
	if err != nil {
		return fmt.Errorf("%s can't be applied: %w", args[0], err)
	}
	a, err := f.prepare(cmd, playbooks)
	if err != nil {
		return err
	}
	if err := f.checkGiven(a, file); err != nil {
		return err
	}

	outputs, retries := f.outputs, a.settings.RetryFilesEnabled
	f.outputs = outputFlags{noProgress: outputs.noProgress}
	f.check.file, f.check.plan.ForSaving = file, true
	f.mode = &f.check
	if err := f.goThrough(a, playbooks); err != nil {
		a.printError(err)
		a.console.Warn("Nothing was changed. Make a new plan.")
		return exitStatus(exitStale)
	}

	f.outputs, a.settings.RetryFilesEnabled = outputs, retries
	f.mode = &guardedRun{guard: f.check.plan.Guard(), answers: f.check.answers}
	return f.goThrough(a, playbooks)
}

func readSavedPlan(path string) (*saved.File, error) {
	content, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	file, err := saved.Decode(content)
	if err != nil {
		return nil, fmt.Errorf("%s %w", path, err)
	}
	return file, nil
}

// restore sets the saved flags, and returns the playbooks. A path in the plan's working folder moves to this one.
func (f *applyFlags) restore(cmd *cobra.Command, file *saved.File) (playbooks []string, err error) {
	a := appOf(cmd)
	if a.ansibleVersion != "" {
		return nil, errors.New("it keeps the release that it was made with, so leave --ansible-version out")
	}
	a.ansibleVersion = file.Release
	folder, _ := folders()
	moved := func(text string) string {
		if rest, inside := strings.CutPrefix(text, file.Folder+"/"); inside {
			return filepath.Join(folder, rest)
		}
		return text
	}
	for name, values := range file.Flags {
		if !slices.Contains(savedFlags, name) {
			return nil, fmt.Errorf("it has the flag --%s, which this goplay doesn't", name)
		}
		flag := cmp.Or(f.flags.Lookup(name), cmd.Flags().Lookup(name))
		if flagValues(flag) != nil {
			continue
		}
		for _, text := range values {
			if err := flag.Value.Set(moved(text)); err != nil {
				return nil, fmt.Errorf("--%s: %w", name, err)
			}
		}
		flag.Changed = true
	}
	for _, path := range file.Playbooks {
		playbooks = append(playbooks, moved(path))
	}
	return playbooks, nil
}

// passwordFlagsOf names the flags that give each kind of password.
var passwordFlagsOf = map[string]string{
	"vault":      "--vault-password-file, --vault-id or --ask-vault-password",
	"connection": "--connection-password-file or --ask-pass",
	"become":     "--become-password-file or --ask-become-pass",
}

// checkGiven looks for what the file doesn't keep.
func (f *applyFlags) checkGiven(a *app, file *saved.File) error {
	if err := a.readKeyring(&f.vault); err != nil {
		return err
	}
	for _, kind := range file.Passwords {
		if !slices.Contains(a.passwordKinds(), kind) {
			return diag.Errorf(diag.Pos{}, "The plan was made with a %s password, which is missing.", kind).
				WithHint("A saved plan keeps none. Give " + passwordFlagsOf[kind] + " again.").WithExit(diag.ExitOptions)
		}
	}
	for _, name := range file.Withheld {
		if !slices.Contains(f.check.withheld(), name) {
			return diag.Errorf(diag.Pos{}, "The plan was made with --%s, which is missing.", name).
				WithHint("A saved plan doesn't keep it, since it may hold a secret. Give the same again.").WithExit(diag.ExitOptions)
		}
	}
	given, err := datafile.NewLoader(a.keyring, nil).ExtraVars(f.extraVars, false)
	if err != nil {
		return err
	}
	if missing := slices.DeleteFunc(slices.Clone(file.Variables), given.Has); len(missing) > 0 {
		return diag.Errorf(diag.Pos{}, "The plan was made with variables of -e that are missing: %s.", strings.Join(missing, ", ")).
			WithHint("A saved plan keeps no value of -e. Give the same ones again.").WithExit(diag.ExitOptions)
	}
	return nil
}
