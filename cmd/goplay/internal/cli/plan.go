package cli

import (
	"os"
	"strings"

	"github.com/spf13/cobra"

	"goplay/cmd/goplay/internal/output"
	"goplay/engine"
	"goplay/engine/plan"
	"goplay/engine/plan/render"
	"goplay/engine/plan/saved"
	"goplay/internal/format/settings"
	"goplay/internal/format/vault"
)

// planFlags is the mode of `goplay plan`.
type planFlags struct {
	runFlags
	planning
	// json and markdown are a file's name, toStdout or "".
	json, markdown, out string
	detailedExitCode    bool
}

const toStdout = "-"

// These flags of `run` would show an undecided task as ok, or start a real run.
var notForPlans = []string{"check", "events", "report", "stream", "fallback"}

func planCommand() *cobra.Command {
	var f planFlags
	f.mode = &f
	cmd := f.command()
	cmd.Use, cmd.Short = "plan PLAYBOOK...", "Show what a run would change, and change nothing"
	flags := cmd.Flags()
	f.planning.register(flags)
	flags.StringVar(&f.json, "json", "", "print the plan as JSON, or with --json=`FILE` also write that")
	flags.StringVar(&f.markdown, "markdown", "", "print the plan as Markdown, or with --markdown=`FILE` also write that")
	flags.Lookup("json").NoOptDefVal, flags.Lookup("markdown").NoOptDefVal = toStdout, toStdout
	flags.StringVar(&f.out, "out", "", "save the plan in this `file`, for goplay apply")
	flags.BoolVar(&f.detailedExitCode, "detailed-exitcode", false, "exit with 10 if something would change, and 11 if that can't be ruled out")
	flags.BoolVar(&f.plan.ShowSecrets, "show-secrets", false, "show content that may hold a secret, such as that of a private file")
	for _, name := range notForPlans {
		flags.Lookup(name).Hidden = true
	}
	cmd.PreRunE = f.checkFlags
	return cmd
}

func (f *planFlags) checkFlags(cmd *cobra.Command, _ []string) error {
	for _, name := range notForPlans {
		if cmd.Flags().Changed(name) {
			return usageErrorf("plan can't be used with --%s", name)
		}
	}
	if f.json == toStdout && f.markdown == toStdout {
		return usageErrorf("only one of --json and --markdown can be printed; give the other a file, as in --json=plan.json")
	}
	if f.out != "" && f.step {
		return usageErrorf("a plan that is made with --step can't be saved")
	}
	f.plan.ForSaving = f.out != ""
	appOf(cmd).documentOnStdout = f.json == toStdout || f.markdown == toStdout
	return nil
}

func (f *planFlags) configure(s *settings.Settings) output.Selection {
	patterns, _ := s.Option("GOPLAY_PROBES", "goplay", "probes")
	for pattern := range strings.FieldsFuncSeq(patterns, func(r rune) bool { return r == ',' || r == '\n' }) {
		if pattern = strings.TrimSpace(pattern); pattern != "" {
			_ = f.flags.Set("probe", pattern) // it takes any text
		}
	}
	return f.planning.configure(s)
}

// play prints the plan as far as it got.
func (f *planFlags) play(a *app, e *engine.Engine, playbooks []*engine.Playbook) error {
	code, err := f.make(a, e, playbooks)
	if err != nil {
		return err
	}
	if f.out != "" && code != 0 {
		a.console.Warn("The plan was not saved, since a task would fail or a host can't be reached.")
	}
	report := f.plan.Report(a.settings.DiffContext)
	if err := f.write(a, report); err != nil {
		return err
	}
	if f.out != "" && code == 0 {
		if err := f.save(a, e); err != nil {
			return err
		}
	}
	if code == 0 && f.detailedExitCode {
		code = report.ExitCode()
	}
	if code == 0 {
		return nil
	}
	return exitStatus(code)
}

func (f *planFlags) write(a *app, report *plan.Report) error {
	defer a.console.Yield()()
	printed := render.Text
	for _, form := range []struct {
		to     string
		render func(*plan.Report) string
	}{{f.json, render.JSON}, {f.markdown, render.Markdown}} {
		if form.to == toStdout {
			printed = form.render
		} else if form.to != "" {
			if err := os.WriteFile(form.to, []byte(form.render(report)), 0o600); err != nil {
				return err
			}
		}
	}
	_, err := os.Stdout.WriteString(printed(report))
	return err
}

func (f *planFlags) save(a *app, e *engine.Engine) error {
	file := &saved.File{
		Release: a.settings.Dialect.Version.String(), Playbooks: f.flags.Args(), Flags: map[string][]string{},
		Variables: e.ExtraVars().Names(), Passwords: a.passwordKinds(), Withheld: f.withheld(),
	}
	file.Folder, file.Home = folders()
	for _, name := range savedFlags {
		if values := flagValues(f.flags.Lookup(name)); values != nil {
			file.Flags[name] = values
		}
	}
	basis, err := f.basis(a, e)
	if err != nil {
		return err
	}
	if err := file.Seal(basis); err != nil {
		return err
	}
	content, err := file.Encode()
	if err != nil {
		return err
	}
	return vault.WriteAll(vault.Rewrite{Path: f.out, Content: content})
}
