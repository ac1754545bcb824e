package filters

import (
	"errors"
	"fmt"
	"strings"

	"goplay/internal/base/value"
	"goplay/templating/internal/py"
)

func fallback(_ Context, input Value, args Args) (Value, error) {
	var otherwise Value = ""
	whenFalse := false
	if err := args.Bind("default_value?", &otherwise, "boolean?", &whenFalse); err != nil {
		return nil, err
	}
	if _, undefined := input.(*value.Undefined); undefined {
		return otherwise, nil
	}
	if whenFalse {
		if truth, err := py.Truth(input); !truth {
			return otherwise, err
		}
	}
	return input, nil
}

func mandatory(_ Context, input Value, args Args) (Value, error) {
	var message Value
	if err := args.Bind("msg?", &message); err != nil {
		return nil, err
	}
	undefined, missing := input.(*value.Undefined)
	switch {
	case !missing:
		return input, nil
	case message != nil:
		return nil, errors.New(value.Str(message))
	}
	name := undefined.Name
	if attribute, isAttribute := value.AsString(undefined.Key); isAttribute {
		name = attribute
	}
	if name != "" {
		name = "'" + name + "' "
	}
	return nil, errors.New("Mandatory variable " + name + " not defined.")
}

func ternary(_ Context, input Value, args Args) (Value, error) {
	var whenTrue, whenFalse, whenNone Value
	if err := args.Bind("true_val", &whenTrue, "false_val", &whenFalse, "none_val?", &whenNone); err != nil {
		return nil, err
	}
	if input == nil && whenNone != nil {
		return whenNone, nil
	}
	truth, err := py.Truth(input)
	if truth {
		return whenTrue, nil
	}
	return whenFalse, err
}

func toBool(c Context, input Value, args Args) (Value, error) {
	if err := args.Bind(); err != nil {
		return nil, err
	}
	if truth, ok := input.(bool); ok {
		return truth, nil
	}
	truth, recognised := value.Equal(input, 1), value.Equal(input, 1) || value.Equal(input, 0)
	if text, ok := value.AsString(input); ok {
		switch strings.ToLower(text) {
		case "yes", "on", "1", "true":
			return true, nil
		case "no", "off", "0", "false":
			return false, nil
		}
	}
	if !c.Settings().Dialect.BoolAlwaysBoolean {
		if input == nil {
			return nil, nil
		}
	} else if !recognised {
		c.Deprecate(fmt.Sprintf("The `bool` filter coerced an invalid value (%s) to False.", value.TypeName(input)))
	}
	return truth, nil
}

func typeDebug(c Context, input Value, args Args) (Value, error) {
	name := value.TypeName(input)
	if c.Settings().Dialect.PlainTypeNames {
		switch input.(type) {
		case *value.Undefined:
			name = "UndefinedMarker"
		case *value.Vaulted:
			name = "EncryptedString"
		}
		return name, args.Bind()
	}
	return string(py.ClassOf(input)), args.Bind()
}

func attr(_ Context, input Value, args Args) (Value, error) {
	var name string
	if err := args.Bind("name", &name); err != nil {
		return nil, err
	}
	if found, ok := py.Attribute(input, name); ok {
		return found, nil
	}
	return py.Missing(input, name), nil
}

func extract(_ Context, key Value, args Args) (Value, error) {
	var container, more Value
	if err := args.Bind("container", &container, "morekeys?", &more); err != nil {
		return nil, err
	}
	keys := []Value{key}
	if list, ok := more.(*value.List); ok {
		keys = append(keys, list.Items...)
	} else if more != nil {
		keys = append(keys, more)
	}
	return follow(container, keys)
}

// follow indexes v by each key in turn. Whatever is missing stays undefined.
func follow(v Value, keys []Value) (Value, error) {
	for _, key := range keys {
		if _, undefined := v.(*value.Undefined); undefined {
			break
		}
		var err error
		if v, err = py.GetItem(v, key); err != nil {
			return nil, err
		}
	}
	return v, nil
}

// pyType is how Python prints type(v).
func pyType(v Value) string { return "<class '" + value.TypeName(v) + "'>" }

// strictText returns input's text, for a filter that takes no other type.
func strictText(input Value, args Args) (string, error) {
	text, ok := value.AsString(input)
	if !ok {
		return "", py.TypeErrorf("%s expects a string, got %s instead", args.Name, pyType(input))
	}
	return text, nil
}

// bindText binds the arguments of a filter that takes only text.
func bindText(input Value, args Args, pairs ...any) (string, error) {
	if err := args.Bind(pairs...); err != nil {
		return "", err
	}
	return strictText(input, args)
}

// bindAsText binds the arguments of a filter that turns any input into text.
func bindAsText(input Value, args Args, pairs ...any) (string, error) {
	if err := args.Bind(pairs...); err != nil {
		return "", err
	}
	if raw, ok := input.(value.Bytes); ok {
		return string(raw), nil
	}
	return py.Str(input)
}

// bindItems binds the arguments of a filter that iterates over its input. Don't change the result.
func bindItems(input Value, args Args, pairs ...any) ([]Value, error) {
	if err := args.Bind(pairs...); err != nil {
		return nil, err
	}
	return py.Iterate(input)
}
