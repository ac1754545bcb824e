package connections

import (
	"context"

	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
	"goplay/modules/jobs"
)

func asyncStatus() *action.Action {
	return &action.Action{Spec: jobs.Modules()[0].Spec, Run: func(ctx context.Context, call *action.Call) (*value.Dict, error) {
		folder, found, err := call.TargetVariable("ansible_async_dir")
		if err != nil {
			return nil, err
		}
		if !found {
			folder = call.Settings.AsyncDir
		}
		return call.RunModule(ctx, "ansible.legacy.async_status", call.Args.Set("_async_dir", folder), nil)
	}}
}
