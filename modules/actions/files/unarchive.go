package files

import (
	"context"
	"errors"
	"io"

	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
)

func runUnarchive(ctx context.Context, call *action.Call) (*value.Dict, error) {
	args := call.Args
	if err := checkPlacement(args); err != nil {
		return nil, err
	}
	if args.Has("copy") && args.Has("remote_src") {
		return nil, errors.New("parameters are mutually exclusive: ('copy', 'remote_src')")
	}
	if args.Value("src") == nil || args.Value("dest") == nil {
		return nil, errors.New("src (or content) and dest are required")
	}
	for _, name := range []string{"creates", "dest"} {
		if err := requireText(args, name); err != nil && args.True(name) {
			return nil, err
		}
		if err := checkHomePath(call, text(args, name)); err != nil {
			return nil, err
		}
	}
	var payload *module.Payload
	if !flag(args, "remote_src", !flag(args, "copy", true)) {
		payload = lazyPayload(call)
	}
	return call.RunModule(ctx, "ansible.legacy.unarchive", args, payload)
}

// lazyPayload is the task's `src`. A missing one is an error only if the host reads it, which `creates` may prevent.
func lazyPayload(call *action.Call) *module.Payload {
	from, err := findSource(call, text(call.Args, "src"))
	if err != nil {
		return &module.Payload{Size: -1, Open: func() (io.ReadCloser, error) { return nil, err }}
	}
	return from.payload()
}
