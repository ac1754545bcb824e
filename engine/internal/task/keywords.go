package task

import (
	"strconv"
	"strings"

	"goplay/engine/internal/playbook"
	"goplay/internal/base/diag"
	"goplay/internal/base/value"
	"goplay/templating"
)

// Keywords evaluates a step's keywords. The first error stays in Err, and later reads give their fallback.
type Keywords struct {
	Step    *playbook.Context
	Templar *templating.Templar
	Err     error
}

// Value returns the innermost value of a keyword that isn't `omit`, or nil.
func (k *Keywords) Value(keyword playbook.Keyword) value.Value {
	for s := k.Step.Setting(keyword); s != nil; s = s.Outer {
		if v := k.resolve(keyword.String(), s.Value); !value.IsOmit(v) {
			return v
		}
	}
	return nil
}

// Option returns the value of one of options, or nil.
func (k *Keywords) Option(options *value.Dict, name string) value.Value {
	if v := k.resolve(name, options.Value(name)); !value.IsOmit(v) {
		return v
	}
	return nil
}

func (k *Keywords) resolve(name string, raw value.Value) value.Value {
	v, err := k.Templar.Resolve(raw)
	if templating.IsUndefined(err) {
		err = diag.Errorf(value.PosOf(raw), "The field '%s' has an invalid value, which includes an undefined variable. The error was: %w", name, err)
	}
	k.fail(err)
	return v
}

func (k *Keywords) fail(err error) {
	if k.Err == nil {
		k.Err = err
	}
}

func (k *Keywords) invalid(name string, v value.Value, kind string) {
	pos := value.PosOf(v)
	k.fail(diag.Syntaxf(pos, "the field '%s' has an invalid value (%s), and could not be converted to %s.", name, value.Repr(v), kind))
}

// Text returns a keyword as text, or "".
func (k *Keywords) Text(keyword playbook.Keyword) string {
	if v := k.Value(keyword); v != nil {
		return value.Str(v)
	}
	return ""
}

// Bool returns a keyword as a boolean.
func (k *Keywords) Bool(keyword playbook.Keyword, fallback bool) bool {
	return k.AsBool(keyword.String(), k.Value(keyword), fallback)
}

// Int returns a keyword as an integer.
func (k *Keywords) Int(keyword playbook.Keyword, fallback int) int {
	return int(k.AsNumber(keyword.String(), k.Value(keyword), float64(fallback)))
}

// BoolOption returns an option as a boolean.
func (k *Keywords) BoolOption(options *value.Dict, name string, fallback bool) bool {
	return k.AsBool(name, k.Option(options, name), fallback)
}

// NumberOption returns an option as a number.
func (k *Keywords) NumberOption(options *value.Dict, name string, fallback float64) float64 {
	return k.AsNumber(name, k.Option(options, name), fallback)
}

// AsBool converts the value of the keyword called name.
func (k *Keywords) AsBool(name string, v value.Value, fallback bool) bool {
	if v == nil {
		return fallback
	}
	b, ok := value.AsBool(v)
	if !ok {
		k.invalid(name, v, "bool. The value '"+value.Str(v)+"' is not a valid boolean.  Valid booleans include: true, false, yes, no, on, off, 1, 0")
		return fallback
	}
	return b
}

// AsNumber converts the value of the keyword called name.
func (k *Keywords) AsNumber(name string, v value.Value, fallback float64) float64 {
	switch v := v.(type) {
	case nil:
		return fallback
	case bool:
		if v {
			return 1
		}
		return 0
	}
	n, err := strconv.ParseFloat(strings.TrimSpace(value.Str(v)), 64)
	if err != nil {
		k.invalid(name, v, "a number")
		return fallback
	}
	return n
}

// When evaluates the step's conditions, outermost first, and returns the one that is false, if any is.
func (k *Keywords) When() (holds bool, falseCondition value.Value, err error) {
	return k.when(k.Step.Setting(playbook.When))
}

func (k *Keywords) when(s *playbook.Setting) (bool, value.Value, error) {
	if s == nil {
		return true, nil, nil
	}
	if holds, condition, err := k.when(s.Outer); !holds {
		return false, condition, err
	}
	return k.All(s.Value)
}

// All evaluates one condition or a list of them.
func (k *Keywords) All(conditions value.Value) (holds bool, falseCondition value.Value, err error) {
	for _, condition := range value.Listed(conditions) {
		if holds, err := k.Templar.Condition(condition); !holds || err != nil {
			return false, condition, err
		}
	}
	return true, nil, nil
}
