package commands

import (
	"context"
	"errors"

	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
)

func pingModule() *module.Module {
	return &module.Module{
		Spec: module.Spec{
			Name:      "ansible.builtin.ping",
			Summary:   "Check that a host can be reached and can run modules.",
			CheckMode: true,
			Traits:    module.Traits{Preview: module.PreviewRead, Reach: module.ReachNothing},
			Params: []module.Param{
				{Name: "data", Default: "pong", Doc: "Text to return as `ping`. The word `crash` makes the task fail."},
			},
		},
		Run: func(_ context.Context, call *module.Call) (*value.Dict, error) {
			if call.Args.String("data") == "crash" {
				return value.DictOf("rc", 1, "module_stdout", "", "module_stderr", "Exception: boom\n", "exception", "Exception: boom\n"),
					errors.New("MODULE FAILURE\nSee stdout/stderr for the exact error")
			}
			return value.DictOf("ping", call.Args.Raw("data")), nil
		},
	}
}
