package cli

import (
	"encoding/json"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"goplay/cmd/goplay/internal/output"
	"goplay/engine"
	"goplay/engine/plan"
	"goplay/engine/plan/render"
	"goplay/internal/base/diag"
	"goplay/internal/base/value"
	"goplay/internal/format/settings"
)

// planFlags is the mode of `goplay plan`.
type planFlags struct {
	runFlags
	plan                             plan.Plan
	json, markdown, detailedExitCode bool
}

// These flags of `run` would show an undecided task as ok, or start a real run.
var notForPlans = []string{"check", "events", "report", "stream", "fallback"}

func planCommand() *cobra.Command {
	var f planFlags
	f.mode = &f
	cmd := f.command()
	cmd.Use, cmd.Short = "plan PLAYBOOK...", "Show what a run would change, and change nothing"
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		for _, name := range notForPlans {
			if cmd.Flags().Changed(name) {
				return usageErrorf("plan can't be used with --%s", name)
			}
		}
		if f.json && f.markdown {
			return usageErrorf("choose one of --json and --markdown")
		}
		appOf(cmd).documentOnStdout = f.json || f.markdown
		return nil
	}
	flags := cmd.Flags()
	flags.BoolVar(&f.json, "json", false, "print the plan as JSON")
	flags.BoolVar(&f.markdown, "markdown", false, "print the plan as Markdown, for a pull request's comment")
	flags.BoolVar(&f.detailedExitCode, "detailed-exitcode", false, "exit with 10 if something would change, and 11 if that can't be ruled out")
	flags.BoolVar(&f.plan.RunLookups, "run-lookups", false, "let the pipe and lines lookups run their commands, and password store new ones")
	flags.BoolVar(&f.plan.ShowSecrets, "show-secrets", false, "show content that may hold a secret, such as that of a private file")
	for _, name := range notForPlans {
		flags.Lookup(name).Hidden = true
	}
	return cmd
}

func (f *planFlags) outputs(*settings.Settings) output.Selection { return silent }

func (f *planFlags) attach(a *app, options *engine.Options) error {
	a.settings.RetryFilesEnabled = false
	options.Plan = &f.plan
	return nil
}

// play prints the plan as far as it got.
func (f *planFlags) play(a *app, e *engine.Engine, playbooks []*engine.Playbook) error {
	code, failure := e.Run(a.ctx, playbooks...)
	if unknown, ok := errors.AsType[*value.Unknown](failure); ok { // in a play's hosts or vars_files, say
		f.plan.Stop(plan.Everyone, unknown.Task)
		code, failure = 0, nil
	}
	if failure != nil || code == diag.ExitInterrupted || a.ctx.Err() != nil {
		return f.plan.MaskError(failure)
	}
	report := f.plan.Report(a.settings.DiffContext)
	defer a.console.Yield()()
	var err error
	switch {
	case f.json:
		encoder := json.NewEncoder(os.Stdout)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		err = encoder.Encode(report)
	case f.markdown:
		_, err = os.Stdout.WriteString(render.Markdown(report))
	default:
		_, err = os.Stdout.WriteString(render.Text(report))
	}
	if code == 0 && f.detailedExitCode {
		code = report.ExitCode()
	}
	if err != nil || code == 0 {
		return err
	}
	return exitStatus(code)
}
