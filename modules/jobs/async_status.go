package jobs

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"

	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
)

func asyncStatusModule() *module.Module {
	return &module.Module{
		Spec: module.Spec{
			Name:      "ansible.builtin.async_status",
			Summary:   "Report on a task that was started with `async` and `poll: 0`.",
			CheckMode: true,
			Traits:    module.Traits{Reach: module.ReachNothing},
			Params: []module.Param{
				{Name: "jid", Required: true, Doc: "The `ansible_job_id` that the task returned."},
				{Name: "mode", Default: "status", Choices: []any{"cleanup", "status"}, Doc: "`cleanup` removes the job's file instead of reading it."},
				{Name: "_async_dir", Type: module.Path, Required: true, Hidden: true, Doc: "The folder of job files, which the controller fills in."},
			},
		},
		Run: runAsyncStatus,
	}
}

func runAsyncStatus(_ context.Context, call *module.Call) (*value.Dict, error) {
	id, flag := call.Args.String("jid"), call.Dialect.JobFlag
	path := filepath.Join(call.Args.String("_async_dir"), id)
	result := value.DictOf("ansible_job_id", id)
	if !call.Dialect.TerseJobStatus {
		result = value.DictOf("started", flag(false), "finished", flag(false), "stdout", "", "stderr", "",
			"stdout_lines", value.NewList(), "stderr_lines", value.NewList(), "ansible_job_id", id)
	}
	text, err := call.Host.ReadFile(path)
	if err == nil && call.Args.String("mode") == "cleanup" {
		if !call.Check {
			err = call.Host.Remove(path)
		}
		return result.Set("erased", path), err
	}
	if !call.Dialect.TerseJobStatus {
		result.Set("results_file", path)
	}
	result.Set("started", flag(true)).Set("finished", flag(true))
	if errors.Is(err, fs.ErrNotExist) {
		return result, errors.New("could not find job")
	} else if err != nil {
		return result, err
	}
	if len(text) == 0 { // as a job that Ansible started may leave it for a moment
		return result.Set("finished", flag(false)), nil
	}
	parsed, _ := value.ParseJSON(text) // what is not JSON is no dict either
	state, ok := parsed.(*value.Dict)
	if !ok {
		return result, module.Failf(nil, "Could not parse job output: %s", text)
	}
	if state.Has("started") && !state.Has("finished") {
		result.Set("finished", flag(false))
	}
	for _, stream := range []string{"stdout", "stderr"} {
		if state.Has(stream) && !state.Has(stream+"_lines") {
			result.Delete(stream + "_lines") // so that the controller splits the job's own
		}
	}
	return result.Update(state), nil
}
