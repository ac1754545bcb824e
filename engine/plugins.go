package engine

import (
	"goplay/engine/internal/task"
	"goplay/internal/base/value"
	"goplay/internal/bridge"
	"goplay/modules/actions/kube"
	"goplay/templating"
)

// TemplatePlugins lends the k8s lookup, and a bridge's filters, tests and lookups, to templates.
func TemplatePlugins(b *bridge.Bridge) templating.PluginSource { return templatePlugins{b} }

type templatePlugins struct{ bridge *bridge.Bridge }

func (p templatePlugins) Plugin(kind, name string, builtIn bool) (templating.Plugin, error) {
	// This lookup shares the modules' code, which templating may not import.
	if lookup := kube.Lookup(name); lookup != nil && kind == "lookup" {
		return lookup, nil
	}
	function, err := p.bridge.Function(kind, name, builtIn)
	if function == nil {
		return nil, err
	}
	return func(t *templating.Templar, args []value.Value, keywords *value.Dict) (value.Value, error) {
		return function(task.PluginVariables{Templar: t}, args, keywords)
	}, nil
}
