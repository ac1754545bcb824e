package kube

import (
	"context"
	"net/http"
	"time"

	"goplay/internal/base/clock"
	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
	"goplay/modules/actions/kube/internal/cluster"
	"goplay/modules/actions/kube/internal/object"
)

func waitParams() []module.Param {
	return []module.Param{
		{Name: "wait", Type: module.Bool, Default: false, Doc: "Wait until the object is ready, or gone."},
		{Name: "wait_sleep", Type: module.Int, Default: 5, Doc: "The most seconds between two looks."},
		{Name: "wait_timeout", Type: module.Int, Default: 120, Doc: "The seconds after which waiting fails."},
		{Name: "wait_condition", Type: module.Dict, Doc: "A condition in the object's status that stands for ready.", Options: []module.Param{
			{Name: "type", Doc: "The condition's type. Without it the condition is ignored."},
			{Name: "status", Default: "True", Choices: []any{"True", "False", "Unknown"}, Doc: "The status that it must have."},
			{Name: "reason", Doc: "The reason that it must give."},
		}},
	}
}

// patience is how long to wait, and the longest pause between two looks, in seconds.
type patience struct{ timeout, sleep int }

func (t *task) patience() patience {
	return patience{t.Args.Int("wait_timeout"), t.Args.Int("wait_sleep")}
}

// poll looks often at first, so that a short wait doesn't cost a whole pause. It returns the seconds that it took.
func (p patience) poll(ctx context.Context, look func() (bool, error)) (done bool, seconds int, err error) {
	start := time.Now()
	for pause := 50 * time.Millisecond; ; pause = min(2*pause, time.Duration(max(p.sleep, 1))*time.Second) {
		done, err = look()
		left := time.Duration(p.timeout)*time.Second - time.Since(start)
		if done || left <= 0 || err != nil && !passing(err) {
			return done, int(time.Since(start).Seconds()), err
		}
		if err := clock.Sleep(ctx, min(pause, left)); err != nil {
			return false, 0, err
		}
	}
}

// passing reports whether an error may be a server's restart, which is often the very thing being waited for.
func passing(err error) bool {
	code := cluster.Code(err)
	return code == 0 || code >= http.StatusInternalServerError
}

// await waits until an object, which is nil while it doesn't exist, is as wanted.
func (t *task) await(ctx context.Context, at place, p patience, wanted func(*value.Dict) bool) (last *value.Dict, done bool, seconds int, err error) {
	done, seconds, err = p.poll(ctx, func() (_ bool, err error) {
		last, err = t.client.Get(ctx, at.Resource, at.namespace, at.name)
		return err == nil && wanted(last), err
	})
	return last, done, seconds, failed("wait for object", at, err)
}

func (t *task) ready(o *value.Dict) bool {
	if condition := t.Args.Dict("wait_condition"); condition.True("type") {
		return object.HasCondition(o, condition)
	}
	return object.Ready(o)
}
