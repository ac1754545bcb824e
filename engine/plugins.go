package engine

import (
	"goplay/engine/internal/task"
	"goplay/engine/internal/vars"
	"goplay/internal/base/value"
	"goplay/internal/bridge"
	"goplay/internal/sdk/action"
	"goplay/modules/actions/kube"
	"goplay/templating"
)

// TemplatePlugins lends the k8s lookup, and a bridge's filters, tests and lookups, to templates.
func TemplatePlugins(b *bridge.Bridge) templating.PluginSource { return templatePlugins{b} }

// functionSource finds filters, tests and lookups that are written in Python.
type functionSource interface {
	Function(kind, name string, native bool) (bridge.Function, error)
}

type templatePlugins struct{ python functionSource }

func (p templatePlugins) Plugin(kind, name string, builtIn bool) (templating.Plugin, error) {
	// This lookup shares the modules' code, which templating may not import.
	if lookup := kube.Lookup(name); lookup != nil && kind == "lookup" {
		return func(t *templating.Templar, terms []value.Value, options *value.Dict) (value.Value, error) {
			if err := t.Reaches(templating.ReachCluster, name); err != nil {
				return nil, err
			}
			return lookup(t, terms, options)
		}, nil
	}
	function, err := p.python.Function(kind, name, builtIn)
	if function == nil {
		return nil, err
	}
	return func(t *templating.Templar, args []value.Value, keywords *value.Dict) (value.Value, error) {
		variables := task.PluginVariables{Templar: t}
		// A plugin has read another host's variable. What this call leaves behind must not reach later tasks.
		if scope, ok := t.OutermostScope().(*vars.Scope); ok && !scope.InPlay() {
			variables.Alone = &action.Session{}
			defer variables.Alone.End()
		}
		return function(variables, args, keywords)
	}, nil
}
