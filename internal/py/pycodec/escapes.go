package pycodec

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// escapeCodec is unicode_escape, or with raw raw_unicode_escape, which knows only \u and \U. Other bytes are Latin-1.
func escapeCodec(name string, raw bool) *Codec {
	return &Codec{
		Name: name, label: strings.ReplaceAll(name, "_", ""),
		newEncoder: func(out *strings.Builder) encoder {
			return func(r rune) bool {
				if r != endOfText {
					writeEscaped(out, r, raw)
				}
				return true
			}
		},
		newDecoder: func(out *strings.Builder) decoder {
			return func(content string) (int, string) {
				switch {
				case content[0] != '\\':
					out.WriteRune(rune(content[0]))
					return 1, ""
				case raw:
					return readRawEscape(out, content)
				}
				return readEscape(out, content)
			}
		},
	}
}

func writeEscaped(out *strings.Builder, r rune, raw bool) {
	switch short := strings.IndexRune("\\\t\n\r", r); {
	case raw && r <= unicode.MaxLatin1:
		out.WriteByte(byte(r))
	case short >= 0:
		out.Write([]byte{'\\', `\tnr`[short]})
	case ' ' <= r && r <= '~':
		out.WriteByte(byte(r))
	default:
		out.WriteString(Escape(r))
	}
}

func readRawEscape(out *strings.Builder, content string) (size int, problem string) {
	if strings.HasPrefix(content, `\u`) || strings.HasPrefix(content, `\U`) {
		return readHexEscape(out, content)
	}
	if strings.HasPrefix(content, `\\`) {
		out.WriteString(`\\`)
		return 2, ""
	}
	out.WriteByte('\\')
	return 1, ""
}

func readEscape(out *strings.Builder, content string) (size int, problem string) {
	if len(content) == 1 {
		return 1, `\ at end of string`
	}
	letter := content[1]
	switch short := strings.IndexByte(`\'"abfnrtv`, letter); {
	case short >= 0:
		out.WriteByte("\\'\"\a\b\f\n\r\t\v"[short])
		return 2, ""
	case letter == '\n':
		return 2, ""
	case '0' <= letter && letter <= '7':
		digits := leading(content[1:], "01234567", 3)
		code, _ := strconv.ParseUint(digits, 8, 32)
		out.WriteRune(rune(code))
		return 1 + len(digits), ""
	case letter == 'x' || letter == 'u' || letter == 'U':
		return readHexEscape(out, content)
	case letter == 'N':
		return 2, `goplay does not support \N character escapes`
	}
	out.WriteByte('\\')
	return 1, ""
}

// leading returns the start of text that is made of digits, up to a length.
func leading(text, digits string, most int) string {
	text = text[:min(most, len(text))]
	return text[:len(text)-len(strings.TrimLeft(text, digits))]
}

// hexEscape reads \xXX, \uXXXX or \UXXXXXXXX.
func hexEscape(content string) (r rune, size int, problem string) {
	wanted := 2 << strings.IndexByte("xuU", content[1])
	digits := leading(content[2:], "0123456789abcdefABCDEF", wanted)
	code, _ := strconv.ParseUint(digits, 16, 32)
	switch {
	case len(digits) < wanted:
		problem = "truncated " + content[:2] + strings.Repeat("X", wanted) + " escape"
	case code > unicode.MaxRune:
		problem = "illegal Unicode character"
	}
	return rune(code), 2 + len(digits), problem
}

func readHexEscape(out *strings.Builder, content string) (size int, problem string) {
	r, size, problem := hexEscape(content)
	if problem != "" || writeSurrogate(out, r) {
		return size, problem
	}
	if !utf16.IsSurrogate(r) {
		out.WriteRune(r)
		return size, ""
	}
	// Python keeps two lone surrogates, which become one character again on their way through JSON.
	if strings.HasPrefix(content[size:], `\u`) {
		low, more, _ := hexEscape(content[size:])
		if joined := utf16.DecodeRune(r, low); joined != utf8.RuneError {
			out.WriteRune(joined)
			return size + more, ""
		}
	}
	return size, "surrogates not allowed"
}
