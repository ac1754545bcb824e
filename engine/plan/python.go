package plan

import (
	"context"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"goplay/engine/internal/task"
	"goplay/internal/base/names"
	"goplay/internal/base/value"
	"goplay/internal/sdk/overlay"
)

// declaresCheckMode finds a Python module's own word that it has one. Under --check a module that isn't written on
// Ansible's base class simply runs, so a plan starts none without that word.
var declaresCheckMode = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^[^#\n]*supports_check_mode["']?\s*[=:]\s*True\b|^\s+check_mode:\s+support: full\b`)
})

// checkModes remembers which modules' files declare one.
type checkModes struct{ byFile sync.Map }

func (c *checkModes) has(file string) bool {
	known, ok := c.byFile.Load(file)
	if !ok {
		source, _ := os.ReadFile(file) // one that can't be read isn't asked
		known, _ = c.byFile.LoadOrStore(file, declaresCheckMode().Match(source))
	}
	return known.(bool)
}

// askCheckMode runs a module in its own check mode, and returns its result.
func askCheckMode(ctx context.Context, call *task.ModuleCall) (*value.Dict, error) {
	trial := *call
	trial.Request = new(*call.Request) // sending wraps a Python module's request
	trial.Request.Check = true
	return trial.Send(ctx)
}

// askPython believes a module that isn't goplay's own, as long as nothing before it could alter its answer.
func (j *job) askPython(ctx context.Context, call *task.ModuleCall) (*value.Dict, error) {
	m := j.machine()
	switch {
	case !j.plan.checkModes.has(call.File):
		return nil, j.giveUp("its module is not one of goplay's own, and declares no check mode")
	case j.dependsOnCheckMode():
		return nil, j.giveUp("its module is not one of goplay's own, and --check might not run it")
	case m.pendingBefore(j.Event.ID) || slices.ContainsFunc(j.items, func(it *item) bool { return it.intents != nil }):
		return nil, j.giveUp("its module is not one of goplay's own, and what is planned before it may change its answer")
	}
	j.assumeLeftAlone(m.presumes())
	if slices.ContainsFunc(j.plan.machines.all(), (*machine).pending) {
		j.assume(othersAssumption)
	}
	data, err := askCheckMode(ctx, call)
	switch {
	case err != nil:
		return nil, err
	case data.True("skipped"):
		return nil, j.giveUp("its module's check mode skips it")
	case data.True("failed"):
		return nil, j.giveUp("its module's check mode fails; --check shows why")
	}
	if data.True("changed") && !call.Request.Check {
		j.addPythonChange(m, call, data)
	}
	j.item.returnsSecret = true // nothing tells what it has read
	return data, nil
}

func (j *job) addPythonChange(m *machine, call *task.ModuleCall, data *value.Dict) {
	words, _ := j.argumentWords()
	by := j.author()
	action := overlay.Action{Kind: names.Plugin(call.Request.Module).Short(), Verb: "change", After: loggedArguments(call.Request.Args, data)}
	if !j.holdsSecret() && !call.Request.NoLog {
		action.Name = data.Dict("invocation").Dict("module_args").Text("name")
	}
	delta := overlay.Delta{Actions: []overlay.Action{action}, UnknownEffect: &overlay.UnknownEffect{Names: words, Extent: overlay.Anywhere}}
	j.addIntents(m.addDelta(delta, by))
	j.mutex.Lock()
	defer j.mutex.Unlock()
	j.item.partial = true
}

// loggedArguments gives the task's arguments as the module reports them, which is without its secret ones.
func loggedArguments(given, data *value.Dict) string {
	var pairs []string
	for name, v := range data.Dict("invocation").Dict("module_args").Named() {
		if given.Has(name) {
			pairs = append(pairs, name+"="+value.Str(v))
		}
	}
	return strings.Join(pairs, " ")
}
