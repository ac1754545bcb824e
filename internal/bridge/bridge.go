// Package bridge runs what exists only as a plugin of Ansible's: a project's own files, and those of collections.
// Modules run on the host, through the package onhost. The other kinds run in Python workers on the controller.
// Nothing starts until a plugin is used.
package bridge

import (
	"context"
	"fmt"
	"sync"
	"time"

	"goplay/internal/base/diag"
	"goplay/internal/base/value"
	"goplay/internal/format/datafile"
	"goplay/internal/format/settings"
)

// Options are what a Bridge is given. Settings and Loader are required.
type Options struct {
	Settings *settings.Settings
	Loader   *datafile.Loader
	// FlushCache is --flush-cache, which inventory plugins obey.
	FlushCache bool
	// These three are called from any goroutine. Print gets what plugins print, and Verbose what -v shows.
	Warn    func(text string)
	Verbose func(level int, text string)
	Print   func(stderr bool, text string)
}

// Bridge is safe for concurrent use.
type Bridge struct {
	options Options
	// ctx ends with the run. It stops the calls that have no context of their own.
	ctx     context.Context
	cancel  context.CancelFunc
	folders folders
	workers pool

	announced sync.Map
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
	b := &Bridge{options: options, folders: folders{settings: options.Settings}}
	b.ctx, b.cancel = context.WithCancel(ctx)
	b.workers.turn = make(chan struct{}, 1)
	b.folders.current.Store(&view{})
	return b
}

// Close ends the workers.
func (b *Bridge) Close() error {
	b.cancel()
	b.workers.close()
	return nil
}

// admit is the gate that every use passes: it enforces --native-only, and tells -v.
func (b *Bridge) admit(kind, name, file string) error {
	if b.options.Settings.NativeOnly {
		return diag.Errorf(diag.Pos{}, "the %s %s is not native to goplay%s, and --native-only forbids it", kind, name, inFile(file))
	}
	if b.options.Settings.Verbosity > 0 {
		if _, repeated := b.announced.LoadOrStore([2]string{kind, name}, true); !repeated {
			b.options.Verbose(1, fmt.Sprintf("The %s %s%s runs through the Python bridge", kind, name, inFile(file)))
		}
	}
	return nil
}

func inFile(file string) string {
	if file == "" {
		return ""
	}
	return " (" + file + ")"
}

// PluginError is an exception in a plugin. Its cause, if it has one, gives the plugin's file and line.
type PluginError struct {
	// text is the exception's own, and message may add its class and place.
	message, text, class, traceback string
	place                           error
	undefined                       bool
}

func (e *PluginError) Error() string { return e.message }
func (e *PluginError) Unwrap() error { return e.place }

// Class is the name of the exception's class.
func (e *PluginError) Class() string { return e.class }

// Exception is the traceback, unless the error was raised on purpose.
func (e *PluginError) Exception() string { return e.traceback }

// Undefined returns the undefined value whose use raised the exception, or nil.
func (e *PluginError) Undefined() *value.Undefined {
	if !e.undefined {
		return nil
	}
	return &value.Undefined{Message: e.message}
}

// limited is the context of a call that no task's `timeout` reaches.
func (b *Bridge) limited() (context.Context, context.CancelFunc) {
	if seconds := b.options.Settings.PluginTimeout; seconds > 0 {
		return context.WithTimeout(b.ctx, time.Duration(seconds)*time.Second)
	}
	return context.WithCancel(b.ctx)
}
