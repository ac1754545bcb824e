package cli

import (
	"context"
	"errors"

	"goplay/cmd/goplay/internal/output"
	"goplay/engine"
	"goplay/engine/debugger"
	"goplay/internal/base/event"
	"goplay/inventory"
)

var errNoTargets = errors.New("Specified inventory, host pattern and/or --limit leaves us with no hosts to target.")

// engineOptions gathers what the engine needs: passwords, the inventory and the outputs.
func (f *taskFlags) engineOptions(a *app, selection output.Selection, extra ...event.Subscriber) (engine.Options, error) {
	s := a.settings
	options := engine.Options{
		Settings: s, ExtraVars: f.extraVars, FlushCache: f.flushCache, StreamOutput: f.outputs.stream, Prompt: a.prompt,
		LoginPrompt: a.promptForLogin, DebugPrompt: a.promptForCommand,
	}
	var err error
	options.Loader, options.Inventory, err = a.loadInventory(&f.vault, f.extraVars)
	if err != nil {
		return options, err
	}
	options.Bridge, a.callbacks = a.bridge, a.bridge.Callbacks()
	options.Callbacks = a.callbacks
	selection.Elsewhere = a.callbacks.Enable
	options.Subscribers, err = f.outputs.open(a, selection)
	options.Subscribers = append(options.Subscribers, extra...)
	return options, err
}

// targets selects the hosts of pattern. Only an empty inventory may leave none.
func (a *app) targets(hosts *inventory.Inventory, pattern string) ([]*inventory.Host, error) {
	empty := len(hosts.Hosts()) == 0
	if empty && a.settings.LocalhostWarning && pattern != "localhost" && pattern != "127.0.0.1" && pattern != "::1" {
		a.console.Warn("provided hosts list is empty, only localhost is available. Note that the implicit localhost does not match 'all'")
	}
	selected, err := hosts.Select(pattern)
	if err == nil && len(selected) == 0 && !empty {
		err = errNoTargets
	}
	return selected, err
}

func runPlaybooks(ctx context.Context, e *engine.Engine, playbooks ...*engine.Playbook) error {
	code, err := e.Run(ctx, playbooks...)
	if err != nil && !errors.Is(err, debugger.ErrQuit) || code == 0 {
		return err
	}
	return exitStatus(code)
}
