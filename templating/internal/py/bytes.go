package py

import (
	"encoding/hex"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"

	"goplay/internal/base/value"
)

// codec finds an encoding by one of Python's names.
func codec(name string) (encoding.Encoding, error) {
	registered := strings.ReplaceAll(strings.ToLower(name), "_", "-")
	switch squeezed := strings.ReplaceAll(registered, "-", ""); {
	case squeezed == "utf8":
		return unicode.UTF8, nil
	case squeezed == "utf16":
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), nil
	case squeezed == "ascii":
		registered = "us-ascii"
	case strings.HasPrefix(squeezed, "latin"):
		registered = squeezed
	case strings.HasPrefix(squeezed, "utf16"):
		registered = "utf-" + squeezed[len("utf"):]
	case strings.HasPrefix(squeezed, "cp125"):
		registered = "windows-" + squeezed[len("cp"):]
	}
	if found, _ := ianaindex.IANA.Encoding(registered); found != nil {
		return found, nil
	}
	return nil, Errorf("LookupError", "unknown encoding: %s", name)
}

func bindCodec(args Args) (found encoding.Encoding, name, onError string, err error) {
	name, onError = "utf-8", "strict"
	if err = args.Bind("encoding?", &name, "errors?", &onError); err == nil {
		found, err = codec(name)
	}
	return found, name, onError, err
}

func encode(text string, args Args) (value.Value, error) {
	found, name, onError, err := bindCodec(args)
	if err != nil {
		return nil, err
	}
	if whole, err := found.NewEncoder().String(text); err == nil {
		return value.Bytes(whole), nil
	}
	var out strings.Builder
	for _, r := range text {
		encoded, err := found.NewEncoder().String(string(r))
		switch {
		case err == nil:
			out.WriteString(encoded)
		case onError == "replace":
			out.WriteByte('?')
		case onError == "xmlcharrefreplace":
			fmt.Fprintf(&out, "&#%d;", r)
		case onError == "backslashreplace":
			out.WriteString(escapeNonASCII(string(r)))
		case onError != "ignore":
			return nil, Errorf("UnicodeEncodeError", "'%s' codec can't encode character '%s'", name, escapeNonASCII(string(r)))
		}
	}
	return value.Bytes(out.String()), nil
}

func decode(raw value.Bytes, args Args) (value.Value, error) {
	found, name, onError, err := bindCodec(args)
	if err != nil {
		return nil, err
	}
	if found == unicode.UTF8 && (utf8.ValidString(string(raw)) || onError == "surrogateescape") {
		return string(raw), nil
	}
	text, err := found.NewDecoder().String(string(raw))
	if err == nil && onError == "ignore" {
		return strings.ReplaceAll(text, "\uFFFD", ""), nil
	}
	if err != nil || onError != "replace" && strings.Contains(text, "\uFFFD") {
		return nil, Errorf("UnicodeDecodeError", "'%s' codec can't decode these bytes", name)
	}
	return text, nil
}

func bytesMethod(name string) Method {
	switch name {
	case "decode":
		return on(decode)
	case "hex":
		return query(func(raw value.Bytes) value.Value { return hex.EncodeToString([]byte(raw)) })
	}
	return nil
}

func escapeNonASCII(text string) string {
	var out []byte
	for _, r := range text {
		switch {
		case r < utf8.RuneSelf:
			out = append(out, byte(r))
		case r < 0x100:
			out = fmt.Appendf(out, `\x%02x`, r)
		case r < 0x10000:
			out = fmt.Appendf(out, `\u%04x`, r)
		default:
			out = fmt.Appendf(out, `\U%08x`, r)
		}
	}
	return string(out)
}
