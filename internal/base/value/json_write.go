package value

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// JSONOptions are the arguments of Python's json.dumps.
type JSONOptions struct {
	Indent   string // "" puts everything on one line
	Newlines bool   // one item a line even with no Indent, as indent=0 does
	SortKeys bool
	// KeysAsText sorts keys by the text that is written for them, whatever their types.
	KeysAsText bool
	ASCII      bool
	// The separators default to Python's: ", " ("," when indenting) and ": ".
	ItemSeparator, KeySeparator string
	// KeepVault writes {"__ansible_vault": envelope} in place of a WrappedSecret, and RefuseVault fails on one.
	KeepVault, RefuseVault bool
	// RefuseVaultKeys fails on a secret that is a key.
	RefuseVaultKeys bool
	// KeepUnsafe writes unsafe text as {"__ansible_unsafe": text}.
	KeepUnsafe bool
}

// JSON is Python's json.dumps with Ansible's encoder.
func JSON(v Value, options JSONOptions) (string, error) {
	w := jsonWriter{JSONOptions: options}
	w.Newlines = w.Newlines || w.Indent != ""
	if w.Newlines {
		w.ItemSeparator = cmp.Or(w.ItemSeparator, ",")
	}
	w.ItemSeparator, w.KeySeparator = cmp.Or(w.ItemSeparator, ", "), cmp.Or(w.KeySeparator, ": ")
	if err := w.value(v, 0); err != nil {
		return "", err
	}
	return string(w.out), nil
}

type jsonWriter struct {
	JSONOptions
	out []byte
}

// jsonScalar gives the JSON of null, a boolean or a number.
func jsonScalar(v Value) (string, bool) {
	switch v := v.(type) {
	case nil:
		return "null", true
	case bool:
		return strconv.FormatBool(v), true
	case int, *big.Int:
		return Repr(v), true
	case float64:
		switch {
		case math.IsNaN(v):
			return "NaN", true
		case math.IsInf(v, 0):
			return strings.Replace(FloatText(v), "inf", "Infinity", 1), true
		}
		return FloatText(v), true
	}
	return "", false
}

func (w *jsonWriter) value(v Value, depth int) error {
	if depth > maxJSONDepth {
		return errors.New("maximum recursion depth exceeded while encoding a JSON object")
	}
	switch v := v.(type) {
	case string:
		w.text(v)
	case Markup:
		w.text(string(v))
	case *Literal:
		if v.Wrapped {
			return w.secret(v.Secret, depth)
		}
		w.text(v.Text)
	case Unsafe:
		if w.KeepUnsafe {
			return w.object([]entry{{"__ansible_unsafe", string(v)}}, depth)
		}
		w.text(string(v))
	case *Vaulted:
		return w.secret(v, depth)
	case Date:
		w.text(Str(v))
	case DateTime:
		w.text(v.ISO("T"))
	case *List:
		return w.array(v.Items, depth)
	case Tuple:
		return w.array(v, depth)
	case *Dict:
		if v == nil {
			return w.object(nil, depth)
		}
		return w.object(v.entries, depth)
	case Mapping:
		return w.mapping(v, depth)
	default:
		text, ok := jsonScalar(v)
		if !ok {
			return fmt.Errorf("Object of type %s is not JSON serializable", TypeName(v))
		}
		w.out = append(w.out, text...)
	}
	return nil
}

func (w *jsonWriter) secret(v *Vaulted, depth int) error {
	if w.KeepVault {
		return w.object([]entry{{VaultKey, v.Envelope}}, depth)
	}
	if w.RefuseVault {
		return errors.New("Object of type AnsibleVaultEncryptedUnicode is not JSON serializable")
	}
	text, err := v.Open()
	w.text(text)
	return err
}

func (w *jsonWriter) newline(depth int) {
	if w.Newlines {
		w.out = append(w.out, '\n')
		for range depth {
			w.out = append(w.out, w.Indent...)
		}
	}
}

func (w *jsonWriter) container(brackets string, count, depth int, item func(i int) error) error {
	w.out = append(w.out, brackets[0])
	for i := range count {
		if i > 0 {
			w.out = append(w.out, w.ItemSeparator...)
		}
		w.newline(depth + 1)
		if err := item(i); err != nil {
			return err
		}
	}
	if count > 0 {
		w.newline(depth)
	}
	w.out = append(w.out, brackets[1])
	return nil
}

func (w *jsonWriter) array(items []Value, depth int) error {
	return w.container("[]", len(items), depth, func(i int) error { return w.value(items[i], depth+1) })
}

func (w *jsonWriter) mapping(m Mapping, depth int) error {
	var entries []entry
	for _, key := range m.Keys() {
		v, _, err := m.Item(key)
		if err != nil {
			return err
		}
		entries = append(entries, entry{key, v})
	}
	return w.object(entries, depth)
}

func (w *jsonWriter) object(entries []entry, depth int) (err error) {
	if w.SortKeys && len(entries) > 1 {
		if entries, err = w.sorted(entries); err != nil {
			return err
		}
	}
	return w.container("{}", len(entries), depth, func(i int) error {
		if w.RefuseVaultKeys && SecretOf(entries[i].key) != nil {
			return errors.New("keys must be str, int, float, bool or None, not AnsibleVaultEncryptedUnicode")
		}
		key, ok := jsonKey(entries[i].key)
		if !ok {
			return fmt.Errorf("keys must be str, int, float, bool or None, not %s", TypeName(entries[i].key))
		}
		w.text(key)
		w.out = append(w.out, w.KeySeparator...)
		return w.value(entries[i].value, depth+1)
	})
}

func jsonKey(key Value) (string, bool) {
	if text, ok := AsString(key); ok {
		return text, true
	}
	return jsonScalar(key)
}

// sorted fails on keys that Python can't compare, as its json.dumps does.
func (w *jsonWriter) sorted(entries []entry) (sorted []entry, err error) {
	textOf := AsString
	if w.KeysAsText {
		textOf = jsonKey
	}
	sorted = slices.Clone(entries)
	slices.SortFunc(sorted, func(a, b entry) int {
		x, xText := textOf(a.key)
		if y, yText := textOf(b.key); xText && yText {
			return strings.Compare(x, y)
		}
		if x, y := exactNumber(a.key), exactNumber(b.key); x != nil && y != nil {
			return x.Cmp(y)
		}
		if err == nil {
			err = fmt.Errorf("'<' not supported between instances of '%s' and '%s'", TypeName(a.key), TypeName(b.key))
		}
		return 0
	})
	return sorted, err
}

func (w *jsonWriter) text(text string) {
	out, from := append(w.out, '"'), 0
	for i := 0; i < len(text); {
		c := text[i]
		if c >= ' ' && c != '"' && c != '\\' && (c < 0x7f || !w.ASCII) {
			i++
			continue
		}
		out = append(out, text[from:i]...)
		r, size := utf8.DecodeRuneInString(text[i:])
		switch short := strings.IndexByte("\"\\\b\f\n\r\t", c); {
		case short >= 0:
			out = append(out, '\\', `"\bfnrt`[short])
		case r == utf8.RuneError && size == 1: // as Python's surrogateescape
			out = fmt.Appendf(out, `\udc%02x`, c)
		case r > 0xffff:
			high, low := utf16.EncodeRune(r)
			out = fmt.Appendf(out, `\u%04x\u%04x`, high, low)
		default:
			out = fmt.Appendf(out, `\u%04x`, r)
		}
		i += size
		from = i
	}
	w.out = append(append(out, text[from:]...), '"')
}
