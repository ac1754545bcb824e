package explain

import (
	"cmp"
	"errors"
	"strings"

	"goplay/engine/internal/vars"
	"goplay/internal/base/value"
	"goplay/templating"
)

// trial is the templating.Monitor that notes why a run may evaluate something otherwise. It lets nothing act.
type trial struct {
	*Explainer
	scope *vars.Scope
	// decides says that it is a task's, whose outcome has to be certain. An explanation lists its doubts instead.
	decides bool
	// findsFiles lets templates look for the project's files, as an include does.
	findsFiles bool

	names  []string
	reason string
	secret bool
}

// why gives "" if a run would come to the same, be that a value or err.
func (t *trial) why(err error) string {
	if unknown, ok := errors.AsType[*value.Unknown](err); ok {
		return cmp.Or(t.reason, unknown.Error())
	}
	return t.reason
}

// Reads implements templating.Monitor.
func (t *trial) Reads(name string, raw value.Value) value.Value {
	t.names = append(t.names, name)
	t.secret = t.secret || t.origins.IsEncrypted(raw) || t.run.Files.IsVaultVariable(name) || t.isMadeFromSecret(name)
	if unknown, ok := raw.(*value.Unknown); ok {
		t.reason = cmp.Or(t.reason, unknown.Error())
	} else if t.mayBeFact(name) {
		t.reason = cmp.Or(t.reason, "it depends on facts ("+name+")")
	} else if t.decides && t.mayDependOnGroups(name) {
		t.reason = cmp.Or(t.reason, "it depends on groups that only a run can tell")
	}
	return raw
}

func (t *trial) mayBeFact(name string) bool {
	if !t.gains.facts {
		return false
	}
	if name == "ansible_facts" || name == "ansible_local" {
		return true
	}
	level, defined := t.scope.LevelOf(name)
	_, found := t.scope.Lookup(name)
	if found && !defined || defined && level > vars.Facts || t.scope.Restricted(name) {
		return false
	}
	return strings.HasPrefix(name, "ansible_") || defined && level == vars.Facts || !found && t.gains.anyFacts
}

func (t *trial) mayDependOnGroups(name string) bool {
	level, defined := t.scope.LevelOf(name)
	_, found := t.scope.Lookup(name)
	return t.gains.doubtsGroups() && (name == "groups" || name == "group_names" || !found || defined && level <= vars.Inventory)
}

// Permit implements templating.Monitor.
func (t *trial) Permit(reach templating.Reach) error {
	switch reach.Kind {
	case templating.ReachNames, templating.ReachSource:
	case templating.ReachVault:
		t.secret = true
	case templating.ReachClock, templating.ReachRandom, templating.ReachSalt:
		t.reason = cmp.Or(t.reason, "it depends on the time or on chance")
	default:
		if reach.Kind == templating.ReachPath && t.findsFiles {
			return nil
		}
		t.reason = cmp.Or(t.reason, errLookup.Error())
		return errLookup
	}
	return nil
}

var errLookup = &value.Unknown{Message: "it depends on a lookup or a plugin, which only a run evaluates"}

// inertMonitor keeps the templates that belong to no task from acting.
type inertMonitor struct{}

func (inertMonitor) Reads(_ string, raw value.Value) value.Value { return raw }

func (inertMonitor) Permit(reach templating.Reach) error {
	if reach.Kind.MayAct() {
		return errLookup
	}
	return nil
}
