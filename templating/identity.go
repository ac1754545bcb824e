package templating

import "goplay/internal/base/value"

// identities gives lists and dicts the identity that they have in Ansible, for a template that writes YAML, where one
// object in two places becomes an anchor and an alias.
//
// goplay shares a variable's value among all who read it, but Ansible copies it for each reading. So while a render
// has identities, it makes those copies too.
type identities struct {
	// lasting holds the containers that came from variables or were arguments. From 2.19 Ansible wraps any other
	// anew wherever it meets it, so that it is never the same object twice.
	lasting map[value.Value]bool
	// bare holds the values of "{{ name }}", where the dialect gives each one object.
	bare map[string]value.Value
}

func newIdentities() *identities {
	return &identities{lasting: map[value.Value]bool{}, bare: map[string]value.Value{}}
}

// identities returns those of the render that t works for, or nil.
func (t *Templar) identities() *identities {
	if t.caller == nil {
		return nil
	}
	return t.caller.tracked
}

// receive copies v for one reading. An object that v holds twice is one object in the copy too.
func (ids *identities) receive(v value.Value, copies map[value.Value]value.Value) value.Value {
	if isContainer(v) && copies[v] != nil {
		return copies[v]
	}
	each := func(items []value.Value) []value.Value {
		copied := make([]value.Value, len(items))
		for i, item := range items {
			copied[i] = ids.receive(item, copies)
		}
		return copied
	}
	var copied value.Value
	switch v := v.(type) {
	case *value.List:
		copied = &value.List{Items: each(v.Items), Pos: v.Pos}
	case *value.Dict:
		copied = v.Map(func(item value.Value) value.Value { return ids.receive(item, copies) })
	case value.Tuple:
		return value.Tuple(each(v))
	default:
		return v
	}
	copies[v], ids.lasting[copied] = copied, true
	return copied
}

// pass notes that v is an argument.
func (ids *identities) pass(v value.Value) {
	if !isContainer(v) || ids.lasting[v] {
		return
	}
	ids.lasting[v] = true
	if d, ok := v.(*value.Dict); ok {
		for _, item := range d.All() {
			ids.pass(item)
		}
	}
	items, _ := value.AsItems(v)
	for _, item := range items {
		ids.pass(item)
	}
}

// HasIdentity reports whether v, if it is met twice, is the same object in Ansible too.
func (r *render) HasIdentity(v value.Value) bool {
	switch {
	case value.SecretOf(v) != nil:
		return r.engine.dialect.WrapsSecrets
	case r.tracked == nil:
		return false
	case r.engine.dialect.LazyContainers:
		return isContainer(v) && r.tracked.lasting[v]
	}
	return true
}
