package journal

import (
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"goplay/engine/internal/playbook"
	"goplay/engine/internal/task"
	"goplay/engine/origin"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
	"goplay/templating"
)

// A secret may be made into a name: that of a variable, a group, a delegate or a handler.

// secretName stands for any name that may not be kept: a variable's in a task's inputs, or a key's in its result.
const secretName = "(secret)"

// nameSet is safe for concurrent use.
type nameSet struct {
	names  sync.Map
	filled atomic.Bool
}

func (s *nameSet) add(names []string) {
	for _, name := range names {
		s.names.Store(name, true)
		s.filled.Store(true)
	}
}

func (s *nameSet) has(name string) bool {
	_, has := s.names.Load(name)
	return has
}

// computedNames lists the variables that set_fact has set, and whose names aren't written in the task.
func computedNames(t *playbook.Task, result *task.Result) (names []string) {
	for _, item := range result.Each() {
		if item.Stores == module.StoreVariables {
			names = append(names, item.Data.Dict(factsName).Names()...)
		}
	}
	return slices.DeleteFunc(names, t.Args.Has)
}

// withoutNames is onlyStatus, without the names of the variables. Such a task is evaluated again.
func withoutNames(data *value.Dict) *value.Dict {
	kept := onlyStatus(data)
	if kept.Has(factsName) {
		kept.Put(factsName, withheld)
	}
	return kept
}

// computedKeys lists the keys of a result that repeat an evaluated argument, as that of debug's `var` does.
func computedKeys(t *playbook.Task, result *task.Result) (keys []string) {
	for _, item := range result.Each() {
		if item.Stores != module.StoreNothing {
			continue
		}
		for name, given := range item.Args.Named() {
			key := value.Str(given)
			if item.Data.Has(key) && key != t.Args.Text(name) && !slices.Contains(statusKeys, key) {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

// withoutKeys is onlyStatus, with one stand-in for all of those keys.
func withoutKeys(keys []string) func(*value.Dict) *value.Dict {
	return func(data *value.Dict) *value.Dict {
		kept := onlyStatus(data)
		for _, key := range keys {
			if _, had := kept.Delete(key); had {
				kept.Put(secretName, withheld)
			}
		}
		return kept
	}
}

// isWritten reports whether a name stands in one of the public files that the job's templates came from.
// Any other name that it has asked for was computed. The caller holds the mutex.
func (j *job) isWritten(name string) bool {
	paths := append(slices.Collect(maps.Keys(j.templateFiles)), j.Task.Pos.File, j.Task.Play.Pos.File)
	for _, inherited := range j.Task.Settings(playbook.When) {
		paths = append(paths, inherited.Pos.File)
	}
	return slices.ContainsFunc(paths, func(path string) bool {
		return strings.Contains(j.journal.publicText(path), name)
	})
}

// publicText gives what a file of the project's holds, or "" if it may be a secret or can't be read.
func (j *Journal) publicText(path string) string {
	type textOf string
	return remember(&j.digests, textOf(path), func() string {
		if j.origins.OfFile(path) != 0 {
			return ""
		}
		text, _ := os.ReadFile(path)
		return string(text)
	})
}

// makesSecretGroup is for a secret job. The secret of an add_host is mostly one of the host's variables.
func (j *job) makesSecretGroup(result *task.Result) bool {
	if !task.ChangesInventory(j.Task) {
		return false
	}
	return slices.ContainsFunc(result.Each(), func(item *task.Result) bool {
		if item.NoLog && !item.Data.Has(task.AddHostKey) {
			return true
		}
		variables := item.Data.Dict(task.AddHostKey).Dict("host_vars")
		for name, written := range j.Task.Args.Named() {
			if !variables.Has(name) && j.givesSecret(written, item) {
				return true
			}
		}
		return false
	})
}

// concealNames leaves out a delegate and notices that were made from a secret, and says what a replay then lacks.
func (j *job) concealNames(stored *storedResult, result *task.Result, o *outcome) {
	if !o.Secret && !j.has(origin.SecretControl) {
		return
	}
	if o.Secret && j.hasDrawn() && len(computedNames(j.Task, result)) > 0 { // evaluating it again would draw again
		stored.Lacks = "the name of a variable that it sets"
	}
	for i, item := range result.Each() {
		own := stored
		if result.Items != nil {
			own = &stored.Items[i]
		}
		succeeded := result.Status() == event.OK
		own.DelegateAddress = "" // it is only shown
		if item.Delegate != "" && j.keywordGivesSecret(playbook.DelegateTo, item) {
			own.Delegate = ""
			if succeeded && item.DelegateFacts && item.Data.Has(factsName) {
				stored.Lacks = "the host that gets its facts"
			}
		}
		if len(item.Notify) > 0 && j.keywordGivesSecret(playbook.Notify, item) {
			own.Notify = nil
			if succeeded && (result.Changed() || o.Item != "") {
				stored.Lacks = "what it notifies"
			}
		}
		stored.Delegate, stored.DelegateAddress = own.Delegate, "" // a loop has its last item's
	}
}

func (j *job) refuseForLack(kept *keptResult) error {
	return j.journal.refusal(j.Task, "can't be replayed: "+kept.Result.Lacks+" "+notKept)
}

func (j *job) keywordGivesSecret(keyword playbook.Keyword, item *task.Result) bool {
	for _, setting := range j.Task.Settings(keyword) {
		if j.givesSecret(setting.Value, item) {
			return true
		}
	}
	return false
}

// givesSecret evaluates one part of the task by itself, since a job's origins are those of all its parts.
func (j *job) givesSecret(written value.Value, item *task.Result) bool {
	if origins := &j.journal.origins; origins.IsEncrypted(written) || origins.OfFile(value.PosOf(written).File) != 0 {
		return true
	}
	if value.Inspect(written)&value.HoldsTemplate == 0 {
		return false
	}
	loopVars := item.LoopVars
	if loopVars == nil { // it is the item under way, if any
		loopVars = j.loopVars.Load()
	}
	trial := &job{Job: j.Job, journal: j.journal}
	trial.loopVars.Store(loopVars)
	watcher := trialMonitor{monitor{trial, task.ForContent}, j.items.secret || item.NoLog}
	_, err := j.journal.run.Templates.BindMonitored(j.Scope.With(loopVars.Copy()), watcher).Resolve(written)
	return err != nil || trial.has(origin.Secret)
}

// trialMonitor follows an evaluation that must have no effect.
type trialMonitor struct {
	monitor
	secretItems bool
}

// Reads implements templating.Monitor.
func (m trialMonitor) Reads(name string, raw value.Value) value.Value {
	if m.secretItems && m.loopVars.Load().Has(name) {
		m.note(origin.Secret)
	}
	return m.monitor.Reads(name, raw)
}

// Permit implements templating.Monitor.
func (m trialMonitor) Permit(reach templating.Reach) error {
	if reach.Kind.MayAct() {
		return errOnlyRehearsed
	}
	return m.monitor.Permit(reach)
}
