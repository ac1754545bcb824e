package py

import (
	"encoding/hex"
	"slices"
	"strings"
	"unicode/utf8"

	"goplay/internal/base/value"
	"goplay/internal/py/pycodec"
)

func bytesMethod(name string) Method {
	switch name {
	case "decode":
		return on(decode)
	case "hex":
		return on(bytesToHex)
	case "fromhex":
		return bytesFromHex
	case "splitlines":
		return on(splitByteLines)
	case "isascii":
		return query(func(raw value.Bytes) value.Value { return isASCII(string(raw)) })
	case "casefold", "encode", "format", "format_map", "maketrans", "translate",
		"isdecimal", "isidentifier", "isnumeric", "isprintable":
		return nil
	}
	if run := textMethod(name); run != nil {
		return throughText(run)
	}
	return nil
}

// throughText lets a method of str serve bytes, with one character standing for each byte.
func throughText(run Method) Method {
	return on(func(raw value.Bytes, args Args) (_ value.Value, err error) {
		widen := func(v value.Value) value.Value {
			if inner, isBytes := v.(value.Bytes); isBytes {
				return widenBytes(inner)
			}
			if _, isText := value.AsString(v); isText {
				err = wrongType(v, "a bytes-like object is required, not '%s'")
			}
			return v
		}
		args.Positional = value.MapLeaves(value.Tuple(args.Positional), false, widen).(value.Tuple)
		args.Keywords = slices.Clone(args.Keywords)
		for i, k := range args.Keywords {
			args.Keywords[i].Value = widen(k.Value)
		}
		if err != nil {
			return nil, err
		}
		v, err := run(widenBytes(raw), args)
		return value.MapLeaves(v, false, narrowText), err
	})
}

// privateUse begins the characters that have no case and are neither letters nor spaces, as bytes beyond ASCII are not.
const privateUse = 0xe000

func widenBytes(raw value.Bytes) string {
	var text strings.Builder
	for _, b := range []byte(raw) {
		r := rune(b)
		if r >= utf8.RuneSelf || 0x1c <= r && r <= 0x1f {
			r += privateUse
		}
		text.WriteRune(r)
	}
	return text.String()
}

func narrowText(v value.Value) value.Value {
	text, isText := v.(string)
	if !isText {
		return v
	}
	raw := make([]byte, 0, len(text))
	for _, r := range text {
		raw = append(raw, byte(r%privateUse))
	}
	return value.Bytes(raw)
}

// splitByteLines knows fewer line breaks than str's method does.
func splitByteLines(raw value.Bytes, args Args) (value.Value, error) {
	var keepEnds bool
	err := args.Bind("keepends?", &keepEnds)
	text := strings.NewReplacer("\v", string(rune(privateUse+'\v')), "\f", string(rune(privateUse+'\f'))).Replace(widenBytes(raw))
	return value.MapLeaves(value.ListOf(value.SplitLines(text, keepEnds)), false, narrowText), err
}

// bytesToHex counts its groups from the end, unless their size is negative.
func bytesToHex(raw value.Bytes, args Args) (value.Value, error) {
	separator, size := "", 1
	if err := args.Bind("sep?", &separator, "bytes_per_sep?", &size); err != nil {
		return nil, err
	}
	if len(separator) > 1 {
		return nil, ValueErrorf("sep must be length 1.")
	}
	var out strings.Builder
	for i := range len(raw) {
		if i > 0 && (size > 0 && (len(raw)-i)%size == 0 || size < 0 && i%size == 0) {
			out.WriteString(separator)
		}
		out.WriteString(hex.EncodeToString([]byte{raw[i]}))
	}
	return out.String(), nil
}

func bytesFromHex(_ value.Value, args Args) (value.Value, error) {
	var text string
	if err := args.bindPositional("string", &text); err != nil {
		return nil, err
	}
	var raw []byte
	for word := range strings.FieldsSeq(text) {
		var err error
		if raw, err = hex.AppendDecode(raw, []byte(word)); err != nil {
			return nil, ValueErrorf("non-hexadecimal number found in fromhex() arg")
		}
	}
	return value.Bytes(raw), nil
}

func escapeNonASCII(text string) string {
	escaped, _ := pycodec.Encode(text, "ascii", pycodec.HandlerNamed("backslashreplace")) // it can escape anything
	return escaped
}
