package connection

import (
	"fmt"

	"goplay/internal/base/value"
)

// Variables evaluates one of the target host's variables.
type Variables = func(name string) (v value.Value, found bool, err error)

// options reads connection options from variables, and keeps the first error.
type options struct {
	variable Variables
	err      error
}

// value gives the first of the named variables that has one, so the most specific name goes first.
func (o *options) value(names ...string) (name string, v value.Value) {
	for _, name := range names {
		v, found, err := o.variable(name)
		if vaulted, ok := v.(*value.Vaulted); ok {
			v, err = vaulted.Open()
		}
		if err != nil {
			o.fail(err)
		} else if found && v != nil && !value.IsOmit(v) {
			return name, v
		}
	}
	return "", nil
}

func (o *options) fail(err error) {
	if o.err == nil {
		o.err = err
	}
}

func (o *options) text(fallback string, names ...string) string {
	if _, v := o.value(names...); v != nil {
		return value.Str(v)
	}
	return fallback
}

func (o *options) flag(fallback bool, names ...string) bool {
	name, v := o.value(names...)
	if v == nil {
		return fallback
	}
	on, ok := value.AsBool(v)
	if !ok {
		o.fail(fmt.Errorf("%s has an invalid value (%s), and could not be converted to bool", name, value.Repr(v)))
	}
	return on
}

func (o *options) dict(names ...string) *value.Dict {
	name, v := o.value(names...)
	d, ok := v.(*value.Dict)
	if v != nil && !ok {
		o.fail(fmt.Errorf("%s must be a mapping, not %s", name, value.TypeName(v)))
	}
	return d
}
