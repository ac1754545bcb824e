package task

import (
	"slices"
	"strings"

	"goplay/engine/internal/playbook"
	"goplay/internal/base/diag"
	"goplay/internal/base/value"
	"goplay/templating"
)

// evaluateEnvironment evaluates `environment` from the play inwards, into NAME=value.
func evaluateEnvironment(e *Execution) ([]string, error) {
	if e.Step.Setting(playbook.Environment) == nil {
		return nil, nil
	}
	templar := e.keywordsFor(ForEnvironment).Templar
	merged := &value.Dict{}
	for _, setting := range e.Step.Settings(playbook.Environment) {
		for _, raw := range value.Listed(setting.Value) {
			v, err := resolveEnvironment(e, templar, raw)
			if err != nil {
				return nil, diag.Errorf(setting.Pos, "The field 'environment' has an invalid value, which includes an undefined variable. The error was: %w", err)
			}
			if variables, ok := v.(*value.Dict); ok {
				merged.Update(withoutOmitted(variables).(*value.Dict))
			} else if value.Truthy(v) && !value.IsOmit(v) {
				e.warn("could not parse environment value, skipping: " + value.Repr(value.Plain(raw)))
			}
		}
	}
	env := make([]string, 0, merged.Len())
	for name, v := range merged.Named() {
		env = append(env, name+"="+value.Str(value.WithoutTuples(v)))
	}
	return env, nil
}

// resolveEnvironment evaluates a dict entry by entry, and leaves out those that wait for facts.
func resolveEnvironment(e *Execution, templar *templating.Templar, raw value.Value) (value.Value, error) {
	written, isDict := raw.(*value.Dict)
	if !isDict {
		return templar.Resolve(raw)
	}
	resolved := value.NewDict(written.Len())
	for name, entry := range written.All() {
		v, err := templar.Resolve(entry)
		if err == nil {
			resolved.Put(name, v)
		} else if !awaitsFacts(e, err) {
			return nil, err
		}
	}
	return resolved, nil
}

// awaitsFacts reports whether an entry fails only because the host's environment isn't known yet. A play may extend
// `ansible_env.PATH`, and must still be able to gather that very fact. Ansible lets that variable pass in any task,
// but `ansible_facts.env` only in gathering, and only inside another variable.
func awaitsFacts(e *Execution, err error) bool {
	chain := templating.UndefinedChain(err)
	return slices.ContainsFunc(chain, func(name string) bool {
		if strings.Contains(name, "ansible_env") {
			return true
		}
		raw, _ := e.scope.Lookup(name)
		return e.Traits().GathersFacts && strings.Contains(value.Str(raw), "ansible_facts.env")
	})
}
