package connections

import (
	"context"
	"errors"

	"goplay/internal/base/event"
	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
)

func raw() *action.Action {
	return &action.Action{
		Spec: module.Spec{
			Name:     "ansible.builtin.raw",
			Summary:  "Run a command line in the host's login shell, with nothing installed or uploaded.",
			FreeForm: true, CommandLine: true, OpenEnded: true,
			Traits: module.Traits{Preview: module.PreviewCommand},
			Params: []module.Param{
				{Name: "_raw_params", Hidden: true, Doc: "The command line."},
				{Name: "executable", Doc: "The shell to run it in, instead of the login shell."},
			},
		},
		Run: runRaw,
	}
}

func runRaw(ctx context.Context, call *action.Call) (*value.Dict, error) {
	if request, err := call.NewRequest("ansible.legacy.raw", nil); err == nil && len(request.Env) > 0 {
		call.Emit(&event.Warning{Text: "raw module does not support the environment keyword"})
	}
	if call.Check {
		return value.DictOf("skipped", true), nil
	}
	if !call.Args.Has("_raw_params") {
		return nil, errors.New("raw needs a command line to run")
	}
	connection, err := call.Connection()
	if err != nil {
		return nil, err
	}
	code, stdout, stderr, err := connection.Raw(ctx, value.Str(call.Args.Value("_raw_params")), call.Args.Text("executable"))
	if err != nil {
		return nil, err
	}
	result := value.DictOf("rc", code, "stdout", stdout, "stdout_lines", value.SplitLines(stdout, false),
		"stderr", stderr, "stderr_lines", value.SplitLines(stderr, false), "changed", true)
	if code != 0 {
		result.Set("failed", true).Set("msg", "non-zero return code")
	}
	return result, nil
}
