package plan

import (
	"errors"
	"strings"

	"goplay/engine/internal/task"
	"goplay/engine/internal/vars"
	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
)

// The overlay doesn't hold what facts report, such as mounts or the host's name. Once a task would change one of
// those, its fact is unknown.

func (j *job) markFacts(cause *value.Unknown, names ...string) {
	for _, name := range names {
		j.item.unknownFacts.Put(name, cause)
	}
}

// markOutdatedFacts marks those of a decided item's facts that describe the machine as it is, and not as it would be.
func (j *job) markOutdatedFacts(result *task.Result) {
	traits := j.item.Traits()
	if traits.ChangesFacts != nil && result.Changed() && !j.item.Call.Check {
		j.machine().outdateFacts(traits.ChangesFacts, j.Event.Name)
		j.markFacts(j.unknown(), traits.UnpredictedFacts...)
	}
	if !traits.GathersFacts {
		return
	}
	for fact, by := range j.machine().outdatedFacts() {
		if result.Data.Dict("ansible_facts").Has(fact) {
			j.markFacts(&value.Unknown{Task: by}, fact)
			j.item.partial = true
		}
	}
}

// markWithheldFacts marks the facts that a module may set, when it wasn't run. Variables are those that it may set.
func (j *job) markWithheldFacts(variables *value.Dict) {
	e := j.item.Execution
	traits := e.Traits()
	if traits.ChangesFacts != nil {
		j.machine().outdateFacts(traits.ChangesFacts, j.Event.Name)
	}
	switch {
	case traits.Facts != nil:
		j.markFacts(j.unknown(), traits.Facts(func(name string) value.Value {
			v, known := j.argument(name)
			if !known {
				j.stopHost()
			}
			return v
		})...)
	case traits.Stores == module.StoreVariables:
		if cacheable, known := j.argument("cacheable"); !known || value.Truthy(cacheable) {
			j.markFacts(j.unknown(), variables.Names()...)
		}
	case traits.GathersFacts:
		if facts, _ := e.Variables().Lookup("ansible_facts"); !value.Truthy(facts) {
			j.stopHost()
		}
		for fact, by := range j.machine().outdatedFacts() {
			j.markFacts(&value.Unknown{Task: by}, fact)
		}
	case e.Entry != nil && strings.HasSuffix(e.Entry.Name, "_facts") && j.Task.Register == "":
		// By Ansible's convention such a module is there to set facts, and nothing tells which. With `register` it is
		// used for its result.
		j.stopHost()
	}
}

// assumeInterpreter lets facts be gathered although the host's Python isn't known, but for those about Python.
func (j *job) assumeInterpreter() {
	const variable = "ansible_python_interpreter"
	_, _, err := j.item.Target.Variable(variable)
	if unknown, ok := errors.AsType[*value.Unknown](err); ok {
		j.markFacts(unknown, "ansible_python", "ansible_python_version")
		j.item.Define(value.DictOf(variable, ""), nil)
	}
}

// factCache is a cache that a plan only reads.
type factCache struct {
	vars.FactCache
	plan *Plan
}

func (c factCache) Read(host string) *value.Dict {
	facts := c.FactCache.Read(host)
	c.plan.origins.MarkCached(facts)
	return facts
}

func (factCache) Prepare() error                  { return nil }
func (factCache) Write(string, *value.Dict) error { return nil }
func (factCache) Remove(string) error             { return nil }
