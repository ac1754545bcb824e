package pycodec

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// shifting is a seven-bit encoding in which marks switch between ASCII and the two-byte codes of an EUC page, which
// lose their top bits.
type shifting struct {
	name, page string
	// announcement comes once, before the first switch.
	announcement string
	// The first mark for each set is the one that is written.
	marks []mark
	// pairs are characters that are written as two bytes of ASCII.
	pairs []pair
}

type characterSet int

const (
	asciiSet characterSet = iota
	doubleByteSet
	// romanSet is JIS X 0201, which is ASCII with ¥ for \ and ‾ for ~.
	romanSet
)

type mark struct {
	bytes string
	set   characterSet
}

type pair struct{ bytes, text string }

var shiftings = []shifting{
	{
		name: "iso2022_jp", page: "euc_jp",
		marks: []mark{{"\x1b(B", asciiSet}, {"\x1b$B", doubleByteSet}, {"\x1b$@", doubleByteSet}, {"\x1b(J", romanSet}},
	},
	{name: "iso2022_kr", page: "euc_kr", announcement: "\x1b$)C", marks: []mark{{"\x0f", asciiSet}, {"\x0e", doubleByteSet}}},
	{name: "hz", page: "gb2312", marks: []mark{{"~}", asciiSet}, {"~{", doubleByteSet}}, pairs: []pair{{"~~", "~"}, {"~\n", ""}}},
}

func (s *shifting) codec() *Codec {
	return &Codec{Name: s.name, label: s.name, limit: "illegal multibyte sequence", newEncoder: s.newEncoder, newDecoder: s.newDecoder}
}

func (s *shifting) markOf(set characterSet) string {
	if i := slices.IndexFunc(s.marks, func(m mark) bool { return m.set == set }); i >= 0 {
		return s.marks[i].bytes
	}
	return ""
}

func flipTopBits(code string) string { return string([]byte{code[0] ^ 0x80, code[1] ^ 0x80}) }

// code gives "" for a character that no set has.
func (s *shifting) code(page *converter, r rune) (characterSet, string) {
	if i := slices.IndexFunc(s.pairs, func(p pair) bool { return p.text == string(r) }); i >= 0 {
		return asciiSet, s.pairs[i].bytes
	}
	switch code := page.code(r); {
	case r < utf8.RuneSelf:
		return asciiSet, code
	case len(code) == 1 && s.markOf(romanSet) != "":
		return romanSet, code
	case len(code) == 2 && code[0] > 0xa0:
		return doubleByteSet, flipTopBits(code)
	}
	return asciiSet, ""
}

func (s *shifting) newEncoder(out *strings.Builder) encoder {
	page, current, announcement := pageNamed(s.page).converter(), asciiSet, s.announcement
	return func(r rune) bool {
		set, code := s.code(page, r)
		if code == "" && r != endOfText {
			return false
		}
		if set != current {
			out.WriteString(announcement + s.markOf(set))
			current, announcement = set, ""
		}
		out.WriteString(code)
		return true
	}
}

func (s *shifting) newDecoder(out *strings.Builder) decoder {
	page, current := pageNamed(s.page).converter(), asciiSet
	return func(content string) (int, string) {
		if s.announcement != "" && strings.HasPrefix(content, s.announcement) {
			return len(s.announcement), ""
		}
		for _, mark := range s.marks {
			if strings.HasPrefix(content, mark.bytes) {
				current = mark.set
				return len(mark.bytes), ""
			}
		}
		for _, pair := range s.pairs {
			if current == asciiSet && strings.HasPrefix(content, pair.bytes) {
				out.WriteString(pair.text)
				return len(pair.bytes), ""
			}
		}
		text, size := s.text(page, current, content)
		if text == "" {
			return size, "illegal multibyte sequence"
		}
		out.WriteString(text)
		return size, ""
	}
}

// text reads one character, or gives "".
func (s *shifting) text(page *converter, set characterSet, content string) (text string, size int) {
	switch b := content[0]; {
	case b >= utf8.RuneSelf || b == s.marks[0].bytes[0]: // the start of a mark that we don't know
		return "", 1
	case set == romanSet && b == '\\':
		return "¥", 1
	case set == romanSet && b == '~':
		return "‾", 1
	case set != doubleByteSet || b < ' ':
		return content[:1], 1
	case len(content) < 2:
		return "", 1
	}
	return page.text(flipTopBits(content)), 2
}
