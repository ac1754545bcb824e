package task

import (
	"context"

	"goplay/internal/base/value"
	"goplay/internal/remote/connection"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
)

// Connections gives the way to a host. Nothing is dialled until that is used.
type Connections interface {
	For(host string, keywords connection.Keywords, variable connection.Variables) (action.Connection, error)
}

// PythonPlugins runs the modules and the actions that are not goplay's own.
type PythonPlugins interface {
	// RunAction runs an action plugin, as an action.Action's Run does a native one.
	RunAction(ctx context.Context, plugin action.Plugin) (*value.Dict, error)
	// BypassesHostLoop reports whether the action plugin in that file asks to run for the first host alone.
	BypassesHostLoop(name string, collections []string, file string) bool
	// ResetConnection resets the connection of Ansible's that the action would use.
	ResetConnection(ctx context.Context, plugin action.Plugin) error
	// ExpectModules hears of the tasks that may call such a module.
	ExpectModules(uses []action.ModuleUse)
	// PrepareModule turns the request for a module into one that runs the given file.
	PrepareModule(request *module.Request, file string, variable action.VariableReader) error
	// BuiltinModule returns the file of one of the installed Ansible's own modules, or "".
	BuiltinModule(name string) string
}
