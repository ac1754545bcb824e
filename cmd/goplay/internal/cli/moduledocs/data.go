package moduledocs

import (
	"cmp"

	"goplay/internal/base/names"
	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
	"goplay/modules/actions"
)

// Data describes one module in the shape of `ansible-doc --json`.
func Data(spec *module.Spec) *value.Dict {
	doc := value.DictOf(
		"module", spec.ShortName(), "plugin_name", spec.Name, "collection", names.Plugin(spec.Name).Collection(),
		"short_description", spec.Summary, "description", notes(spec), "has_action", actions.Find(spec.Name) != nil,
		"options", optionsData(spec.Params),
	)
	returns := &value.Dict{}
	for _, e := range returnsOf(spec) {
		returns.Put(e.name, value.DictOf("description", e.doc, "type", e.kind))
	}
	return value.DictOf("doc", doc, "examples", exampleText(spec), "metadata", nil, "return", returns)
}

func optionsData(params []module.Param) *value.Dict {
	options := &value.Dict{}
	for _, p := range params {
		if isInternal(&p) {
			continue
		}
		option := value.DictOf("description", []string{p.Doc}, "type", string(cmp.Or(p.Type, module.Str)))
		if p.Default != nil {
			option.Set("default", p.Default)
		}
		optional := value.DictOf(
			"elements", string(p.Elements), "required", p.Required, "aliases", p.Aliases, "choices", p.Choices,
			"suboptions", optionsData(p.Options),
		)
		for key, v := range optional.All() {
			if value.Truthy(v) {
				option.Put(key, v)
			}
		}
		options.Put(p.Name, option)
	}
	return options
}
