// Package engine loads playbooks and runs them. It prints nothing: a run reports through events.
package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"

	"goplay/engine/debugger"
	"goplay/engine/explain"
	"goplay/engine/internal/catalog"
	"goplay/engine/internal/playbook"
	"goplay/engine/internal/pluginview"
	"goplay/engine/internal/strategy"
	"goplay/engine/internal/task"
	"goplay/engine/internal/vars"
	"goplay/engine/journal"
	"goplay/internal/base/diag"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
	"goplay/internal/bridge"
	"goplay/internal/format/datafile"
	"goplay/internal/format/settings"
	"goplay/internal/remote/connection"
	"goplay/internal/sdk/action"
	"goplay/inventory"
	"goplay/modules"
	"goplay/templating"
)

// Options are what a run is given. Settings, Inventory, Loader and Prompt are required.
type Options struct {
	Settings  *settings.Settings
	Inventory *inventory.Inventory
	Loader    *datafile.Loader
	// Bridge runs Python plugins. Without one, the engine makes its own, which prints nothing.
	Bridge *bridge.Bridge
	// ExtraVars holds each argument of -e.
	ExtraVars                      []string
	StartAtTask                    string
	Step, FlushCache, StreamOutput bool
	Prompt                         action.Prompter
	// LoginPrompt asks about a host's key, or for a passphrase. Without it, a login that needs an answer fails.
	LoginPrompt action.Prompter
	// DebugPrompt reads the debugger's commands. Without it, the debugger never opens.
	DebugPrompt action.Prompter
	Subscribers []event.Subscriber
	// Callbacks, if set, gets each event after the subscribers, and orders them itself.
	Callbacks event.Subscriber
	// Mode, if set, is a plan, under which nothing is changed, or the guard that holds a run to one.
	Mode Mode
	// Journal, if set, records the run or resumes it. It goes with no Mode.
	Journal *journal.Journal
	// Explainer, if set, makes an engine that is only good for Explain.
	Explainer *explain.Explainer
}

// Mode puts itself at the seams of a run that is being assembled. Nothing behind them knows of it.
type Mode interface {
	Attach(run *strategy.Run, templates *templating.Options)
}

// Engine runs playbooks one after another. They share facts, variables, connections and the recap.
type Engine struct {
	run         *strategy.Run
	flushCache  bool
	journal     *journal.Journal
	explainer   *explain.Explainer
	close       func()
	emitting    sync.Mutex
	subscribers []event.Subscriber
	callbacks   event.Subscriber
	python      python
}

// Playbook is a loaded playbook.
type Playbook struct{ loaded *playbook.Playbook }

// Path is the playbook's as it was given, or where a collection has it.
func (p *Playbook) Path() string { return p.loaded.Path }

// New prepares a run. It connects to nothing.
func New(options Options) (*Engine, error) {
	e := newEngine(options)
	s, files := options.Settings, options.Loader
	plugins := options.Bridge
	if plugins == nil {
		plugins = bridge.New(context.Background(), bridge.Options{Settings: s, Loader: files})
	}
	cache, err := openFactCache(s, files.Keyring(), plugins, func(text string) { e.emit(&event.Warning{Text: text}) })
	if err != nil {
		return nil, err
	}
	pool := connection.NewPool(connection.Options{
		Settings: s, RunLocal: modules.Run, Uninterruptible: modules.Uninterruptible, Needs: modules.Needs,
		Prompt: options.LoginPrompt, Emit: e.emit, Providers: connectionProviders(plugins), BecomePlugin: plugins.Become,
	})
	e.close = func() {
		pool.Close()
		_ = plugins.Close() // it has no way to fail
	}
	return e, e.assemble(options, providers{nativeTables{}, pooled{pool}, cache, bridged{plugins, s}})
}

func newEngine(options Options) *Engine {
	return &Engine{subscribers: options.Subscribers, callbacks: options.Callbacks, flushCache: options.FlushCache}
}

// assemble builds the run's parts on the providers.
func (e *Engine) assemble(options Options, p providers) error {
	s, files := options.Settings, options.Loader
	warn := func(w *event.Warning) { e.emit(w) }
	extra, err := files.ExtraVars(options.ExtraVars, s.HashBehaviour == "merge")
	if err != nil {
		return err
	}
	runner := &task.Runner{
		Settings: s, Catalog: catalog.New(s, files, p.natives, p.python), Files: files, Inventory: options.Inventory,
		Connections: p.connections, Python: p.python, Prompt: options.Prompt, StreamOutput: options.StreamOutput,
	}
	problem, err := runner.Catalog.LoadRejected()
	if err != nil {
		return err
	}
	if problem != "" {
		warn(&event.Warning{Text: problem})
	}
	store := &vars.Store{
		Settings: s, Inventory: options.Inventory, Extra: extra, Cache: p.factCache,
		PlaybookPython: p.python.Interpreter, ProjectConnections: p.python.ProjectConnections,
	}
	e.run = &strategy.Run{
		Runner: runner, Executor: runner, Hooks: strategy.NoHooks{},
		Loader: &playbook.Loader{Files: files, Catalog: runner.Catalog, Settings: s, Warn: warn, Templates: e.staticTemplates},
		Store:  store, Emit: e.emit, StartAtTask: options.StartAtTask, Step: options.Step,
	}
	templateOptions := templating.Options{
		Settings: s, Loader: files, Warn: warn, SelectHosts: hostSelector(options.Inventory), Plugins: templatePlugins{p.python},
	}
	if options.Mode != nil {
		options.Mode.Attach(e.run, &templateOptions)
	}
	e.journal, e.explainer = options.Journal, options.Explainer
	if e.journal != nil {
		e.journal.Attach(e.run)
	}
	if e.explainer != nil {
		templateOptions.Monitor = e.explainer.Attach(e.run)
	}
	runner.Templates = templating.New(templateOptions)
	store.Templates = runner.Templates
	view := pluginview.New(store, files)
	e.python, e.subscribers = p.python, append(e.subscribers, view)
	e.python.Attach(view)
	if options.DebugPrompt != nil {
		e.run.Debugger = &debugger.Debugger{Prompt: options.DebugPrompt, Templates: runner.Templates, Emit: e.emit}
	}
	return store.Cache.Prepare()
}

func hostSelector(hosts *inventory.Inventory) func(string) ([]string, error) {
	return func(pattern string) ([]string, error) {
		selected, err := hosts.SelectAll(pattern)
		return strategy.HostNames(selected), err
	}
}

// staticTemplates evaluates with what is known while a play is being loaded.
func (e *Engine) staticTemplates(step *playbook.Context) action.Templates {
	scope, _ := e.run.Store.NewPlay(step.Play, nil, e.run.Files).Scope(step, nil) // a bad vars file is reported when the play starts
	return e.run.Templates.Bind(scope)
}

func (e *Engine) emit(ev event.Event) {
	if _, newPlay := ev.(*event.PlayStart); newPlay {
		e.python.ClosePersistent()
	}
	e.publish(ev)
	if e.callbacks != nil {
		e.callbacks.Handle(ev)
	}
}

func (e *Engine) publish(ev event.Event) {
	e.emitting.Lock()
	defer e.emitting.Unlock()
	for _, subscriber := range e.subscribers {
		subscriber.Handle(ev)
	}
}

// Load reads a playbook, with everything that it imports.
func (e *Engine) Load(path string) (*Playbook, error) {
	loaded, err := e.run.Loader.Load(path)
	return &Playbook{loaded}, err
}

// LoadData reads a list of plays that came from no file, as if one in dir held them.
func (e *Engine) LoadData(plays value.Value, dir string) (*Playbook, error) {
	loaded, err := e.run.Loader.LoadData(plays, dir)
	return &Playbook{loaded}, err
}

// Run runs playbooks until one fails, and returns Ansible's exit code. Cancel ctx to interrupt it.
func (e *Engine) Run(ctx context.Context, playbooks ...*Playbook) (exitCode int, err error) {
	ctx = e.python.Guard(ctx)
	exitCode, err = e.runAll(ctx, playbooks)
	stop, stopped := errors.AsType[*bridge.StopError](context.Cause(ctx))
	switch {
	case !stopped:
		return exitCode, err
	case stop.ExitCode == 0:
		return 0, nil
	}
	return stop.ExitCode, diag.Errorf(diag.Pos{}, "%w", stop).WithExit(stop.ExitCode)
}

func (e *Engine) runAll(ctx context.Context, playbooks []*Playbook) (exitCode int, err error) {
	if err := e.beginJournal(ctx, playbooks); err != nil {
		return diag.ExitCode(err), err
	}
	if e.flushCache {
		for _, name := range append(strategy.HostNames(e.run.Inventory.Hosts()), "localhost") {
			if err := e.run.Store.ClearFacts(name); err != nil {
				return 1, err
			}
		}
	}
	for i, book := range playbooks {
		if i > 0 {
			if err := e.loadAgain(book, playbooks); err != nil {
				return diag.ExitCode(err), err
			}
		}
		if exitCode, err = e.run.Playbook(ctx, book.loaded); exitCode != 0 {
			return exitCode, err
		}
	}
	if name := e.run.StartAtTask; name != "" {
		e.emit(&event.Fault{Error: fmt.Errorf("No matching task \"%s\" found. Note: --start-at-task can only follow static includes.", name)})
	}
	return 0, nil
}

// loadAgain reads one of the playbooks when its turn has come, since those before it may have changed it or its roles.
func (e *Engine) loadAgain(book *Playbook, all []*Playbook) error {
	if info, err := os.Stat(book.Path()); err == nil && !info.Mode().IsRegular() {
		return nil // a pipe can be read only once
	}
	loaded, err := e.run.Loader.Load(book.Path())
	if err != nil {
		return err
	}
	book.loaded = loaded
	if e.journal == nil {
		return nil
	}
	return e.journal.Reloaded(loadedOf(all))
}

func (e *Engine) beginJournal(ctx context.Context, playbooks []*Playbook) error {
	if e.journal == nil {
		return nil
	}
	return e.journal.Begin(ctx, loadedOf(playbooks))
}

func loadedOf(playbooks []*Playbook) []*playbook.Playbook {
	loaded := make([]*playbook.Playbook, len(playbooks))
	for i, book := range playbooks {
		loaded[i] = book.loaded
	}
	return loaded
}

// ExtraVars returns the variables of -e.
func (e *Engine) ExtraVars() *value.Dict { return e.run.Store.Extra }

// Close ends the run's connections and its Python workers.
func (e *Engine) Close() { e.close() }
