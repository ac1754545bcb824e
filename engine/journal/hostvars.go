package journal

import (
	"goplay/engine/internal/vars"
	"goplay/engine/origin"
	"goplay/internal/base/value"
	"goplay/inventory"
)

// userLevels are those of a host's own variables that the user writes. What tasks set is followed by news.
var userLevels = []vars.Level{vars.Inventory, vars.IncludedVars, vars.ExtraVars}

// othersValues sums up one variable on several hosts.
type othersValues struct {
	digest string
	// defined says that some host has it.
	defined, secret bool
}

// elsewhere looks at a name as `hostvars` has it for these hosts. It takes anyHost too.
func (j *job) elsewhere(names []string, variable string) othersValues {
	known := j.journal.run.Inventory
	switch {
	case len(names) == 0 || sourceOf(j.Scope, variable) == fromController:
		return othersValues{}
	case names[0] == anyHost: // once for all the hosts that run the task
		key := [2]any{j.Event, variable}
		return remember(&j.journal.digests, key, func() othersValues { return j.journal.valuesOn(known.Hosts(), variable) })
	}
	var hosts []*inventory.Host
	for _, name := range names {
		if host := known.Host(name); host != nil {
			hosts = append(hosts, host)
		}
	}
	return j.journal.valuesOn(hosts, variable)
}

func (j *Journal) valuesOn(hosts []*inventory.Host, variable string) (values othersValues) {
	var parts []value.Value
	for _, host := range hosts {
		scope, err := j.run.Store.HostScope(host)
		if err != nil || sourceOf(scope, variable) == fromController {
			continue
		}
		_, defined := scope.LevelOf(variable)
		values.defined = values.defined || defined
		for _, level := range userLevels {
			for _, layer := range scope.Layers(level) {
				if raw, has := layer.Get(variable); has {
					parts = append(parts, host.Name, j.digests.ofValue(raw))
					values.secret = values.secret || j.origins.OfVariable(variable, raw)&origin.Secret != 0
				}
			}
		}
	}
	values.digest = digestOf(parts...)
	return values
}
