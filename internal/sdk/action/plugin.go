package action

import "goplay/internal/base/value"

// Plugin is one run of an action through Ansible's own classes.
type Plugin struct {
	*Call
	// File is the action plugin's, if it is a project's or a collection's.
	File string
	// Definition is the engine's task.
	Definition any
	// Fields are the evaluated ones of Ansible's task object that choose the connection and the action. LaterFields
	// are further evaluated ones, which its executor must not act on.
	Fields, LaterFields *value.Dict
	Variables           TaskVariables
	// DelegateVariables is nil without a delegate.
	DelegateVariables Variables
	// Route is nil where only Ansible's own connection reaches the host. Polled then hears of a job that it polls.
	Route  *Route
	Polled func(status *value.Dict)
}

// Route is goplay's own way to the host, as an action plugin uses it.
type Route struct {
	// Login leads there as the user who logs in, and Elevated as the become user if there is one.
	Login, Elevated Connection
	// Module runs a module for the plugin, in the background if async is set, and in check mode if check is.
	Module func(name string, args *value.Dict, async, check bool) (*value.Dict, error)
}

// Variables is a set of variables that a plugin reads one at a time.
type Variables interface {
	Keys() []string
	Item(name string) (v value.Value, found bool, err error)
}

// TaskVariables are those that a plugin is called with.
type TaskVariables interface {
	Variables
	// Session is nil outside a task, as for a task's name.
	Session() *Session
}

// Part is a playbook, a play, a role, a block or a task, or something in one, that a plugin gets only if it asks.
type Part interface {
	// Key is the same for the same part.
	Key() string
	Describe() *value.Dict
}

// VariableReader evaluates a variable of the host that a task runs on.
type VariableReader func(name string) (v value.Value, found bool, err error)

// ModuleUse is a task that calls a module which is not goplay's own.
type ModuleUse struct {
	File, TaskFile string
	Conditional    bool
}
