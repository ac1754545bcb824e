package system

import (
	"context"
	"errors"
	"path"
	"strconv"
	"strings"
	"time"

	"goplay/internal/base/clock"
	"goplay/internal/base/value"
	"goplay/internal/py/shlex"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
)

func rebootSpec() module.Spec {
	return module.Spec{
		Name: "ansible.builtin.reboot", Summary: "Reboot the host and wait until it is back", CheckMode: true,
		Params: []module.Param{
			{Name: "msg", Default: "Reboot initiated by Ansible", Doc: "What users who are logged in are told."},
			{Name: "pre_reboot_delay", Type: module.Int, Default: 0, Doc: "Seconds before the reboot, rounded down to minutes."},
			{Name: "post_reboot_delay", Type: module.Int, Default: 0, Doc: "Seconds to wait before looking for the host."},
			{Name: "reboot_timeout", Type: module.Int, Default: 600, Doc: "Seconds to wait for the new boot, and again for `test_command`."},
			{Name: "connect_timeout", Type: module.Int, Doc: "Seconds that each attempt to reach the host may take."},
			{Name: "test_command", Default: "whoami", Doc: "A command that succeeds once the host is ready."},
			{Name: "boot_time_command", Default: "cat /proc/sys/kernel/random/boot_id", Doc: "A command whose output differs with each boot."},
			{Name: "reboot_command", Doc: "The command that reboots, with its arguments. By default, shutdown."},
			{Name: "search_paths", Type: module.List, Elements: module.Str, Doc: "The only folders where that command is looked for.",
				Default: []string{"/sbin", "/bin", "/usr/sbin", "/usr/bin", "/usr/local/sbin"}},
		},
	}
}

func rebootAction() *action.Action { return &action.Action{Spec: rebootSpec(), Run: runReboot} }

type reboot struct {
	call       *action.Call
	args       module.Args
	connection action.Connection
}

func runReboot(ctx context.Context, call *action.Call) (*value.Dict, error) {
	args, _, err := module.Bind(new(rebootSpec()), call.Name, call.Args, func(string) string { return "" })
	if err != nil {
		return nil, err
	}
	connection, err := call.Connection()
	if err != nil {
		return nil, err
	}
	outcome := func(rebooted bool, elapsed time.Duration) *value.Dict {
		return value.DictOf("changed", rebooted, "elapsed", int(elapsed.Seconds()), "rebooted", rebooted)
	}
	if connection.Endpoint().Kind == "local" {
		return outcome(false, 0), module.Failf(nil, "Running %s with local connection would reboot the control node.", call.Name)
	} else if call.Check {
		return outcome(true, 0), nil
	}
	r := reboot{call, args, connection}
	oldBoot, err := r.bootID(ctx)
	if err != nil {
		return nil, err
	}
	command, err := r.command(ctx)
	if err != nil {
		return nil, err
	}
	start := time.Now()
	code, stdout, stderr, err := connection.Raw(ctx, command, "")
	// A quick reboot takes the connection down before the command can answer.
	if _, lost := errors.AsType[*action.UnreachableError](err); !lost && (err != nil || code != 0) {
		if err == nil {
			err = module.Failf(nil, "Reboot command failed. Error was: '%s, %s'", strings.TrimSpace(stdout), strings.TrimSpace(stderr))
		}
		return outcome(false, time.Since(start)), err
	}
	err = r.await(ctx, oldBoot)
	return outcome(true, time.Since(start)).Set("changed", err == nil), err
}

func (r reboot) bootID(ctx context.Context) (string, error) {
	code, stdout, stderr, err := r.connection.Raw(ctx, r.args.String("boot_time_command"), "")
	if err == nil && code != 0 {
		err = module.Failf(value.DictOf("reboot", false), "%s: failed to get host boot time info, rc: %d, stdout: %s, stderr: %s",
			r.call.Name, code, stdout, stderr)
	}
	return strings.TrimSpace(stdout), err
}

func (r reboot) command(ctx context.Context) (string, error) {
	program, arguments, _ := strings.Cut(r.args.String("reboot_command"), " ")
	if program == "" {
		distribution, err := targetFact(ctx, r.call, "distribution")
		if err != nil {
			return "", err
		}
		minutes := strconv.Itoa(max(0, r.args.Int("pre_reboot_delay")) / 60)
		switch message := shlex.Quote(r.args.String("msg")); distribution {
		case "Alpine":
			program = "reboot"
		case "Void":
			program, arguments = "shutdown", "-r +"+minutes+" "+message
		default:
			program, arguments = "shutdown", "-r "+minutes+" "+message
		}
	}
	if path.IsAbs(program) {
		return program + " " + arguments, nil
	}
	for _, dir := range r.args.Strings("search_paths") {
		candidate := shlex.Quote(path.Join(dir, program))
		if code, _, _, err := r.connection.Raw(ctx, "test -e "+candidate, ""); err != nil || code == 0 {
			return candidate + " " + arguments, err
		}
	}
	return "", module.Failf(nil, "Unable to find command \"%s\" in search paths: %s", program, value.Repr(r.args.Raw("search_paths")))
}

func (r reboot) await(ctx context.Context, oldBoot string) error {
	_ = clock.Sleep(ctx, time.Duration(r.args.Int("post_reboot_delay"))*time.Second) // the next step notices an interruption
	err := r.retry(ctx, "last boot time check", func(ctx context.Context) bool {
		if seconds := r.args.Int("connect_timeout"); seconds > 0 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, time.Duration(seconds)*time.Second)
			defer cancel()
		}
		boot, err := r.bootID(ctx)
		return err == nil && boot != "" && boot != oldBoot
	})
	if err != nil {
		return err
	}
	return r.retry(ctx, "post-reboot test command", func(ctx context.Context) bool {
		code, _, _, err := r.connection.Raw(ctx, r.args.String("test_command"), "")
		return err == nil && code == 0
	})
}

// retry dials afresh each time, since a connection from before the reboot may hang without ever closing.
func (r reboot) retry(ctx context.Context, what string, succeeds func(context.Context) bool) error {
	seconds := r.args.Int("reboot_timeout")
	ctx, cancel := context.WithTimeoutCause(ctx, time.Duration(seconds)*time.Second,
		module.Failf(nil, "Timed out waiting for %s (timeout=%d)", what, seconds))
	defer cancel()
	const longestWait = 4 * time.Second
	for wait := time.Second / 4; ctx.Err() == nil; wait = min(2*wait, longestWait) {
		if r.connection.Reset(); succeeds(ctx) {
			return nil
		}
		_ = clock.Sleep(ctx, wait) // the next step notices an interruption
	}
	return context.Cause(ctx)
}
