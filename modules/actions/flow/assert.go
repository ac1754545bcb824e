package flow

import (
	"context"
	"fmt"
	"slices"

	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
)

func assert() *action.Action {
	a := &action.Action{Offline: true, Verbatim: []string{"that"}, ConditionParam: "that", StopsHosts: true, Spec: module.Spec{
		Name: "ansible.builtin.assert", Summary: "Fails unless every condition holds.", CheckMode: true,
		Traits: module.Traits{Preview: module.PreviewAction, Reach: module.ReachNothing},
		Params: []module.Param{
			{Name: "that", Type: module.List, Required: true, Doc: "Conditions, as for `when`."},
			{Name: "fail_msg", Aliases: []string{"msg"}, Doc: "The message if one is false."},
			{Name: "success_msg", Doc: "The message if all hold."},
			{Name: "quiet", Type: module.Bool, Default: false, Doc: "Print no more than other tasks do."},
		},
	}}
	a.Run = func(_ context.Context, call *action.Call) (*value.Dict, error) {
		if err := allowOnly(&a.Spec, call); err != nil {
			return nil, err
		}
		result, err := checkAssertions(call)
		if err != nil {
			call.AlwaysShow = false
			return nil, &action.AbortError{Cause: err}
		}
		return result, nil
	}
	return a
}

func checkAssertions(call *action.Call) (*value.Dict, error) {
	that, given := call.Args.Get("that")
	if !given {
		return nil, module.Failf(nil, `conditional required in "that" string`)
	}
	failure, err := assertMessage(call.Args, "Assertion failed", "fail_msg", "msg")
	if err != nil {
		return nil, err
	}
	success, err := assertMessage(call.Args, "All assertions passed", "success_msg")
	if err != nil {
		return nil, err
	}
	if _, isText := that.(*value.Literal); isText && value.Inspect(that) != 0 {
		if resolved, err := call.Templates().Resolve(that); err == nil && value.TypeName(resolved) == "list" {
			that = resolved
		}
	}
	call.AlwaysShow = !flag(call.Args, "quiet", false)
	for _, condition := range value.Listed(that) {
		holds, err := call.Condition(condition)
		if err != nil {
			return nil, err
		}
		if !holds {
			return value.DictOf("failed", true, "evaluated_to", false, "assertion", value.Plain(condition), "msg", failure), nil
		}
	}
	return value.DictOf("changed", false, "msg", success), nil
}

func assertMessage(args *value.Dict, fallback string, names ...string) (value.Value, error) {
	message := firstOf(args, names...)
	if message == nil {
		return fallback, nil
	}
	if slices.ContainsFunc(value.Listed(message), func(line value.Value) bool { return value.TypeName(line) != "str" }) {
		return nil, fmt.Errorf("incorrect type for %s, expected a string or a list of strings and got %s", names[0], value.TypeName(message))
	}
	return message, nil
}
