package action

import "goplay/internal/base/value"

// Plugin is one run of an action plugin that is not goplay's own.
type Plugin struct {
	*Call
	File      string
	Variables Variables
	// Keywords are further fields of Ansible's task object.
	Keywords *value.Dict
	// Module runs a module for the plugin, in the background if async is set, and in check mode if check is.
	Module func(name string, args *value.Dict, async, check bool) (*value.Dict, error)
}

// Variables is a set of variables that a plugin reads one at a time.
type Variables interface {
	Keys() []string
	Item(name string) (v value.Value, found bool, err error)
}

// VariableReader evaluates a variable of the host that a task runs on.
type VariableReader func(name string) (v value.Value, found bool, err error)
