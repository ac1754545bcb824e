package flow

import (
	"context"

	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
)

func debug() *action.Action {
	a := &action.Action{Offline: true, Spec: module.Spec{
		Name: "ansible.builtin.debug", Summary: "Prints a message or a variable.", CheckMode: true,
		Traits: module.Traits{Preview: module.PreviewAction, Reach: module.ReachNothing, Stores: module.StoreNothing},
		Params: []module.Param{
			{Name: "msg", Type: module.Raw, Default: "Hello world!", Doc: "What to print."},
			{Name: "var", Type: module.Raw, Doc: "A variable or an expression to print, without braces."},
			{Name: "verbosity", Type: module.Int, Default: 0, Doc: "How many -v it takes to print."},
		},
		Rules: module.Rules{MutuallyExclusive: [][]string{{"msg", "var"}}},
	}}
	a.Run = func(_ context.Context, call *action.Call) (*value.Dict, error) {
		args, err := bind(&a.Spec, call)
		if err != nil {
			return nil, err
		}
		if args.Int("verbosity") > call.Settings.Verbosity {
			return value.DictOf("skipped_reason", "Verbosity threshold not met.", "skipped", true), nil
		}
		call.AlwaysShow = true
		if expression := call.Args.Value("var"); value.Truthy(expression) {
			return showVariable(call, expression)
		}
		if message, given := call.Args.Get("msg"); given {
			return value.DictOf("msg", message), nil
		}
		return value.DictOf("msg", args.Raw("msg")), nil
	}
	return a
}

func showVariable(call *action.Call, expression value.Value) (*value.Dict, error) {
	name, isText := value.AsString(expression)
	if kind := value.TypeName(expression); kind == "list" || kind == "dict" {
		return value.DictOf("<class '"+kind+"'>", "VARIABLE IS NOT DEFINED!"), nil
	}
	if !isText {
		return value.DictOf(value.Str(expression), "VARIABLE IS NOT DEFINED!"), nil
	}
	evaluate := call.Templates().Expression
	if value.Survey(expression)&(value.HoldsUnsafe|value.HoldsInertTemplate) == 0 && !value.LooksLikeTemplate(name) {
		// The value is what a template gives, so `result.rc` is text where templates give text.
		evaluate, expression = call.Templates().Resolve, value.Trusted("{{ "+name+" }}", value.PosOf(expression))
	}
	v, err := evaluate(expression)
	if call.IsUndefined(err) && call.Settings.Dialect.ErrorsAreChained {
		v = "<< error 1 - " + err.Error() + " >>"
	} else if call.IsUndefined(err) {
		if v = "VARIABLE IS NOT DEFINED!"; call.Settings.Verbosity > 0 {
			v = "VARIABLE IS NOT DEFINED!: " + err.Error()
		}
	} else if err != nil && value.IsUnsafe(expression) && call.Settings.Dialect.DebugShowsUnsafeVar {
		v = value.Unsafe("{{" + name + "}}") // shown, and never run
	} else if err != nil {
		return nil, &action.AbortError{Cause: err}
	}
	return value.DictOf(name, v), nil
}
