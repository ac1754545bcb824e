package connections

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"goplay/internal/base/clock"
	"goplay/internal/base/diag"
	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
)

func waitForConnection() *action.Action {
	spec := module.Spec{
		Name:    "ansible.builtin.wait_for_connection",
		Summary: "Wait until a host can be reached and can run modules.",
		Traits:  module.Traits{Preview: module.PreviewWait, Reach: module.ReachNothing},
		Params: []module.Param{
			{Name: "connect_timeout", Type: module.Float, Default: 5, Doc: "Accepted for compatibility. As in Ansible, the connection's own timeout bounds each try."},
			{Name: "delay", Type: module.Float, Default: 0, Doc: "Seconds to wait before the first try."},
			{Name: "sleep", Type: module.Float, Default: 1, Doc: "Seconds to wait between tries."},
			{Name: "timeout", Type: module.Float, Default: 600, Doc: "Seconds after which no further try begins."},
		},
	}
	return &action.Action{Spec: spec, Run: func(ctx context.Context, call *action.Call) (*value.Dict, error) {
		if param, hint := spec.Misspelt(call.Args); param != "" {
			return nil, diag.Errorf(call.Pos, "Invalid options for %s: %s", call.Name, param).WithHint(hint)
		}
		args, _, err := module.Bind(&spec, call.Name, call.Args, os.Getenv)
		if err != nil {
			return nil, err
		}
		if call.Check {
			return value.DictOf("skipped", true), nil
		}
		began := time.Now()
		err = awaitPing(ctx, call, args)
		return value.DictOf("elapsed", int(time.Since(began).Seconds())), err
	}}
}

func awaitPing(ctx context.Context, call *action.Call, args module.Args) error {
	seconds := func(name string) time.Duration { return time.Duration(int(args.Float(name))) * time.Second }
	connection, err := call.Connection()
	if err != nil {
		return err
	}
	if err := clock.Sleep(ctx, seconds("delay")); err != nil {
		return err
	}
	for deadline := time.Now().Add(seconds("timeout")); ; {
		// A connection from before a restart proves nothing about a new login.
		connection.Reset()
		failure := ping(ctx, call)
		if failure == nil || diag.KindOf(failure) == diag.NeedsAnsible {
			return failure
		}
		// Ansible's own slowness keeps `sleep: 0` from spinning.
		if err := clock.Sleep(ctx, max(seconds("sleep"), 100*time.Millisecond)); err != nil {
			return err
		}
		if time.Now().After(deadline) {
			return errors.New("timed out waiting for ping module test: " + failure.Error())
		}
	}
}

func ping(ctx context.Context, call *action.Call) error {
	result, err := call.RunModule(ctx, "ansible.legacy.ping", value.NewDict(0), nil)
	if err == nil && result.Text("ping") != "pong" {
		return fmt.Errorf("ping test failed: %s%s", result.Text("module_stderr"), result.Text("module_stdout"))
	}
	return err
}
