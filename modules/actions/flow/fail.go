package flow

import (
	"context"

	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
)

func fail() *action.Action {
	const fallback = "Failed as requested from task"
	a := &action.Action{Offline: true, StopsHosts: true, Spec: module.Spec{
		Name: "ansible.builtin.fail", Summary: "Fails the host.", CheckMode: true,
		Traits: module.Traits{Preview: module.PreviewAction, Reach: module.ReachNothing},
		Params: []module.Param{{Name: "msg", Default: fallback, Doc: "The reason to show."}},
	}}
	a.Run = func(_ context.Context, call *action.Call) (*value.Dict, error) {
		if err := allowOnly(&a.Spec, call); err != nil {
			return nil, err
		}
		message, given := call.Args.Get("msg")
		if !given {
			message = fallback
		}
		return value.DictOf("failed", true, "msg", message), nil
	}
	return a
}
