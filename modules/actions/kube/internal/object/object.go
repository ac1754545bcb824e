// Package object works on Kubernetes objects as data, without a server.
package object

import "goplay/internal/base/value"

// Dig returns what lies under a chain of keys, or nil.
func Dig(d *value.Dict, keys ...string) value.Value {
	for _, key := range keys[:len(keys)-1] {
		d = d.Dict(key)
	}
	return d.Value(keys[len(keys)-1])
}

// Dicts returns the dicts among a list's items.
func Dicts(list value.Value) []*value.Dict {
	var dicts []*value.Dict
	for _, item := range value.Listed(list) {
		if d, ok := item.(*value.Dict); ok {
			dicts = append(dicts, d)
		}
	}
	return dicts
}

// Name returns metadata.name.
func Name(o *value.Dict) string { return metadataText(o, "name") }

// Namespace returns metadata.namespace.
func Namespace(o *value.Dict) string { return metadataText(o, "namespace") }

// A name such as 2024 is a number in YAML. It must not read as no name at all.
func metadataText(o *value.Dict, key string) string {
	if v := Dig(o, "metadata", key); v != nil {
		return value.Str(v)
	}
	return ""
}

// With returns a copy of o that has v under a chain of keys.
func With(o *value.Dict, v any, keys ...string) *value.Dict {
	if len(keys) > 1 {
		v = With(o.Dict(keys[0]), v, keys[1:]...)
	}
	return o.Copy().Set(keys[0], v)
}
