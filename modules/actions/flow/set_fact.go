package flow

import (
	"context"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
)

func setFact() *action.Action {
	return &action.Action{Offline: true, Run: runSetFact, Spec: module.Spec{
		Name: "ansible.builtin.set_fact", Summary: "Sets each of its other arguments as a variable of the host.",
		CheckMode: true, FreeForm: true, OpenEnded: true,
		Traits: module.Traits{Preview: module.PreviewAction, Reach: module.ReachNothing, Stores: module.StoreVariables},
		Params: []module.Param{{Name: "cacheable", Type: module.Bool, Default: false, Doc: "Store them as facts too, in the fact cache."}},
	}}
}

func runSetFact(_ context.Context, call *action.Call) (*value.Dict, error) {
	call.Args.Delete("cacheable")
	if call.Args.Len() == 0 {
		return nil, module.Failf(nil, "No key/value pairs provided, at least one is required for this action to succeed")
	}
	readsBooleans := call.Settings.Dialect.SetFactReadsBooleans && !call.Settings.Jinja2Native
	facts := value.NewDict(call.Args.Len())
	for key, v := range call.Args.Named() {
		name, err := variableName(call, key)
		if err != nil {
			return nil, err
		}
		if text, ok := value.AsString(v); ok && readsBooleans && len(text) <= len("false") &&
			slices.Contains([]string{"true", "false", "yes", "no"}, strings.ToLower(text)) {
			v, _ = value.AsBool(text)
		}
		facts.Put(name, v)
	}
	return value.DictOf("ansible_facts", facts), nil
}

// variableName evaluates a key that names a variable.
func variableName(call *action.Call, key string) (string, error) {
	if call.WroteKey(key) {
		name, err := call.Templates().Resolve(value.Trusted(key, call.Pos))
		if err != nil {
			return "", &action.AbortError{Cause: err}
		}
		key = value.Str(name)
	}
	if !value.IsIdentifier(key) {
		return "", module.Failf(nil, "The variable name '%s' is not valid. Variables must start with a letter or underscore character, "+
			"and contain only letters, numbers and underscores.", key)
	}
	return key, nil
}
