package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"goplay/cmd/goplay/internal/output"
	"goplay/engine"
	"goplay/engine/journal"
	"goplay/internal/format/settings"
)

const journalVariable = "GOPLAY_JOURNAL"

// journalledRun is the mode of `goplay run`, which may keep a journal.
type journalledRun struct {
	plainRun
	record, resume, unanswered string
	rerun                      []string

	journal *journal.Journal
}

func (r *journalledRun) register(flags *pflag.FlagSet) {
	flags.StringVar(&r.record, "journal", "", "record each result in this `file`, so that the run can be resumed (also $"+journalVariable+")")
	flags.StringVar(&r.resume, "resume", "", "replay what this journal `file` holds, and go on from where each host stopped")
	flags.StringArrayVar(&r.rerun, "rerun", nil, "with --resume, run the `task` of this name or FILE:LINE again (repeatable)")
	flags.StringVar(&r.unanswered, "unanswered", "", "with --resume, `run` or skip a task that was started and never answered (default: ask)")
	markOwn(flags, "journal", "resume", "rerun", "unanswered")
}

// check reads the flags and the environment.
func (r *journalledRun) check(cmd *cobra.Command, _ []string) error {
	flags, choice := cmd.Flags(), journal.Choice(r.unanswered)
	switch {
	case flags.Changed("resume") && r.resume == "":
		return usageErrorf("--resume needs a file")
	case r.resume == "" && (r.rerun != nil || choice != journal.Ask):
		return usageErrorf("--rerun and --unanswered need --resume")
	case r.resume != "" && r.record != "" && settings.AbsolutePath(r.record) != settings.AbsolutePath(r.resume):
		return usageErrorf("--resume goes on recording in its own file, so leave --journal out")
	case r.resume != "" && flags.Changed("fallback"):
		return usageErrorf("--resume can't be used with --fallback: Ansible would start from the top")
	case choice != journal.Ask && choice != journal.RunAgain && choice != journal.Assume:
		return invalidChoice("--unanswered", r.unanswered, []string{string(journal.RunAgain), string(journal.Assume)})
	}
	if path := cmp.Or(r.resume, r.record, os.Getenv(journalVariable)); path != "" {
		r.journal = &journal.Journal{Path: settings.AbsolutePath(path), Resume: r.resume != "", Rerun: r.rerun, Unanswered: choice}
	}
	// A task may start goplay in its turn, and the file is not that run's.
	return os.Unsetenv(journalVariable)
}

func (r *journalledRun) attach(options *engine.Options) { options.Journal = r.journal }

func (r *journalledRun) play(a *app, e *engine.Engine, playbooks []*engine.Playbook) error {
	if r.journal == nil {
		err := r.plainRun.play(a, e, playbooks)
		// ansible-runner gives a job a terminal too, and would make an event of the hint.
		watched := term.IsTerminal(int(os.Stderr.Fd())) && a.settings.StdoutCallback != output.RunnerCallback
		if _, failed := errors.AsType[exitStatus](err); failed && !a.settings.Check && watched {
			defer a.console.Yield()()
			fmt.Fprintln(os.Stderr, "With --journal FILE, a run that fails can go on from where it stopped: --resume FILE.")
		}
		return err
	}
	a.files = append(a.files, r.journal)
	err := r.plainRun.play(a, e, playbooks)
	if r.journal.Err() == nil {
		for _, name := range r.journal.UnmetReruns() {
			a.console.Warn("The run came to no task that --rerun " + name + " names")
		}
	}
	return err
}
