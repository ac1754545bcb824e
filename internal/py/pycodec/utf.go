package pycodec

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const byteOrderMark = '\ufeff'

func utf8Codec(name string, marked bool) *Codec {
	return &Codec{
		Name: name, label: "utf-8", limit: "surrogates not allowed", byLine: !marked,
		surrogates: &surrogateForm{unit: 1, write: writeUTF8Surrogate, read: readUTF8Surrogate},
		newEncoder: func(out *strings.Builder) encoder {
			if marked {
				out.WriteRune(byteOrderMark)
			}
			return func(r rune) bool {
				if utf8.ValidRune(r) {
					out.WriteRune(r)
				}
				return utf8.ValidRune(r)
			}
		},
		newDecoder: func(out *strings.Builder) decoder {
			markExpected := marked
			return func(content string) (int, string) {
				r, size := utf8.DecodeRuneInString(content)
				isMark := markExpected && r == byteOrderMark
				markExpected = false
				if r == utf8.RuneError && size == 1 {
					return invalidUTF8(content)
				}
				if !isMark {
					out.WriteRune(r)
				}
				return size, ""
			}
		},
	}
}

// invalidUTF8 takes as many bytes as could have been the start of a character.
func invalidUTF8(content string) (size int, problem string) {
	for size < len(content) && !utf8.FullRuneInString(content[:size+1]) {
		size++
	}
	switch size {
	case 0:
		return 1, "invalid start byte"
	case len(content):
		return size, "unexpected end of data"
	}
	return size, "invalid continuation byte"
}

func writeUTF8Surrogate(out *strings.Builder, r rune) {
	out.Write([]byte{0xed, 0x80 | byte(r>>6)&0x3f, 0x80 | byte(r)&0x3f})
}

func readUTF8Surrogate(content string) (rune, int) {
	if len(content) < 3 || content[0] != 0xed || content[1]&0xc0 != 0x80 || content[2]&0xc0 != 0x80 {
		return 0, 0
	}
	return 0xd000 | rune(content[1]&0x3f)<<6 | rune(content[2]&0x3f), 3
}

// units is UTF-16 or UTF-32 in one byte order.
type units struct {
	size      int
	bigEndian bool
}

// shift says where a unit's byte number i belongs.
func (u units) shift(i int) int {
	if u.bigEndian {
		return 8 * (u.size - 1 - i)
	}
	return 8 * i
}

func (u units) write(out *strings.Builder, unit rune) {
	for i := range u.size {
		out.WriteByte(byte(unit >> u.shift(i)))
	}
}

func (u units) read(content string) (unit rune, size int) {
	if len(content) < u.size {
		return 0, 0
	}
	for i := range u.size {
		unit |= rune(content[i]) << u.shift(i)
	}
	return unit, u.size
}

// codec with marked writes a byte-order mark, and follows one that it reads.
func (u units) codec(name string, marked bool) *Codec {
	return &Codec{
		Name: name, label: strings.ReplaceAll(name, "_", "-"), limit: "surrogates not allowed",
		surrogates: &surrogateForm{unit: u.size, write: u.write, read: u.read},
		newEncoder: func(out *strings.Builder) encoder {
			if marked {
				u.write(out, byteOrderMark)
			}
			return func(r rune) bool { return u.encode(out, r) }
		},
		newDecoder: func(out *strings.Builder) decoder {
			order, markExpected := u, marked
			return func(content string) (int, string) {
				if markExpected {
					markExpected = false
					for _, candidate := range []units{{u.size, false}, {u.size, true}} {
						if unit, _ := candidate.read(content); unit == byteOrderMark {
							order = candidate
							return u.size, ""
						}
					}
				}
				return order.decode(out, content)
			}
		},
	}
}

func (u units) encode(out *strings.Builder, r rune) bool {
	switch {
	case !utf8.ValidRune(r):
		return false
	case u.size == 2 && utf16.RuneLen(r) == 2:
		high, low := utf16.EncodeRune(r)
		u.write(out, high)
		u.write(out, low)
	default:
		u.write(out, r)
	}
	return true
}

func (u units) decode(out *strings.Builder, content string) (int, string) {
	r, size := u.read(content)
	switch {
	case size == 0:
		return len(content), "truncated data"
	case utf8.ValidRune(r):
	case u.size == 4:
		return size, "code point not in range"
	case r >= 0xdc00:
		return size, "illegal encoding"
	case len(content) < 4:
		return len(content), "unexpected end of data"
	default:
		low, _ := u.read(content[2:])
		r, size = utf16.DecodeRune(r, low), 4
		if r == utf8.RuneError {
			return 2, "illegal UTF-16 surrogate"
		}
	}
	out.WriteRune(r)
	return size, ""
}
