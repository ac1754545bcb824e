package py

import "goplay/internal/base/value"

// Class is a value's `__class__`, whose `__name__` older playbooks read in place of `type_debug`.
type Class string

// TypeName implements value.Object.
func (Class) TypeName() string { return "type" }

func (c Class) String() string { return "<class '" + string(c) + "'>" }

// Attribute implements HasAttributes.
func (c Class) Attribute(name string) (value.Value, bool) {
	if name == "__name__" {
		return string(c), true
	}
	return c.classMember(name)
}

// ClassOf names v's type as Ansible does up to 2.18, where each kind of text has a class of its own.
func ClassOf(v value.Value) Class {
	switch v := v.(type) {
	case value.Unsafe:
		return "AnsibleUnsafeText"
	case *value.Vaulted:
		return "AnsibleVaultEncryptedUnicode"
	case *value.Literal:
		switch {
		case v.Secret != nil:
			return ClassOf(v.Secret)
		case v.Tainted:
			return "NativeJinjaUnsafeText"
		case v.Textual:
			return "NativeJinjaText"
		case !v.Computed:
			return "AnsibleUnicode"
		}
	}
	return Class(value.TypeName(v))
}

// DictType is `dict`, which templates call, and ask for its methods.
type DictType struct{ Function }

// Attribute implements HasAttributes. Any method but fromkeys takes its dict as the first argument.
func (*DictType) Attribute(name string) (value.Value, bool) {
	if name == "fromkeys" {
		return Attribute(value.NewDict(0), name)
	}
	if !isDictMethod(name) {
		return nil, false
	}
	return &Function{Name: name, Run: func(args Args) (value.Value, error) {
		if len(args.Positional) == 0 || value.TypeName(args.Positional[0]) != "dict" {
			return nil, TypeErrorf("unbound method dict.%s() needs a dict as its first argument", name)
		}
		receiver := args.Positional[0]
		args.Positional = args.Positional[1:]
		return CallMethod(receiver, name, args)
	}}, true
}
