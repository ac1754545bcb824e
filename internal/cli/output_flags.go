package cli

import (
	"github.com/spf13/pflag"

	"goplay/internal/event"
	"goplay/internal/output"
	"goplay/modules/actions"
)

// outputFlags ask for the outputs that Ansible doesn't have.
type outputFlags struct {
	stream bool
}

func (f *outputFlags) register(flags *pflag.FlagSet) {
}

func (f *outputFlags) open(a *app, selection output.Selection) ([]event.Subscriber, error) {
	selection.IsAction = func(module string) bool { return actions.Find(module) != nil }
	return output.Subscribers(a.console, selection)
}
