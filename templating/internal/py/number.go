package py

import (
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode"

	"goplay/internal/base/value"
)

// AsInt returns an int, or a bool as one.
func AsInt(v value.Value) (int, bool) {
	switch v := v.(type) {
	case int:
		return v, true
	case bool:
		if v {
			return 1, true
		}
		return 0, true
	}
	return 0, false
}

// AsBig returns an integer of any size. Don't change the result.
func AsBig(v value.Value) (*big.Int, bool) {
	if n, ok := AsInt(v); ok {
		return big.NewInt(int64(n)), true
	}
	n, ok := v.(*big.Int)
	return n, ok
}

// FromBig returns n as an int where it fits.
func FromBig(n *big.Int) value.Value {
	if n.IsInt64() {
		return int(n.Int64())
	}
	return n
}

// AsFloat returns any number as a float.
func AsFloat(v value.Value) (float64, bool) {
	switch v := v.(type) {
	case float64:
		return v, true
	case *big.Int:
		f, _ := v.Float64()
		return f, true
	}
	n, ok := AsInt(v)
	return float64(n), ok
}

// ToInt is Python's int(v).
func ToInt(v value.Value) (value.Value, error) {
	if text, ok := value.AsString(v); ok {
		return ParseInt(text, 10)
	}
	switch v := v.(type) {
	case int, *big.Int:
		return v, nil
	case bool:
		n, _ := AsInt(v)
		return n, nil
	case value.Bytes:
		return ParseInt(string(v), 10)
	case float64:
		if math.IsNaN(v) {
			return nil, ValueErrorf("cannot convert float NaN to integer")
		}
		if math.IsInf(v, 0) {
			return nil, Errorf("OverflowError", "cannot convert float infinity to integer")
		}
		n, _ := big.NewFloat(v).Int(nil)
		return FromBig(n), nil
	}
	return nil, wrongType(v, "int() argument must be a string, a bytes-like object or a real number, not '%s'")
}

// wrongType is a TypeError that names v's type, unless v is undefined.
func wrongType(v value.Value, format string) error {
	if err := Defined(v); err != nil {
		return err
	}
	return TypeErrorf(format, value.TypeName(v))
}

// maxIntDigits is Python's own limit on reading a decimal integer.
const maxIntDigits = 4300

// ParseInt is Python's int(text, base).
func ParseInt(text string, base int) (value.Value, error) {
	if base == 10 {
		if n, err := strconv.Atoi(text); err == nil {
			return n, nil
		}
	}
	if base != 0 && base < 2 || base > 36 {
		return nil, ValueErrorf("int() base must be >= 2 and <= 36, or 0")
	}
	sign, digits := cutSign(strings.ToLower(asciiDigits(text)))
	radix := base
	if len(digits) > 2 && digits[0] == '0' {
		if prefixed := map[byte]int{'x': 16, 'o': 8, 'b': 2}[digits[1]]; prefixed != 0 && (base == 0 || base == prefixed) {
			radix, digits = prefixed, strings.TrimPrefix(digits[2:], "_")
		}
	}
	valid := !strings.ContainsAny(digits, "+-") && !strings.Contains("_"+digits+"_", "__")
	if radix == 0 {
		radix = 10
		valid = valid && (digits[0] != '0' || strings.Trim(digits, "0_") == "")
	}
	if valid && (radix != 10 || len(digits) <= maxIntDigits) {
		if n, ok := new(big.Int).SetString(sign+strings.ReplaceAll(digits, "_", ""), radix); ok {
			return FromBig(n), nil
		}
	}
	return nil, ValueErrorf("invalid literal for int() with base %d: %s", base, value.Repr(text))
}

func cutSign(text string) (sign, rest string) {
	if text != "" && (text[0] == '-' || text[0] == '+') {
		return text[:1], text[1:]
	}
	return "", text
}

// asciiDigits trims text, and spells the digits of other scripts in ASCII.
func asciiDigits(text string) string {
	return strings.Map(func(r rune) rune {
		if r < unicode.MaxASCII || !unicode.IsDigit(r) {
			return r
		}
		first := r
		for unicode.IsDigit(first - 1) {
			first--
		}
		return '0' + (r-first)%10
	}, strings.TrimSpace(text))
}

// ToFloat is Python's float(v).
func ToFloat(v value.Value) (float64, error) {
	if f, ok := AsFloat(v); ok {
		if _, huge := v.(*big.Int); huge && math.IsInf(f, 0) {
			return 0, Errorf("OverflowError", "int too large to convert to float")
		}
		return f, nil
	}
	text, ok := value.AsString(v)
	if raw, isBytes := v.(value.Bytes); isBytes {
		text, ok = string(raw), true
	}
	if !ok {
		return 0, wrongType(v, "float() argument must be a string or a real number, not '%s'")
	}
	digits := asciiDigits(text)
	if _, unsigned := cutSign(digits); strings.EqualFold(unsigned, "nan") {
		return math.NaN(), nil
	}
	f, err := strconv.ParseFloat(digits, 64)
	if err != nil && !errors.Is(err, strconv.ErrRange) || strings.ContainsAny(digits, "xX") {
		return 0, ValueErrorf("could not convert string to float: %s", value.Repr(text))
	}
	return f, nil
}

// AsDict returns a dict, or all the items of a value.Mapping as one.
func AsDict(v value.Value) (d *value.Dict, ok bool, err error) {
	switch v := v.(type) {
	case *value.Dict:
		return v, true, nil
	case value.Mapping:
		keys := v.Keys()
		d = value.NewDict(len(keys))
		for _, key := range keys {
			item, _, err := v.Item(key)
			if err != nil {
				return nil, true, err
			}
			d.Put(key, item)
		}
		return d, true, nil
	}
	return nil, false, nil
}
