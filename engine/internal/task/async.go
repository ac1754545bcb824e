package task

import (
	"context"
	"fmt"
	"time"

	"goplay/internal/base/clock"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
)

func (v *invoker) asyncDir() (string, error) {
	e := v.e
	dir, found, err := e.Target.Variable("ansible_async_dir")
	if found || err != nil {
		return value.Str(dir), err
	}
	return e.Settings.AsyncDir, nil
}

// poll waits for a job that has started. It looks more often than `poll` says, but reports only that often.
func (v *invoker) poll(ctx context.Context, started *value.Dict) (*value.Dict, error) {
	e := v.e
	interval := e.NumberOption(e.Task.Options, "poll", float64(e.Settings.PollInterval))
	if interval <= 0 || e.Err != nil {
		e.pace.noteDaemon(e.Task)
		return started, e.Err
	}
	id, began := started.Text("ansible_job_id"), time.Now()
	report := func(state event.AsyncState, data *value.Dict) {
		visible := (&Result{Data: data, NoLog: e.Call.NoLog}).visible()
		e.Emit(&event.AsyncPoll{Task: e.Event, Host: e.Host.Name, JobID: id, State: state, Data: visible})
	}
	for pause, nextReport := 0.02, interval; ; pause = min(2*pause, 1) {
		if err := clock.Sleep(ctx, seconds(pause)); err != nil {
			return nil, err
		}
		data, err := v.asyncStatus(ctx, id, "status")
		elapsed := time.Since(began).Seconds()
		late := elapsed >= float64(e.Call.Async)
		switch {
		case err != nil && (late || ctx.Err() != nil):
			return nil, err
		case err != nil: // the job may have restarted the network, so try again until its time is up
		case data.True("finished") || data.True("failed"):
			state := event.AsyncOK
			if data.True("failed") {
				state = event.AsyncFailed
			}
			report(state, data)
			_, _ = v.asyncStatus(ctx, id, "cleanup") // a leftover status file harms nothing
			return data, nil
		case late:
			report(event.AsyncFailed, data)
			message := fmt.Sprintf("async task did not complete within the requested time - %ds", e.Call.Async)
			return value.DictOf("failed", true, "msg", message, "async_result", data), nil
		case elapsed >= nextReport:
			report(event.AsyncRunning, data)
			nextReport += interval
		}
	}
}

func (v *invoker) asyncStatus(ctx context.Context, id, mode string) (*value.Dict, error) {
	e := v.e
	request, err := v.NewRequest("ansible.legacy.async_status", nil)
	if err != nil {
		return nil, err
	}
	request.Args, request.Async = value.DictOf("jid", id, "mode", mode, "_async_dir", request.AsyncDir), 0
	data, err := e.Target.connection.Call(ctx, request)
	if err != nil {
		return nil, err
	}
	return v.fromHost(data), nil
}
