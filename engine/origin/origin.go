// Package origin follows what a run's values are made from, so that the modes can keep secrets to themselves.
//
// A template can turn what it reads into anything, so origins are followed by task rather than by value. A job has the
// origins of everything that it has read, and passes them on to every variable that it sets.
package origin

import (
	"strings"
	"sync"

	"goplay/engine/internal/playbook"
	"goplay/engine/internal/task"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
	"goplay/internal/format/datafile"
	"goplay/internal/sdk/module"
	"goplay/templating"
)

// Set is the things that a value may have been made from.
type Set uint32

// The origins.
const (
	// Secret covers vaults, prompts, the environment, private files and lookups that leave the project.
	Secret Set = 1 << iota
	// SecretEnvironment and SecretControl are secrets that only `environment`, or only a condition or a login, has
	// read. They don't reach a file's content.
	SecretEnvironment
	SecretControl
	// CheckMode says that ansible_check_mode has had a say, so that --check would have gone another way.
	CheckMode
	// Overlay says that a planned change or a probe has had a say, which --check wouldn't have seen.
	Overlay
	// Chance covers the time and random draws, which may or may not come out the same again. Salt covers what never
	// does, or does only on the same controller, and so tells nothing by agreeing.
	Chance
	Salt
)

// For gives what a job gains by reading this for a purpose. A secret counts for content only if that is the purpose.
func (s Set) For(purpose task.Purpose) Set {
	switch {
	case s&Secret != 0 && purpose == task.ForEnvironment:
		return s&^Secret | SecretEnvironment
	case s&Secret != 0 && purpose == task.ForControl:
		return s&^Secret | SecretControl
	}
	return s
}

// Tracker knows the origins of variables by their names, for every host alike. It is safe for concurrent use.
type Tracker struct {
	// Files knows the run's vaults. Set it before the first use.
	Files *datafile.Loader

	project project
	mutex   sync.RWMutex
	byName  map[string]Set
}

// IgnoreModes keeps a file from counting as a secret for its own mode. Call it before the first use.
func (t *Tracker) IgnoreModes(ignore bool) { t.project.ignoreModes = ignore }

// Mark adds to the origins of variables.
func (t *Tracker) Mark(origins Set, names ...string) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.byName == nil {
		t.byName = map[string]Set{}
	}
	for _, name := range names {
		t.byName[name] |= origins
	}
}

// MarkCached takes any fact that gathering doesn't give for a secret, since nothing tells what an earlier run made it from.
func (t *Tracker) MarkCached(facts *value.Dict) {
	for name := range facts.Named() {
		if !strings.HasPrefix(name, "ansible_") {
			t.Mark(Secret, name)
		}
	}
}

// OfName gives what a variable has been marked with.
func (t *Tracker) OfName(name string) Set {
	switch name {
	case "ansible_check_mode":
		return CheckMode
	case "ansible_env", "ansible_password", "ansible_ssh_pass":
		return Secret
	case "ansible_date_time", "ansible_uptime_seconds", "ansible_memfree_mb", "ansible_loadavg", "template_run_date":
		return Chance
	case "template_mtime", "template_host", "template_uid", "template_fullpath":
		return Salt
	}
	t.mutex.RLock()
	defer t.mutex.RUnlock()
	return t.byName[name]
}

// OfVariable is OfName, with what the variable's value tells as it was written.
func (t *Tracker) OfVariable(name string, raw value.Value) Set {
	origins := t.OfName(name)
	if t.Files.IsVaultVariable(name) || t.IsEncrypted(raw) || t.project.isPrivate(value.PosOf(raw).File) {
		origins |= Secret
	}
	if filled, ok := raw.(*value.Literal); ok && name == "ansible_managed" && filled.Computed { // with the template's time
		origins |= Salt
	}
	return origins
}

// OfFile gives the origins of what is written in a file of the project's, or in none.
func (t *Tracker) OfFile(path string) Set {
	if t.project.isPrivate(path) {
		return Secret
	}
	return 0
}

// OfReach gives the origins of what a template takes from the world. Folders are the task's own.
func (t *Tracker) OfReach(reach templating.Reach, folders func() []string) Set {
	switch reach.Kind {
	case templating.ReachClock, templating.ReachRandom:
		return Chance
	case templating.ReachSalt:
		return Salt
	case templating.ReachEnvironment, templating.ReachVault, templating.ReachService, templating.ReachEffect:
		return Secret // the last two are how secrets come from password managers
	case templating.ReachSource, templating.ReachFile:
		if t.project.isSecret(reach, folders()) {
			return Secret
		}
	}
	return 0
}

// IsEncrypted reports whether a value holds a vault's, or stands in a file that is one.
func (t *Tracker) IsEncrypted(raw value.Value) bool {
	if _, isView := raw.(value.Mapping); isView {
		return false
	}
	return value.Inspect(raw)&value.HoldsVault != 0 || t.Files.IsVault(value.PosOf(raw).File)
}

// HoldsEncrypted is IsEncrypted for a task's own arguments and loop.
func (t *Tracker) HoldsEncrypted(written *playbook.Task) bool {
	return t.IsEncrypted(written.Args) || written.Loop != nil && t.IsEncrypted(written.Loop.Terms)
}

// VariablesSet lists what a task sets, or would if it weren't skipped.
func VariablesSet(t *playbook.Task, result *task.Result) []string {
	set := []string{t.Register}
	if result.Status() == event.Failed {
		set = append(set, "ansible_failed_result", "ansible_failed_task")
	}
	if t.Entry.Spec().Stores == module.StoreVariables {
		set = append(set, t.Args.Names()...)
	}
	for _, item := range result.Each() {
		if item.Stores != module.StoreNothing {
			set = append(set, item.Data.Dict("ansible_facts").Names()...)
			set = append(set, item.Data.Dict(task.AddHostKey).Dict("host_vars").Names()...)
		}
		if t.Kind != playbook.Module {
			set = append(set, item.LoopVars.Names()...)
		}
	}
	return set
}
