package pycodec

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Error is one of Python's exceptions: UnicodeEncodeError, UnicodeDecodeError, LookupError or TypeError.
type Error struct{ Kind, Message string }

func (e *Error) Error() string { return e.Message }

func errorf(kind, format string, args ...any) error {
	return &Error{kind, fmt.Sprintf(format, args...)}
}

// Handler is Python's `errors` argument: what becomes of a character or a byte that can't be converted.
type Handler struct {
	name string
	// substitute gives the text that is encoded in place of a character.
	substitute func(r rune) string
}

// The handlers that Ansible itself uses.
var (
	Strict          = Handler{name: "strict"}
	SurrogateEscape = Handler{name: "surrogateescape"}
)

// HandlerNamed finds a handler by Python's name. As there, an unknown name fails only once the handler is needed.
func HandlerNamed(name string) Handler {
	handler := Handler{name: name}
	switch name {
	case "ignore":
		handler.substitute = func(rune) string { return "" }
	case "replace":
		handler.substitute = func(rune) string { return "?" }
	case "backslashreplace":
		handler.substitute = Escape
	case "xmlcharrefreplace":
		handler.substitute = func(r rune) string { return fmt.Sprintf("&#%d;", r) }
	}
	return handler
}

// NameReplace makes the handler namereplace. The caller brings Unicode's names, which are too large for the agent.
func NameReplace(nameOf func(r rune) (name string, known bool)) Handler {
	return Handler{name: "namereplace", substitute: func(r rune) string {
		if name, known := nameOf(r); known {
			return `\N{` + name + "}"
		}
		return Escape(r)
	}}
}

// Escape writes a character as \xe9, \u20ac or \U0001f600.
func Escape(r rune) string {
	switch {
	case r < 0x100:
		return fmt.Sprintf(`\x%02x`, r)
	case r < 0x10000:
		return fmt.Sprintf(`\u%04x`, r)
	}
	return fmt.Sprintf(`\U%08x`, r)
}

func (h Handler) errUnknown() error {
	return errorf("LookupError", "unknown error handler name '%s'", h.name)
}

// unencodable deals with a character that encode has refused.
func (h Handler) unencodable(c *Codec, out *strings.Builder, encode encoder, r rune, position int) error {
	switch {
	case h.substitute != nil:
		if !strings.ContainsFunc(h.substitute(r), func(r rune) bool { return !encode(r) }) {
			return nil
		}
	case h.name == "surrogateescape":
		if isEscapedByte(r) && (c.surrogates == nil || c.surrogates.unit == 1) {
			out.WriteByte(byte(r))
			return nil
		}
	case h.name == "surrogatepass":
		if c.surrogates != nil {
			c.surrogates.write(out, r)
			return nil
		}
	case h.name != "strict":
		return h.errUnknown()
	}
	return errorf("UnicodeEncodeError", "'%s' codec can't encode character '%s' in position %d: %s", c.label, Escape(r), position, c.limit)
}

// badBytes is the part of content that a decoder has refused.
type badBytes struct {
	content        string
	position, size int
	problem        string
}

// undecodable deals with bad, and returns how many bytes it has taken.
func (h Handler) undecodable(c *Codec, out *strings.Builder, bad badBytes) (size int, err error) {
	rest := bad.content[bad.position:]
	switch h.name {
	case "strict":
	case "ignore":
		return bad.size, nil
	case "replace":
		out.WriteRune(utf8.RuneError)
		return bad.size, nil
	case "backslashreplace":
		for _, b := range []byte(rest[:bad.size]) {
			out.WriteString(Escape(rune(b)))
		}
		return bad.size, nil
	case "surrogateescape":
		for size < bad.size && rest[size] >= utf8.RuneSelf {
			out.WriteByte(rest[size])
			size++
		}
		// Escaped bytes that happen to spell UTF-8 would pass for a character, and be written back as other bytes.
		// Under ASCII that character is what the bytes most likely meant, and nothing can write it back.
		if _, spelt := utf8.DecodeLastRuneInString(out.String()); size > 0 && (spelt == 1 || c.Name == "ascii") {
			return size, nil
		}
	case "surrogatepass":
		if c.surrogates != nil {
			if r, size := c.surrogates.read(rest); writeSurrogate(out, r) {
				return size, nil
			}
		}
	case "xmlcharrefreplace", "namereplace":
		return 0, errorf("TypeError", "don't know how to handle UnicodeDecodeError in error callback")
	default:
		return 0, h.errUnknown()
	}
	what := fmt.Sprintf("byte 0x%02x in position %d", rest[0], bad.position)
	if bad.size > 1 {
		what = fmt.Sprintf("bytes in position %d-%d", bad.position, bad.position+bad.size-1)
	}
	return 0, errorf("UnicodeDecodeError", "'%s' codec can't decode %s: %s", c.label, what, bad.problem)
}
