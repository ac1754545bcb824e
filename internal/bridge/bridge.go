// Package bridge runs what exists only as a plugin of Ansible's: a project's own files, and those of collections.
// Modules run on the host, through the package onhost. The other kinds run on the controller, in one Python
// process and its forks.
// Nothing starts until a plugin is used.
package bridge

import (
	"context"
	"sync"

	"goplay/internal/base/value"
	"goplay/internal/format/datafile"
	"goplay/internal/format/settings"
)

// Options are what a Bridge is given. Settings and Loader are required.
type Options struct {
	Settings *settings.Settings
	Loader   *datafile.Loader
	// CommandLine gives sys.argv, and what Ansible's parser would make of it.
	CommandLine func() (words []string, flags *value.Dict)
	// These three are called from any goroutine. Print gets what plugins print, and Verbose what -v shows.
	Warn    func(text string)
	Verbose func(level int, text string)
	Print   func(stderr bool, text string)
}

// Bridge is safe for concurrent use.
type Bridge struct {
	options Options
	// ctx ends with the run. It stops the calls that have no context of their own.
	ctx        context.Context
	cancel     context.CancelFunc
	folders    folders
	handles    handles
	run        Run
	hasAnsible func() bool
	warmUp     warmUp

	// mutex guards the main process, and how the run has been stopped.
	mutex     sync.Mutex
	process   *mainProcess
	stopped   *StopError
	cancelRun context.CancelCauseFunc

	// announced holds the plugins that -v has named, and prepared a *sync.Once for what the main process loads ahead.
	announced, prepared sync.Map
	// stages holds each vars plugin's, and persistent the sockets of Ansible's lasting connections.
	stages, persistent sync.Map
	// becomeVariables holds what each become plugin reads, and becomePlugins each with its options.
	becomeVariables, becomePlugins sync.Map
	// bypassers holds a func() bool for each action plugin's file.
	bypassers sync.Map
	// programs holds a func() (*program, error) for each programKey.
	programs sync.Map
}

// New makes a Bridge. Close it when the run ends.
func New(ctx context.Context, options Options) *Bridge {
	if options.Warn == nil {
		options.Warn = func(string) {}
	}
	if options.Verbose == nil {
		options.Verbose = func(int, string) {}
	}
	if options.Print == nil {
		options.Print = func(bool, string) {}
	}
	if options.CommandLine == nil {
		options.CommandLine = func() ([]string, *value.Dict) { return nil, value.DictOf("inventory", options.Settings.Inventory) }
	}
	b := &Bridge{options: options, folders: folders{settings: options.Settings}}
	b.ctx, b.cancel = context.WithCancel(ctx)
	b.warmUp.ctx, b.warmUp.cancel = context.WithCancel(b.ctx)
	b.hasAnsible = sync.OnceValue(b.askForAnsible)
	b.folders.current.Store(&view{})
	return b
}

// Close ends Python.
func (b *Bridge) Close() error {
	b.warmUp.finish()
	b.ClosePersistent()
	b.cancel()
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.process != nil {
		b.process.stop()
	}
	return nil
}
