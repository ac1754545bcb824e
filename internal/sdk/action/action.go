// Package action declares what a controller action is, and what the engine lends to one.
package action

import (
	"context"
	"errors"
	"io"
	"net"

	"goplay/internal/base/diag"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
	"goplay/internal/format/settings"
	"goplay/internal/sdk/module"
)

// Action runs on the controller, and may call modules on the host. It wins over a host module of the same name.
type Action struct {
	module.Spec
	// Run returns the result. With an error the task fails with that message, and keeps what the result holds;
	// an *UnreachableError makes the host unreachable. The engine neither binds Args nor skips it in check mode.
	Run func(ctx context.Context, call *Call) (*value.Dict, error)
	// Offline says that it never connects to the host.
	Offline bool
	// Once says that it runs for the first host alone, as pause does.
	Once bool
	// Async says that it may be used with the `async` keyword.
	Async bool
	// Verbatim names the arguments that the engine must leave unevaluated.
	Verbatim []string
	// ConditionParam names an argument that holds conditions, and TemplateParam one that names a template file.
	ConditionParam, TemplateParam string
	// ChoosesModule says that it hands the task to a module of its choice, which gets its own module_defaults.
	ChoosesModule bool
	// PrivateModule says that Ansible's action of this name passes its module files and arguments that ours doesn't take.
	PrivateModule bool
	// StopsHosts says that playbooks use it to decide whether a host goes on.
	StopsHosts bool
}

// Call is one run of an action, for one host and one item.
type Call struct {
	Task
	// Name is the action as it was written.
	Name string
	Pos  diag.Pos
	// Args are evaluated, with `omit` removed. The action owns this dict, but not the values in it.
	Args *value.Dict
	// Host is the inventory name. DelegateTo is the delegate's, or "".
	Host, DelegateTo   string
	Check, Diff, NoLog bool
	Async              int
	Settings           *settings.Settings
	// AlwaysShow and NeverShow are for the action to set; see event.Outcome.
	AlwaysShow, NeverShow bool
	// Unjudged is for the action to set: neither changed_when, failed_when nor `until` applies to its result.
	Unjudged bool
	// Blame is for the action to set: the fault in the user's input behind a failed result that has no `msg`.
	Blame error
	// Cluster is set in a plan, along with Check.
	Cluster ClusterPlan
}

// ClusterPlan is what a plan knows of Kubernetes objects, which it names as in "Service shop/web".
type ClusterPlan interface {
	// Creates reports whether the object's creation is planned.
	Creates(object string) bool
	// Note tells of an object that the action looked at.
	Note(ClusterObject)
}

// ClusterObject is what an action would do to an object. Without a Name it stands for a search.
type ClusterObject struct {
	Name string
	// Verb is create, change, remove or "".
	Verb string
	// Before and After are YAML, without a Secret's data and what the server keeps for itself.
	Before, After string
}

// Task is what the engine does for an action.
type Task interface {
	// Templates evaluates with the task's variables.
	Templates() Templates
	// Condition evaluates v as `when` does, and words an error as `when` would.
	Condition(v value.Value) (bool, error)
	// IsUndefined reports whether err comes from an undefined variable.
	IsUndefined(err error) bool
	// RawVariable returns a variable as it was written.
	RawVariable(name string) (v value.Value, found bool)
	// WroteKey reports whether key is a template that the user wrote as a key of the arguments, or of a dict in them.
	WroteKey(key string) bool
	// Title is the task's name, as its banner shows it.
	Title() string
	// TargetVariable evaluates a variable of the host that the task runs on, which is the delegate if there is one.
	TargetVariable(name string) (v value.Value, found bool, err error)
	// FindFile searches the role's and the play's folders for name, in their subfolder (files, templates, vars) first.
	FindFile(subfolder, name string) (string, error)
	// SearchPath lists those folders.
	SearchPath() []string
	// Settled gives an error, in a plan, if an earlier task would change the path. FindFile and ReadFile ask it too.
	Settled(path string) error
	// ReadFile reads a file of the controller's, and decrypts it if it is a vault.
	ReadFile(path string) (content []byte, wasVault bool, err error)
	// LoadData reads a YAML or JSON file of the controller's, as ReadFile does.
	LoadData(path string) (data value.Value, wasVault bool, err error)
	// NewRequest prepares a call of a host module with the task's settings (check, diff, environment, async).
	NewRequest(name string, args *value.Dict) (*module.Request, error)
	// RunModule runs a host module on the target, with that module's module_defaults, or the project's own module of
	// that name. The payload may be nil. A module that fails gives a result with `failed`, and no error.
	RunModule(ctx context.Context, name string, args *value.Dict, payload *module.Payload) (*value.Dict, error)
	// Connection leads to the target, as the become user. Nothing is dialled until it is used.
	Connection() (Connection, error)
	// Prompt asks the user. Without a terminal it gives ErrNoTerminal.
	Prompt(ctx context.Context, prompt string, echo bool) (string, error)
	// Emit reports a warning or a message.
	Emit(event.Event)
}

// Templates evaluates templates against one set of variables.
type Templates interface {
	// Resolve evaluates every template in v, at any depth.
	Resolve(v value.Value) (value.Value, error)
	// Condition evaluates v as `when` does.
	Condition(v value.Value) (bool, error)
	// Expression evaluates text as a bare expression, as debug's `var` does.
	Expression(text value.Value) (value.Value, error)
	// Variable evaluates one variable.
	Variable(name string) (v value.Value, found bool, err error)
	// RenderFile renders a template file.
	RenderFile(path string, options RenderOptions) (string, error)
}

// RenderOptions are the template module's parameters. Empty text keeps Jinja's default.
type RenderOptions struct {
	// Name is the file as the user named it; Dest is where it goes. They become template_path and template_destpath.
	Name, Dest                                       string
	BlockStart, BlockEnd, VariableStart, VariableEnd string
	CommentStart, CommentEnd, Newline                string
	TrimBlocks, LstripBlocks                         bool
}

// Connection leads to one machine, as one user.
type Connection interface {
	// Call runs a host module. A module that fails gives a result with `failed`, and no error.
	Call(ctx context.Context, request *module.Request) (*value.Dict, error)
	// Raw runs a command line in the login shell, or in executable, without the agent.
	Raw(ctx context.Context, commandLine, executable string) (code int, stdout, stderr string, err error)
	// Download streams one of the machine's files.
	Download(ctx context.Context, path string, to io.Writer) error
	// Dial opens a connection from the machine.
	Dial(ctx context.Context, network, address string) (net.Conn, error)
	// Reset drops the connection. The next use dials again.
	Reset()
	// Endpoint says where the connection leads.
	Endpoint() Endpoint
}

// Endpoint describes a connection, for actions that start a program of their own against it.
type Endpoint struct {
	Kind                        string // ssh, local, docker, …
	Address, User, Password     string
	Port                        int // 0 if nobody set one
	PrivateKeyFile              string
	SSHArgs                     []string
	Terminal                    bool   // whether raw commands and scripts get one
	BecomeMethod, BecomeAccount string // empty without become
}

// ErrNoModule is what RunModule wraps for a name that no module has.
var ErrNoModule = errors.New("Could not find a module")

// UnreachableError says that the machine could not be reached, or was lost.
type UnreachableError struct{ Cause error }

func (e *UnreachableError) Error() string { return e.Cause.Error() }
func (e *UnreachableError) Unwrap() error { return e.Cause }

// AbortError is a fault in the playbook rather than an outcome: the task fails with its message alone, and neither
// `failed_when`, `until` nor the rest of a loop runs.
type AbortError struct{ Cause error }

func (e *AbortError) Error() string { return e.Cause.Error() }
func (e *AbortError) Unwrap() error { return e.Cause }
