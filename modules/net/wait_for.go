package net

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"strconv"
	"time"

	"goplay/internal/base/clock"
	"goplay/internal/base/value"
	"goplay/internal/py/oserror"
	"goplay/internal/py/pyregex"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/fileattr"
	"goplay/modules/internal/hostfs"
)

func waitForModule() *module.Module {
	active := value.NewList("ESTABLISHED", "FIN_WAIT1", "FIN_WAIT2", "SYN_RECV", "SYN_SENT", "TIME_WAIT")
	return &module.Module{Run: fileattr.Reporting(runWaitFor), Spec: module.Spec{
		Name: "ansible.builtin.wait_for", Summary: "Wait for a port, a file, some text in either, or just some time.",
		Traits: module.Traits{Preview: module.PreviewWait, Reach: module.ReachNothing},
		Params: []module.Param{
			{Name: "host", Default: "127.0.0.1", Doc: "The machine whose port to try."},
			{Name: "port", Type: module.Int, Doc: "The TCP port."},
			{Name: "path", Type: module.Path, Doc: "A file, instead of a port."},
			{Name: "search_regex", Doc: "Text that the file must hold or the port must send."},
			{Name: "state", Default: "started", Choices: []any{"absent", "drained", "present", "started", "stopped"},
				Doc: "What to wait for. `drained` means that the port has no active connection."},
			{Name: "timeout", Type: module.Int, Default: 300, Doc: "How many seconds to wait in all."},
			{Name: "connect_timeout", Type: module.Int, Default: 5, Doc: "How many seconds one attempt to connect may take."},
			{Name: "delay", Type: module.Int, Default: 0, Doc: "Seconds before the first attempt."},
			{Name: "sleep", Type: module.Int, Default: 1, Doc: "Seconds between attempts."},
			{Name: "active_connection_states", Type: module.List, Elements: module.Str, Default: active, Doc: "The TCP states that `drained` counts."},
			{Name: "exclude_hosts", Type: module.List, Elements: module.Str, Doc: "Peers that `drained` doesn't count."},
			{Name: "msg", Doc: "The message for a timeout."},
		},
	}}
}

type waiter struct {
	*module.Call
	path, address string
	pattern       *pyregex.Regexp
	match         *pyregex.Match
	deadline      time.Time
}

func runWaitFor(ctx context.Context, call *module.Call) (*value.Dict, error) {
	args, start := call.Args, time.Now()
	seconds := func(name string) time.Duration { return time.Duration(args.Int(name)) * time.Second }
	w := &waiter{Call: call, path: args.String("path"), deadline: start.Add(seconds("timeout"))}
	if args.Int("port") != 0 {
		w.address = net.JoinHostPort(args.String("host"), strconv.Itoa(args.Int("port")))
	}
	if err := w.checkArgs(); err != nil {
		return value.DictOf("elapsed", 0), err
	}
	if err := clock.Sleep(ctx, seconds("delay")); err != nil {
		return nil, err
	}
	done, complaint := w.condition()
	if done == nil {
		done = func(ctx context.Context) (bool, error) { return true, clock.Sleep(ctx, seconds("timeout")) }
		w.deadline = time.Now().Add(time.Hour)
	}
	for {
		if !time.Now().Before(w.deadline) {
			if args.String("msg") != "" {
				complaint = args.String("msg")
			}
			return value.DictOf("elapsed", int(time.Since(start).Seconds())), errors.New(complaint)
		}
		ok, err := done(ctx)
		if ok && err == nil {
			return w.result(int(time.Since(start).Seconds())), nil
		} else if err == nil {
			err = clock.Sleep(ctx, max(seconds("sleep"), 10*time.Millisecond))
		}
		if err != nil {
			return value.DictOf("elapsed", int(time.Since(start).Seconds())), err
		}
	}
}

func (w *waiter) checkArgs() (err error) {
	state := w.Args.String("state")
	switch {
	case w.address != "" && w.path != "":
		return errors.New("port and path parameter can not both be passed to wait_for")
	case w.path != "" && (state == "stopped" || state == "drained"):
		return fmt.Errorf("state=%s should only be used for checking a port in the wait_for module", state)
	case w.Args.Given("exclude_hosts") && state != "drained":
		return errors.New("exclude_hosts should only be with state=drained")
	}
	for _, name := range w.Args.Strings("active_connection_states") {
		if tcpState(name) == 0 {
			return fmt.Errorf("unknown active_connection_state (%s) defined", name)
		}
	}
	if w.Args.Given("search_regex") {
		if w.pattern, err = pyregex.Compile(w.Args.String("search_regex"), pyregex.Multiline|pyregex.ASCII); err != nil {
			return fmt.Errorf("Invalid regular expression: %w", err)
		}
	}
	return nil
}

// condition gives the test to repeat, or nil if only time is to pass, and the message for a timeout.
func (w *waiter) condition() (done func(context.Context) (bool, error), complaint string) {
	const prefix = "Timeout when waiting for "
	state, port := w.Args.String("state"), fmt.Sprintf("%s:%d", w.Args.String("host"), w.Args.Int("port"))
	gone := state == "absent" || state == "stopped"
	search := "search string " + w.Args.String("search_regex") + " in "
	switch {
	case state == "drained":
		return w.drained, prefix + port + " to drain"
	case w.path == "" && w.address == "":
		return nil, ""
	case gone && w.path != "":
		return func(context.Context) (bool, error) { return !hostfs.Exists(w.Host, w.path), nil }, prefix + w.path + " to be absent."
	case gone:
		w.pattern = nil
		return func(ctx context.Context) (bool, error) {
			open, err := w.portReady(ctx)
			return !open && ctx.Err() == nil, err
		}, prefix + port + " to stop."
	case w.path != "" && w.pattern != nil:
		return w.fileReady, prefix + search + w.path
	case w.path != "":
		return w.fileReady, prefix + "file " + w.path
	case w.pattern != nil:
		return w.portReady, prefix + search + port
	}
	return w.portReady, prefix + port
}

func (w *waiter) fileReady(context.Context) (bool, error) {
	_, err := w.Host.Stat(w.path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, fmt.Errorf("Failed to stat %s, %s", w.path, oserror.Reason(err))
	} else if w.pattern == nil {
		return true, nil
	}
	content, unreadable := w.Host.ReadFile(w.path)
	if unreadable == nil {
		w.match, err = w.pattern.Search(string(content))
	}
	return w.match != nil, err
}

func (w *waiter) portReady(ctx context.Context) (bool, error) {
	const kept = 1 << 20 // of a server that never stops talking
	dialling, cancel := context.WithDeadline(ctx, w.deadline.Add(time.Second))
	defer cancel()
	conn, _ := w.Host.Dial(dialling, "tcp", w.address, time.Duration(w.Args.Int("connect_timeout"))*time.Second)
	if conn == nil {
		return false, nil
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	_ = conn.SetDeadline(w.deadline)
	received, buffer := "", make([]byte, 32<<10)
	for w.pattern != nil {
		n, _ := conn.Read(buffer)
		if n == 0 {
			return false, nil
		}
		received = received[max(0, len(received)-kept):] + string(buffer[:n])
		if match, err := w.pattern.Search(received); match != nil || err != nil {
			return match != nil, err
		}
	}
	return true, nil
}

func (w *waiter) result(elapsed int) *value.Dict {
	groups, named := value.NewList(), value.NewDict(0)
	if w.match != nil {
		for number := 1; number <= w.pattern.Groups(); number++ {
			var group value.Value
			if text, ok := w.match.Group(number); ok {
				group = text
			}
			groups.Items = append(groups.Items, group)
		}
		for _, name := range w.pattern.GroupNames() {
			if name != "" {
				named.Set(name, groups.Items[w.pattern.GroupIndex(name)-1])
			}
		}
	}
	return value.DictOf("state", w.Args.Raw("state"), "port", w.Args.Raw("port"), "search_regex", w.Args.Raw("search_regex"),
		"match_groups", groups, "match_groupdict", named, "path", w.Args.Raw("path"), "elapsed", elapsed)
}
