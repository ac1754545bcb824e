package services

import (
	"context"
	"slices"
	"strings"
	"time"

	"goplay/internal/base/clock"
	"goplay/internal/py/pypath"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/hostfs"
	"goplay/modules/internal/tool"
)

func initScript(name string) string { return pypath.Join("/etc/init.d", name) }

// startsInRunlevel looks for the service's start link. The level may be "?", for any.
func startsInRunlevel(h host.Host, name, level string) bool {
	root := choose(hostfs.IsDir(h, "/etc/rc0.d"), "/etc", "/etc/init.d")
	return len(pypath.Glob(h, root+"/rc"+level+".d/S??"+name)) > 0
}

// processMatches reports whether the pattern shows in the list of processes.
func processMatches(ctx context.Context, call *module.Call, pattern string) (bool, error) {
	ps, err := tool.Require(ctx, call, "ps")
	if err != nil {
		return false, err
	}
	list, err := ps.Answer("auxww")
	for line := range strings.Lines(list) {
		if strings.Contains(line, pattern) && !strings.Contains(line, "pattern=") {
			return true, nil
		}
	}
	return false, err
}

// statusSays reads the answer to `status`, which old scripts give in words and not in their exit code.
func statusSays(name string, out host.Output) (running, understood bool) {
	if slices.Contains([]int{1, 2, 3, 4, 69}, out.Code) {
		return false, true
	}
	words := strings.ReplaceAll(strings.ToLower(out.Stdout), strings.ToLower(name), "")
	says := func(phrases ...string) bool {
		return strings.Count(words, "\n") <= 1 && slices.ContainsFunc(phrases, func(p string) bool { return strings.Contains(words, p) })
	}
	switch {
	case says("stop", "is dead", "dead but", "could not access pid file"):
		return false, true
	case says("run", "start"):
		return !says("not "), true
	}
	return out.Code == 0, out.Code == 0
}

func pause(ctx context.Context, call *module.Call, seconds int) {
	if !call.Check {
		_ = clock.Sleep(ctx, time.Duration(seconds)*time.Second) // the next command meets the same end
	}
}
