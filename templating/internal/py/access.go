package py

import (
	"slices"
	"strings"

	"goplay/internal/base/value"
)

// GetAttr is Jinja's v.name: the attribute, or else the item, or else an undefined value.
func GetAttr(v value.Value, name string) (value.Value, error) {
	if d, ok := v.(*value.Dict); ok && !isDictMethod(name) {
		if item, found := d.Get(name); found {
			return item, nil
		}
	}
	if attribute, ok := Attribute(v, name); ok {
		return attribute, nil
	}
	return GetItem(v, name)
}

// GetItem is Jinja's v[key]: the item, or else the attribute, or else an undefined value.
func GetItem(v, key value.Value) (value.Value, error) {
	if u, ok := v.(*value.Undefined); ok {
		if u == Blank {
			return nil, &UndefinedError{u}
		}
		return u, nil
	}
	if err := Defined(key); err != nil {
		return nil, err
	}
	if item, found, err := Item(v, key); found || err != nil {
		return item, err
	}
	if name, ok := value.AsString(key); ok {
		if attribute, ok := Attribute(v, name); ok {
			return attribute, nil
		}
	}
	return Missing(v, key), nil
}

// Missing is the undefined value for a key that v lacks.
func Missing(v, key value.Value) *value.Undefined {
	owner := value.TypeName(v) + " object"
	switch v.(type) {
	case nil:
		owner = "None"
	case *value.Literal:
		owner = "ansible.parsing.yaml.objects.AnsibleUnicode object"
	case value.Unsafe:
		owner = "ansible.utils.unsafe_proxy.AnsibleUnsafeText object"
	case value.Mapping:
		switch owner {
		case "HostVars object":
			return Undefinedf("%s is undefined", value.Repr("hostvars["+value.Repr(key)+"]"))
		case "HostVarsVars object":
			owner = "ansible.vars.hostvars." + owner
		}
	}
	message := owner + " has no element " + value.Repr(key)
	if _, isText := value.AsString(key); isText {
		message = "'" + owner + "' has no attribute " + value.Repr(key)
	}
	return &value.Undefined{Message: message, Owner: value.TypeName(v), Key: key}
}

// Item is Python's v[key].
func Item(v, key value.Value) (item value.Value, found bool, err error) {
	switch v := v.(type) {
	case *value.Dict:
		if Hashable(key) == nil {
			item, found = v.Find(key)
		}
		return item, found, nil
	case value.Mapping:
		if name, ok := value.AsString(key); ok {
			return v.Item(name)
		}
		return nil, false, nil
	case NamedTuple:
		return Item(v.items, key)
	}
	i, ok := AsInt(key)
	if _, isRange := v.(Range); !ok || !isRange && !isSequence(v) {
		return nil, false, nil
	}
	size, _ := Len(v)
	if i < 0 {
		i += size
	}
	if i < 0 || i >= size {
		return nil, false, nil
	}
	switch v := v.(type) {
	case *value.List:
		return v.Items[i], true, nil
	case value.Tuple:
		return v[i], true, nil
	case value.Bytes:
		return int(v[i]), true, nil
	case Range:
		return v.At(i), true, nil
	}
	item, err = Slice(v, i, i+1, nil)
	return item, true, err
}

// Attribute is Python's getattr(v, name).
func Attribute(v value.Value, name string) (value.Value, bool) {
	if name == "__class__" {
		return ClassOf(v), true
	}
	if object, ok := v.(HasAttributes); ok {
		return object.Attribute(name)
	}
	if field, ok := fieldOf(v, name); ok {
		return field, true
	}
	if run := FindMethod(v, name); run != nil {
		return boundMethod(v, name, run), true
	}
	return nil, false
}

func fieldOf(v value.Value, name string) (value.Value, bool) {
	switch v := v.(type) {
	case value.Date, value.DateTime, TimeDelta:
		return timeField(v, name)
	case value.Tuple:
		// The groupby filter's pairs have names.
		if at := slices.Index([]string{"grouper", "list"}, name); at >= 0 && len(v) == 2 {
			return v[at], true
		}
	case Range:
		return value.DictOf("start", v.Start, "stop", v.Stop, "step", v.Step).Get(name)
	case float64:
		return value.DictOf("real", v, "imag", 0.0).Get(name)
	}
	if n, ok := AsBig(v); ok {
		return value.DictOf("real", FromBig(n), "imag", 0, "numerator", FromBig(n), "denominator", 1).Get(name)
	}
	return nil, false
}

// Method is a method of one of Python's own types.
type Method func(receiver value.Value, args Args) (value.Value, error)

// FindMethod returns the receiver's method of that name, or nil.
func FindMethod(receiver value.Value, name string) Method {
	if strings.HasPrefix(name, "__") {
		return specialMethod(receiver, name)
	}
	switch typed := receiver.(type) {
	case string, value.Unsafe, *value.Literal:
		return textMethod(name)
	case value.Markup:
		return markupMethod(name)
	case View:
		return setMethod(typed, name)
	case *value.Dict:
		return dictMethod(name)
	case DictView:
		return dictViewMethod(name)
	case value.Mapping:
		return mappingMethod(name)
	case *value.List:
		return listMethod(name)
	case value.Tuple, Range:
		return tupleMethod(name)
	case value.Bytes:
		return bytesMethod(name)
	case value.Date, value.DateTime, TimeDelta:
		return timeMethod(receiver, name)
	}
	return numberMethod(receiver, name)
}

// CallMethod calls one of the receiver's methods.
func CallMethod(receiver value.Value, name string, args Args) (value.Value, error) {
	run := FindMethod(receiver, name)
	if run == nil {
		return nil, wrongType(receiver, "'%s' object has no attribute '"+name+"'")
	}
	args.Name = name
	return run(receiver, args)
}

// Mutates reports whether a method of that name changes a list or a dict.
func Mutates(name string) bool {
	switch name {
	case "append", "extend", "insert", "remove", "pop", "clear", "sort", "reverse",
		"update", "setdefault", "popitem", "__setitem__", "__delitem__":
		return true
	}
	return false
}
