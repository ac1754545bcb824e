package module

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"goplay/internal/base/value"
)

func (b *binder) convertParam(p *Param, values *value.Dict, within []string) error {
	v, given := values.Get(p.Name)
	if !given || v == nil && (b.dialect.NullSkipsConversion || !p.Required && p.Default == nil) {
		return nil
	}
	if err := checkGroups(p, v); err != nil {
		return err
	}
	converted, err := b.convert(p.Type, v)
	if err != nil {
		return fmt.Errorf("argument '%s' is of type %s%s and we were unable to convert to %s: %w",
			p.Name, b.typeName(v), inOption(within, "."), p.Type.name(), err)
	}
	if list, ok := converted.(*value.List); ok && p.Elements != "" {
		items := make([]value.Value, len(list.Items))
		for i, item := range list.Items {
			if items[i], err = b.convert(p.Elements, item); err != nil {
				return fmt.Errorf("Elements value for option '%s'%s is of type %s and we were unable to convert to %s: %w",
					p.Name, inOption(within, ""), b.typeName(item), p.Elements, err)
			}
		}
		converted = value.NewList(items...)
	}
	values.Put(p.Name, converted)
	return nil
}

// checkGroups refuses a value that can't hold the options of a parameter that has some.
func checkGroups(p *Param, v value.Value) error {
	if len(p.Options) == 0 {
		return nil
	}
	for _, group := range value.Listed(v) {
		_, isText := value.AsString(group)
		if _, isDict := group.(*value.Dict); !isDict && !isText {
			return fmt.Errorf("Value '%s' in the sub parameter field '%s' must be a %s, not '%s'",
				value.Str(group), p.Name, p.Type.name(), value.TypeName(group))
		}
	}
	return nil
}

func (t Type) name() string {
	if t == "" {
		return string(Str)
	}
	return string(t)
}

func inOption(within []string, end string) string {
	if len(within) == 0 {
		return ""
	}
	return " found in '" + strings.Join(within, " -> ") + "'" + end
}

func (b *binder) typeName(v value.Value) string {
	if b.dialect.BareTypeNames {
		return value.TypeName(v)
	}
	return className(v)
}

func className(v value.Value) string { return "<class '" + value.TypeName(v) + "'>" }

func cannotConvert(v value.Value, to string) error {
	return fmt.Errorf("%s cannot be converted to %s", className(v), to)
}

func (b *binder) convert(to Type, v value.Value) (value.Value, error) {
	switch to {
	case "", Str:
		return b.toText(v)
	case Path:
		text, err := b.toText(v)
		return b.expand(text), err
	case Bool:
		return toBool(v)
	case Int:
		return b.toInt(v)
	case Float:
		return toFloat(v)
	case List:
		return toList(v)
	case Dict:
		return toDict(v)
	case JSON, JSONArg:
		return toJSON(v)
	case Bytes:
		return toSize(v, "Byte", "B")
	case Bits:
		return toSize(v, "Bit", "b")
	}
	return v, nil
}

func (b *binder) toText(v value.Value) (string, error) {
	switch v := v.(type) {
	case value.Bytes:
		return string(v), nil
	case value.DateTime:
		return strings.Replace(value.Str(v), " ", "T", 1), nil
	case nil:
		if b.dialect.NullIsEmptyText {
			return "", nil
		}
		if !b.dialect.NullSkipsConversion {
			return "", errors.New("'None' is not a string and conversion is not allowed")
		}
	}
	return value.Str(v), nil
}

func toBool(v value.Value) (value.Value, error) {
	switch v.(type) {
	case bool, string, int, float64:
		if result, ok := value.AsBool(v); ok {
			return result, nil
		}
		return nil, Failf(nil, "The value '%s' is not a valid boolean.  Valid booleans include: "+
			"0, 1, '0', '1', 'f', 'false', 'n', 'no', 'off', 'on', 't', 'true', 'y', 'yes'", value.Str(v))
	}
	return nil, cannotConvert(v, "a bool")
}

// numberText strips what Python allows around and between a number's digits.
func numberText(text string) string {
	text = strings.TrimSpace(text)
	if strings.Contains(text, "__") || strings.Trim(text, "_") != text {
		return text
	}
	return strings.ReplaceAll(text, "_", "")
}

func (b *binder) toInt(v value.Value) (value.Value, error) {
	switch v := v.(type) {
	case int, *big.Int:
		return v, nil
	case bool:
		if v {
			return 1, nil
		}
		return 0, nil
	case string:
		if n, err := strconv.Atoi(numberText(v)); err == nil {
			return n, nil
		}
	}
	if !b.dialect.WholeFloatsAreInts {
		return nil, cannotConvert(v, "an int")
	}
	if f, err := toFloat(v); err == nil && f == math.Trunc(f) && math.Abs(f) < 1<<62 {
		return int(f), nil
	}
	return nil, fmt.Errorf("\"%s\" cannot be converted to an int", value.Repr(v))
}

func toFloat(v value.Value) (float64, error) {
	switch v := v.(type) {
	case float64:
		return v, nil
	case bool:
		if v {
			return 1, nil
		}
		return 0, nil
	case int, *big.Int, string:
		text := numberText(value.Str(v))
		if f, err := strconv.ParseFloat(text, 64); err == nil && !strings.ContainsAny(text, "xX") {
			return f, nil
		}
	}
	return 0, cannotConvert(v, "a float")
}

func toList(v value.Value) (value.Value, error) {
	switch v := v.(type) {
	case *value.List:
		return v, nil
	case value.Tuple:
		return value.NewList(v...), nil
	case string:
		return value.ListOf(strings.Split(v, ",")), nil
	case int, *big.Int, float64, bool, value.Date:
		return value.NewList(value.Str(v)), nil
	}
	return nil, cannotConvert(v, "a list")
}

func toJSON(v value.Value) (value.Value, error) {
	switch v := v.(type) {
	case string:
		return strings.TrimSpace(v), nil
	case *value.List, value.Tuple, *value.Dict:
		return value.JSON(v, value.JSONOptions{ASCII: true, ItemSeparator: ", ", KeySeparator: ": "})
	}
	return nil, cannotConvert(v, "a json string")
}

// toSize reads a size such as 1.5K, 2MB or "3 megabytes". The unit's second letter is B for bytes and b for bits.
func toSize(v value.Value, word, letter string) (value.Value, error) {
	text := strings.TrimSpace(value.Str(v))
	unit := strings.TrimLeft(text, "0123456789.")
	number, err := strconv.ParseFloat(text[:len(text)-len(unit)], 64)
	power := 0
	if unit = strings.TrimSpace(unit); unit != "" {
		power = strings.Index("BKMGTPEZY", strings.ToUpper(unit[:1]))
	}
	rightKind := len(unit) < 2 || unit[1:2] == letter || strings.Contains(strings.ToLower(unit), strings.ToLower(word))
	if err != nil || power < 0 || !rightKind {
		return nil, cannotConvert(v, "a "+word+" value")
	}
	size, _ := big.NewFloat(math.RoundToEven(math.Min(math.Ldexp(number, 10*power), math.MaxFloat64))).Int(nil)
	if size.IsInt64() {
		return int(size.Int64()), nil
	}
	return size, nil
}
