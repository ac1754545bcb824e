package cli

import (
	"fmt"

	"github.com/spf13/pflag"

	"goplay/cmd/goplay/internal/output"
	"goplay/cmd/goplay/internal/output/report"
	"goplay/internal/base/event"
	"goplay/modules/actions"
)

// outputFlags ask for the outputs that Ansible doesn't have.
type outputFlags struct {
	stream, noProgress bool
	events, report     string
}

func (f *outputFlags) register(flags *pflag.FlagSet) {
	flags.BoolVar(&f.stream, "stream", false, "show commands' output as it comes")
	flags.BoolVar(&f.noProgress, "no-progress", false, "show no status line on a terminal")
	flags.StringVar(&f.events, "events", "", "write every event to this `file`, as lines of JSON")
	flags.StringVar(&f.report, "report", "", "write a web page about the run to this `file`")
	markOwn(flags, "stream", "no-progress", "events", "report")
}

// open returns the run's subscribers. The app closes their files.
func (f *outputFlags) open(a *app, selection output.Selection) ([]event.Subscriber, error) {
	selection.IsAction = func(module string) bool { return actions.Find(module) != nil }
	selection.Stream, selection.Progress = f.stream, !f.noProgress
	subscribers, err := output.Subscribers(a.console, selection)
	if err != nil {
		return nil, err
	}
	if f.events != "" {
		log, err := output.NewEventLog(f.events)
		if err != nil {
			return nil, fmt.Errorf("--events: %w", err)
		}
		subscribers, a.files = append(subscribers, log), append(a.files, log)
	}
	if f.report != "" {
		page, err := report.Create(f.report, a.settings.DiffContext)
		if err != nil {
			return nil, fmt.Errorf("--report: %w", err)
		}
		subscribers, a.files = append(subscribers, page), append(a.files, page)
	}
	return subscribers, nil
}
