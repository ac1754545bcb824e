package pycodec

import (
	"strings"
	"unicode/utf8"
)

// escapedBytes is what surrogateescape adds to a byte.
const escapedBytes = 0xdc00

func isEscapedByte(r rune) bool { return escapedBytes+0x80 <= r && r <= escapedBytes+0xff }

// nextCharacter reads a byte that isn't UTF-8 as its surrogate.
func nextCharacter(text string) (r rune, size int) {
	r, size = utf8.DecodeRuneInString(text)
	if r == utf8.RuneError && size == 1 {
		return escapedBytes + rune(text[0]), 1
	}
	return r, size
}

// writeSurrogate reports whether r is one of the lone surrogates that text can hold.
func writeSurrogate(out *strings.Builder, r rune) bool {
	if isEscapedByte(r) {
		out.WriteByte(byte(r))
	}
	return isEscapedByte(r)
}

// surrogateForm is how one of the UTFs would hold a surrogate if it were a character.
type surrogateForm struct {
	unit  int // in bytes
	write func(out *strings.Builder, r rune)
	// read gives 0 if content doesn't start with one.
	read func(content string) (r rune, size int)
}
