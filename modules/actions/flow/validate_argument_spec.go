package flow

import (
	"context"
	"os"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
)

func validateArgumentSpec() *action.Action {
	return &action.Action{Offline: true, Run: runValidation, Spec: module.Spec{
		Name: "ansible.builtin.validate_argument_spec", Summary: "Checks variables against a specification of a role's arguments.",
		CheckMode: true, OpenEnded: true,
		Traits: module.Traits{Preview: module.PreviewAction, Reach: module.ReachNothing},
		Params: []module.Param{
			{Name: "argument_spec", Type: module.Dict, Required: true, Doc: "The arguments, declared as a module's are."},
			{Name: "provided_arguments", Type: module.Dict, Doc: "Values to check instead of the variables of those names."},
		},
	}}
}

func runValidation(_ context.Context, call *action.Call) (*value.Dict, error) {
	if !call.Args.Has("argument_spec") {
		return nil, &action.AbortError{Cause: module.Failf(nil, `"argument_spec" arg is required in args: %s`, value.Repr(call.Args))}
	}
	for _, name := range []string{"argument_spec", "provided_arguments"} {
		if v, given := call.Args.Get(name); given && call.Args.Dict(name) == nil {
			return nil, &action.AbortError{Cause: module.Failf(nil, "Incorrect type for %s, expected dict and got <class '%s'>", name, value.TypeName(v))}
		}
	}
	declared, arguments := call.Args.Dict("argument_spec"), &value.Dict{}
	for name := range declared.Named() {
		v, found, err := call.Templates().Variable(name)
		if err != nil {
			return nil, &action.AbortError{Cause: err}
		}
		if found {
			arguments.Put(name, v)
		}
	}
	result := value.DictOf("validate_args_context", call.Args.Dict("validate_args_context").Copy())
	problems := module.Problems(&module.Spec{Params: declaredParams(declared)}, arguments.Update(call.Args.Dict("provided_arguments")), call.Settings.Dialect, os.Getenv)
	if len(problems) == 0 {
		return result.Set("changed", false).Set("msg", "The arg spec validation passed"), nil
	}
	result.Set("failed", true).Set("msg", value.Unsafe("Validation of arguments failed:\n"+strings.Join(problems, "\n")))
	return result.Set("argument_spec_data", declared).Set("argument_errors", value.MarkUnsafe(value.ListOf(problems))), nil
}

func declaredParams(declared *value.Dict) (params []module.Param) {
	for name := range declared.Named() {
		d := declared.Dict(name)
		params = append(params, module.Param{
			Name: name, Type: module.Type(d.Text("type")), Elements: module.Type(d.Text("elements")),
			Aliases: value.Strings(d.Value("aliases")), Default: value.Plain(d.Value("default")), Choices: value.Listed(value.Plain(d.Value("choices"))),
			Required: d.True("required"), Secret: d.True("no_log"), Options: declaredParams(d.Dict("options")), Rules: declaredRules(d),
		})
	}
	return params
}

func declaredRules(d *value.Dict) module.Rules {
	groups := func(name string) (all [][]string) {
		for _, group := range value.Listed(d.Value(name)) {
			all = append(all, value.Strings(group))
		}
		return all
	}
	rules := module.Rules{
		MutuallyExclusive: groups("mutually_exclusive"), RequiredTogether: groups("required_together"),
		RequiredOneOf: groups("required_one_of"), RequiredBy: map[string][]string{},
	}
	for _, rule := range value.Listed(d.Value("required_if")) {
		if parts := value.Listed(value.Plain(rule)); len(parts) >= 3 {
			rules.RequiredIf = append(rules.RequiredIf, module.RequiredIf{
				Param: value.Str(parts[0]), Is: parts[1], Need: value.Strings(parts[2]), Any: len(parts) > 3 && value.Truthy(parts[3]),
			})
		}
	}
	for name, needed := range d.Dict("required_by").Named() {
		rules.RequiredBy[name] = value.Strings(needed)
	}
	return rules
}
