// Package flow holds the actions that steer a play and never reach a host.
package flow

import (
	"os"

	"goplay/internal/base/diag"
	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
)

// Actions lists the family.
func Actions() []*action.Action {
	return []*action.Action{
		addHost(), assert(), debug(), fail(), groupBy(), includeVars(), pause(), setFact(), setStats(), validateArgumentSpec(),
	}
}

// bind checks and converts a call's arguments.
func bind(spec *module.Spec, call *action.Call) (module.Args, error) {
	args, _, err := module.Bind(spec, call.Name, call.Args, os.Getenv)
	if param, hint := spec.Misspelt(call.Args); err != nil && param != "" {
		return args, diag.Errorf(call.Pos, "%w", err).WithHint(hint)
	}
	return args, err
}

// allowOnly refuses arguments that the action doesn't have, and converts nothing.
func allowOnly(spec *module.Spec, call *action.Call) error {
	if param, hint := spec.Misspelt(call.Args); param != "" {
		return diag.Errorf(call.Pos, "Invalid options for %s: %s", call.Name, param).WithHint(hint)
	}
	return nil
}

// firstOf returns the value of the first of names that is given.
func firstOf(args *value.Dict, names ...string) value.Value {
	for _, name := range names {
		if v := args.Value(name); v != nil {
			return v
		}
	}
	return nil
}

// flag reads a boolean argument leniently: what isn't true is false.
func flag(args *value.Dict, name string, fallback bool) bool {
	if !args.Has(name) {
		return fallback
	}
	b, _ := value.AsBool(args.Value(name))
	return b
}
