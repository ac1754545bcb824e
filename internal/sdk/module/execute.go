package module

import (
	"cmp"
	"context"
	"fmt"
	"runtime/debug"
	"strings"

	"goplay/internal/base/dialect"
	"goplay/internal/base/names"
	"goplay/internal/base/value"
	"goplay/internal/py/pypath"
	"goplay/internal/sdk/host"
)

// Execute serves one request: it binds the arguments, runs the module, and completes the result with what every
// module returns. A module that fails or panics gives a result with `failed`.
func Execute(ctx context.Context, m *Module, request *Request, h host.Host) *value.Dict {
	d, err := dialect.Parse(request.AnsibleVersion)
	if err != nil {
		return value.DictOf("failed", true, "msg", err.Error())
	}
	name := cmp.Or(m.ReportedAs, request.Module, m.ShortName())
	if d.ShortModuleNames {
		name = names.Plugin(name).Short()
	}
	b := binder{name: name, dialect: d, getenv: h.Getenv, expand: func(path string) string { return pypath.Expand(h, path) }}
	args, err := b.bind(&m.Spec, request.Args)
	call := &Call{
		Host: h, Args: args, Written: request.Args, Check: request.Check, Diff: request.Diff, Verbosity: request.Verbosity, Dialect: d,
		Python: request.Python, PythonCandidates: request.PythonCandidates, SSHStandIn: request.SSHStandIn,
		Payload: request.Payload, Warnings: b.warnings, secrets: b.secrets,
	}
	// Output comes in pieces, so a secret in it could not be masked.
	if !request.NoLog && len(b.secrets) == 0 {
		call.Output = request.Output
	}

	var result *value.Dict
	switch {
	case err != nil:
	case request.Check && !m.CheckMode:
		result = value.DictOf("skipped", true, "msg", "remote module ("+name+") does not support check mode")
	default:
		if logger, ok := h.(host.Logger); ok && !request.NoLog && !request.NoSyslog {
			logger.Log(request.SyslogFacility, "ansible-"+name, func() string {
				return strings.TrimLeft(request.SyslogPrefix+" "+describeCall(m.Params, args, newMasker(b.secrets)), " ")
			})
		}
		result, err = runGuarded(ctx, m, call)
	}
	return complete(result, err, call)
}

func runGuarded(ctx context.Context, m *Module, call *Call) (result *value.Dict, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			result = value.DictOf("exception", string(debug.Stack()))
			err = fmt.Errorf("MODULE FAILURE: this is a bug in goplay's %s module: %v", m.ShortName(), cause)
		}
	}()
	return m.Run(ctx, call)
}

func complete(result *value.Dict, err error, call *Call) *value.Dict {
	if result == nil {
		result = value.NewDict(4)
	}
	if err != nil {
		result.Update(detailsOf(err)).Set("failed", true).Set("msg", err.Error())
		putErrorKind(result, err)
		hideURLPasswords(result, call.Args.Values)
	}
	if !result.Has("invocation") {
		result.Set("invocation", value.DictOf("module_args", call.Args.Values))
	}
	if len(call.Warnings) > 0 {
		result.Set("warnings", append(call.Warnings, value.Strings(result.Value("warnings"))...))
	}
	return newMasker(call.secrets).dict(result)
}
