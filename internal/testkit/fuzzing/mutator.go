package fuzzing

import (
	"math/rand/v2"
	"strings"
)

const (
	maxEdits = 3
	// maxSpan is in bytes. It is about a token or two, so that most of a seed's structure survives.
	maxSpan = 12
)

// awkward holds what parsers tend to trip over.
var awkward = []string{
	"\x00", "\xff", "\xc3", "é", "\u2028", "\U0001f600", "\n", "\r", "\t", " ", `\`, `"`, "'", "-", "0", "-1", "9223372036854775808",
}

// mutator edits a text with pieces of the donors.
type mutator struct {
	random *rand.Rand
	donors []string
}

func (m mutator) mutant(text string) string {
	for range 1 + m.random.IntN(maxEdits) {
		text = m.edit(text)
	}
	return text
}

func (m mutator) edit(text string) string {
	before, span, after := m.cut(text)
	switch m.random.IntN(8) {
	case 0:
		return before
	case 1:
		return before + after
	case 2:
		return before + strings.Repeat(span, 3) + after
	case 3:
		return before + m.pick(awkward) + span + after
	case 4:
		return before + string([]byte{byte(m.random.IntN(256))}) + after
	case 5:
		return before + m.donated() + after
	default:
		return before + m.donated() + span + after
	}
}

func (m mutator) donated() string {
	_, span, _ := m.cut(m.pick(m.donors))
	return span
}

func (m mutator) cut(text string) (before, span, after string) {
	start := m.random.IntN(len(text) + 1)
	end := min(len(text), start+1+m.random.IntN(maxSpan))
	return text[:start], text[start:end], text[end:]
}

func (m mutator) pick(texts []string) string { return texts[m.random.IntN(len(texts))] }
