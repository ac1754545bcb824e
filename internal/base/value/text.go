package value

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Str is Python's str(v).
func Str(v Value) string {
	if text, ok := AsString(v); ok {
		return text
	}
	switch v := v.(type) {
	case Date:
		return v.Format("2006-01-02")
	case DateTime:
		return v.ISO(" ")
	case interface{ Text() string }:
		return v.Text()
	case *Vaulted:
		text, _ := v.Open() // templating opens a secret first, and reports the failure
		return text
	}
	return Repr(v)
}

// Repr is Python's repr(v).
func Repr(v Value) string {
	switch v := v.(type) {
	case nil:
		return "None"
	case bool:
		if v {
			return "True"
		}
		return "False"
	case int:
		return strconv.Itoa(v)
	case *big.Int:
		return v.String()
	case float64:
		return FloatText(v)
	case string, Unsafe, *Literal, *Vaulted:
		return quote(Str(v), false)
	case Markup:
		return "Markup(" + quote(string(v), false) + ")"
	case Bytes:
		return "b" + quote(string(v), true)
	case *List:
		return "[" + reprItems(v.Items) + "]"
	case Tuple:
		if len(v) == 1 {
			return "(" + Repr(v[0]) + ",)"
		}
		return "(" + reprItems(v) + ")"
	case *Dict:
		parts := make([]string, 0, v.Len())
		for key, item := range v.All() {
			parts = append(parts, Repr(key)+": "+Repr(item))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case Date:
		return fmt.Sprintf("datetime.date(%d, %d, %d)", v.Year(), v.Month(), v.Day())
	case DateTime:
		return reprDateTime(v)
	case *Undefined:
		return "AnsibleUndefined"
	case fmt.Stringer:
		return v.String()
	}
	return "<" + TypeName(v) + ">"
}

func reprItems(items []Value) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = Repr(item)
	}
	return strings.Join(parts, ", ")
}

// FloatText is Python's repr of a float.
func FloatText(f float64) string {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return "nan"
	case math.IsInf(f, 1):
		return "inf"
	case math.IsInf(f, -1):
		return "-inf"
	case size >= 1e16 || size != 0 && size < 1e-4:
		return strconv.FormatFloat(f, 'e', -1, 64)
	case f == math.Trunc(f):
		return strconv.FormatFloat(f, 'f', 1, 64)
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}

func quote(text string, binary bool) string {
	mark := '\''
	if strings.Contains(text, "'") && !strings.Contains(text, `"`) {
		mark = '"'
	}
	out := append(make([]byte, 0, len(text)+2), byte(mark))
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if binary {
			r, size = rune(text[0]), 1
		} else if r == utf8.RuneError && size == 1 {
			r = 0xdc00 + rune(text[0]) // as Python's surrogateescape
		}
		text = text[size:]
		switch {
		case r == mark || r == '\\':
			out = append(out, '\\', byte(r))
		case r == '\n':
			out = append(out, `\n`...)
		case r == '\r':
			out = append(out, `\r`...)
		case r == '\t':
			out = append(out, `\t`...)
		case unicode.IsPrint(r) && (!binary || r < utf8.RuneSelf):
			out = utf8.AppendRune(out, r)
		case r < 0x100:
			out = fmt.Appendf(out, `\x%02x`, r)
		case r < 0x10000:
			out = fmt.Appendf(out, `\u%04x`, r)
		default:
			out = fmt.Appendf(out, `\U%08x`, r)
		}
	}
	return string(append(out, byte(mark)))
}

// TypeName is Python's name for v's type. All text but Markup is "str".
func TypeName(v Value) string {
	switch v := v.(type) {
	case nil:
		return "NoneType"
	case bool:
		return "bool"
	case int, *big.Int:
		return "int"
	case float64:
		return "float"
	case string, Unsafe, *Literal, *Vaulted:
		return "str"
	case Markup:
		return "Markup"
	case Bytes:
		return "bytes"
	case *List:
		return "list"
	case Tuple:
		return "tuple"
	case *Dict:
		return "dict"
	case Date:
		return "date"
	case DateTime:
		return "datetime"
	case *Undefined:
		return "AnsibleUndefined"
	case Object:
		return v.TypeName()
	}
	return fmt.Sprintf("%T", v)
}
