// Package module declares what a host module is: its parameters, one call of it, and its result.
package module

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"goplay/internal/base/dialect"
	"goplay/internal/base/value"
	"goplay/internal/sdk/host"
)

// Module runs on a host.
type Module struct {
	Spec
	// Run returns the result. With an error, the task fails with that message, and keeps what the result holds.
	Run func(ctx context.Context, call *Call) (*value.Dict, error)
}

// Spec declares a module or an action once, for the binder, name resolution and the reference docs.
type Spec struct {
	// Name is fully qualified. Its last part is the short name.
	Name string
	// OtherNames are further names, such as "ansible.builtin.systemd".
	OtherNames []string
	// DefaultsGroup is its group in module_defaults, which holds even if its collection isn't installed.
	DefaultsGroup string
	// ReportedAs is the name in messages and the host's log, where it isn't the name that the task used.
	ReportedAs string
	Summary    string
	Params     []Param
	Rules
	Traits
	// CheckMode says that Run honours Call.Check. Otherwise the task is skipped in check mode.
	CheckMode bool
	// FreeForm says that text which is not k=v is allowed, and arrives as `_raw_params`.
	FreeForm bool
	// CommandLine says that this text is a command, in which most k=v are not arguments.
	CommandLine bool
	// OpenEnded says that it takes arguments beyond Params.
	OpenEnded bool
	// RemovedPrefix starts the names of a family of parameters that Ansible has removed, and RemovedHint says what to use.
	RemovedPrefix, RemovedHint string
	// Uninterruptible says that stopping halfway would damage the host, as with a package manager or an account tool.
	// Once started, the module runs to its end, whatever becomes of the task, the connection or the controller.
	Uninterruptible bool
}

// Rules constrain parameters together.
type Rules struct {
	MutuallyExclusive, RequiredTogether, RequiredOneOf [][]string
	RequiredIf                                         []RequiredIf
	RequiredBy                                         map[string][]string
}

// RequiredIf requires all of Need (or Any one of them) when Param equals Is.
type RequiredIf struct {
	Param string
	Is    value.Value
	Need  []string
	Any   bool
}

// Type is a parameter's type, under Ansible's name for it.
type Type string

// The types. The zero Type is Str.
const (
	Str     Type = "str"
	Bool    Type = "bool"
	Int     Type = "int"
	Float   Type = "float"
	Path    Type = "path"
	List    Type = "list"
	Dict    Type = "dict"
	Raw     Type = "raw"
	JSON    Type = "json"
	JSONArg Type = "jsonarg"
	Bytes   Type = "bytes"
	Bits    Type = "bits"
)

// Param declares one parameter.
type Param struct {
	Name     string
	Type     Type
	Elements Type // of a List
	Aliases  []string
	Default  any
	Choices  []any
	Required bool
	Secret   bool // its value never shows in a result or a log
	Hidden   bool // left out of the list of supported parameters in a message
	// Unlogged keeps a value that may be a secret out of the host's log, while results show it as Ansible's do.
	Unlogged bool
	// FromEnv names a variable of the host's that gives the value, if the task doesn't.
	FromEnv string
	// NeedsExtras, if set, reports whether the module needs PartExtras for a value.
	NeedsExtras func(text string) bool
	// Options and Rules describe the keys of a Dict, or of each dict in a List.
	Options []Param
	Rules   Rules
	Doc     string
}

func (p *Param) answersTo(name string) bool {
	return p.Name == name || slices.Contains(p.Aliases, name)
}

// Request asks for one call of a module. It is what crosses the wire.
type Request struct {
	Module string
	Args   *value.Dict
	// Env is the task's `environment`, as NAME=value.
	Env                []string
	Check, Diff, NoLog bool
	NoSyslog           bool
	// SyslogFacility is a name such as LOG_LOCAL3. SyslogPrefix starts each line.
	SyslogFacility, SyslogPrefix string
	Verbosity                    int
	AnsibleVersion               string
	// Python is the host's ansible_python_interpreter, or "". Modules describe it or install for it, and never need it.
	Python string
	// PythonCandidates are tried in order where Python is "" or "auto".
	PythonCandidates []string
	// Async is the time limit in seconds of a job that outlives the request; 0 runs the module in the foreground.
	Async    int
	AsyncDir string
	// ProgramAge is the milliseconds since a task ended that may have run another program, or 0 if that is long ago.
	ProgramAge int
	// SSHStandIn, on the controller, is a program and the word that goes before and after an ssh command for it to run.
	SSHStandIn []string
	// Plan, if set, is an overlay.Request as JSON. The module then runs against that overlay, and changes nothing.
	Plan string
	// Payload is content from the controller. A small one travels with the request; a large one only if it is opened.
	Payload *Payload
	// Output, if set, receives a command's output as it comes.
	Output func(stderr bool, text []byte)
	// Observer, which the agent sets, hears of the module's changes.
	Observer host.Observer
}

// DryRun reports whether the request is of check mode or of a plan.
func (r *Request) DryRun() bool { return r.Check || r.Plan != "" }

// ProgramEnded is host.Options' field, by this machine's clock.
func (r *Request) ProgramEnded() time.Time {
	if r.ProgramAge == 0 {
		return time.Time{}
	}
	return time.Now().Add(-time.Duration(r.ProgramAge) * time.Millisecond)
}

// StartedDaemonKey is true in the result of a module that has left something running. The controller takes it out.
const StartedDaemonKey = "_goplay_started_daemon"

// Payload is a stream of bytes that belongs to a request.
type Payload struct {
	Size int64 // -1 if unknown
	Open func() (io.ReadCloser, error)
	// Final says that the module will not answer by asking for another request.
	Final bool
}

// Call is a request whose arguments have been bound.
type Call struct {
	Host host.Host
	Args Args
	// Written are the arguments as the task gave them.
	Written          *value.Dict
	Check, Diff      bool
	Verbosity        int
	Dialect          *dialect.Dialect
	Python           string // see Request
	PythonCandidates []string
	SSHStandIn       []string
	Payload          *Payload
	Output           func(stderr bool, text []byte)
	// Warnings are added to the result.
	Warnings []string
	// HeldBack is for the module to set, when `creates` or `removes` has kept it from doing anything.
	HeldBack bool
	// Private is for the module to set, when a program has told it what not everybody may read.
	Private bool
	secrets []string
}

// Hide masks text in the result, as if it were the value of a Secret parameter.
func (c *Call) Hide(text string) { c.secrets = appendLeaves(c.secrets, text) }

// Mask returns text with the values of Secret parameters masked.
func (c *Call) Mask(text string) string { return newMasker(c.secrets).text(text) }

// Warnf adds a warning to the result.
func (c *Call) Warnf(format string, args ...any) {
	c.Warnings = append(c.Warnings, fmt.Sprintf(format, args...))
}

// Args are checked and converted arguments under their main names, with defaults, and nil for the rest.
// All text in them is plain strings.
type Args struct{ Values *value.Dict }

// Given reports whether the parameter has a value.
func (a Args) Given(name string) bool { return a.Values.Value(name) != nil }

// Raw returns the value as it is.
func (a Args) Raw(name string) value.Value { return a.Values.Value(name) }

// String returns a Str or a Path, or "".
func (a Args) String(name string) string { return a.Values.Text(name) }

// Bool returns a Bool, or false.
func (a Args) Bool(name string) bool { return a.Values.True(name) }

// Int returns an Int, or 0.
func (a Args) Int(name string) int {
	n, _ := a.Values.Value(name).(int)
	return n
}

// Float returns a Float, or 0.
func (a Args) Float(name string) float64 {
	f, _ := a.Values.Value(name).(float64)
	return f
}

// List returns a List's items.
func (a Args) List(name string) []value.Value { return value.Listed(a.Values.Value(name)) }

// Strings returns a List's items as text.
func (a Args) Strings(name string) []string { return value.Strings(a.Values.Value(name)) }

// Dict returns a Dict, or nil.
func (a Args) Dict(name string) *value.Dict { return a.Values.Dict(name) }
