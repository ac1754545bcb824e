package pluginview

import (
	"fmt"

	"goplay/engine/internal/playbook"
	"goplay/internal/base/diag"
	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
)

// description is what playbook.py makes an object from. The keys of its dicts are the attributes of Ansible's class.
type description struct {
	kind string
	pos  diag.Pos
	// fields are plain values. related are the parts above it, which are made with it, and links are fetched on demand.
	fields, related, links *value.Dict
}

func (d description) dict() *value.Dict {
	path := ""
	if d.pos.Known() {
		path = fmt.Sprintf("%s:%d", d.pos.File, d.pos.Line)
	}
	return value.DictOf("kind", d.kind, "path", path, "fields", d.fields, "related", d.related.Copy(), "links", d.links.Copy())
}

// link is a value, or a list of parts, that is worked out only if a plugin reads it.
type link func() value.Value

func (link) Key() string             { return "" }
func (l link) Describe() *value.Dict { return value.DictOf("value", l()) }

func linkTo(d *value.Dict) link { return func() value.Value { return d.Copy() } }

func listOf[T any](items []T, part func(T) action.Part) *value.List {
	parts := value.NewList()
	for _, item := range items {
		parts.Append(part(item))
	}
	return parts
}

// keywords gives what a step has inherited or set, as it was written.
func keywords(c *playbook.Context) *value.Dict {
	fields := &value.Dict{}
	if len(c.Collections) > 0 {
		fields.Set("collections", c.Collections)
	}
	for keyword := playbook.Keyword(0); keyword <= playbook.Notify; keyword++ {
		switch setting := c.Setting(keyword); {
		case setting == nil:
		case keyword.Accumulates():
			all := value.NewList()
			for _, setting := range c.Settings(keyword) {
				all.Append(value.Listed(setting.Value)...)
			}
			fields.Set(keyword.String(), all)
		case keyword == playbook.Notify:
			fields.Set(keyword.String(), value.NewList(value.Listed(setting.Value)...))
		default:
			fields.Set(keyword.String(), setting.Value)
		}
	}
	return fields
}

// sealed leaves the secrets in what a plugin gets unasked, and may well log, encrypted.
func sealed(fields *value.Dict) *value.Dict {
	return value.MapSecrets(fields, func(secret value.Value) value.Value { return value.SecretOf(secret).Envelope }).(*value.Dict)
}
