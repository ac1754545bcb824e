package pycodec

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"
)

// A page is an encoding without state, in which a character has a code of one to four bytes.
//
// The multibyte tables are x/text's. Those follow the web's habits, so that its Shift JIS is nearly cp932 and its EUC-KR
// is cp949, and a page amends them wherever Python differs. A single-byte page amends Latin-1: x/text lacks half of
// them, and its tables would make the agent larger.
type page struct {
	// base and width are nil for a single-byte page. width gives the length of the code that starts content.
	base  encoding.Encoding
	width func(content string) int
	amendments
}

// amendments are sorted. A code is its bytes as a big-endian number.
type amendments struct {
	name    string
	invalid []span  // codes that base reads and Python doesn't
	reads   []run   // codes that Python reads otherwise
	writes  []write // characters whose code is neither in reads nor base's
}

type span struct{ first, last uint32 }

// A run gives the characters of consecutive codes.
type run struct {
	first      uint32
	characters string
}

// A write without a code is a character that Python reads but can't write.
type write struct {
	character rune
	code      string
}

func number(code string) (n uint32) {
	for i := range len(code) {
		n = n<<8 | uint32(code[i])
	}
	return n
}

func codeOf(n uint32) string {
	if n < 0x100 {
		return string([]byte{byte(n)})
	}
	return codeOf(n>>8) + string([]byte{byte(n)})
}

func (p *page) codec() *Codec {
	label, limit := p.wording()
	return &Codec{
		Name: p.name, label: label, limit: limit,
		byLine: p.converter().code('\n') == "\n",
		newEncoder: func(out *strings.Builder) encoder {
			c := p.converter()
			return func(r rune) bool {
				code := c.code(r)
				out.WriteString(code)
				return code != ""
			}
		},
		newDecoder: func(out *strings.Builder) decoder {
			c := p.converter()
			return func(content string) (int, string) {
				size := 1
				if p.width != nil {
					size = p.width(content)
				}
				if size > len(content) {
					return len(content), "incomplete multibyte sequence"
				}
				text := c.text(content[:size])
				if text == "" {
					return 1, limit
				}
				out.WriteString(text)
				return size, ""
			}
		},
	}
}

func (p *page) wording() (label, limit string) {
	switch {
	case p.name == "ascii":
		return "ascii", "ordinal not in range(128)"
	case p.name == "latin_1":
		return "latin-1", "ordinal not in range(256)"
	case p.width == nil:
		return "charmap", "character maps to <undefined>"
	}
	return p.name, "illegal multibyte sequence"
}

// converter serves one conversion. It starts out with the amendments, and remembers what it has asked the library.
type converter struct {
	*page
	decoder, encoder transform.Transformer
	texts            map[string]string
	codes            map[rune]string
}

func (p *page) converter() *converter {
	c := &converter{page: p, texts: map[string]string{}, codes: map[rune]string{}}
	if p.base != nil {
		c.decoder, c.encoder = p.base.NewDecoder(), p.base.NewEncoder()
	}
	for _, run := range p.reads {
		for i, r := range []rune(run.characters) {
			code := codeOf(run.first + uint32(i))
			c.texts[code], c.codes[r] = string(r), code
		}
	}
	for _, write := range p.writes {
		c.codes[write.character] = write.code
	}
	return c
}

// text gives "" for an invalid code.
func (c *converter) text(code string) string {
	text, known := c.texts[code]
	if !known {
		if !c.isInvalid(number(code)) {
			text = c.baseText(code)
		}
		c.texts[code] = text
	}
	return text
}

func (c *converter) baseText(code string) string {
	if c.base == nil {
		return string(rune(code[0]))
	}
	text, _, err := transform.String(c.decoder, code)
	if err != nil || strings.ContainsRune(text, utf8.RuneError) {
		return ""
	}
	return text
}

func (a *amendments) isInvalid(code uint32) bool {
	i, _ := slices.BinarySearchFunc(a.invalid, code, func(s span, code uint32) int { return cmp.Compare(s.last, code) })
	return i < len(a.invalid) && a.invalid[i].first <= code
}

// code gives "" for a character that the page lacks.
func (c *converter) code(r rune) string {
	code, known := c.codes[r]
	if !known && utf8.ValidRune(r) {
		if written := c.baseCode(r); written != "" && c.text(written) == string(r) {
			code = written
		}
		c.codes[r] = code
	}
	return code
}

func (c *converter) baseCode(r rune) string {
	if c.base == nil {
		return string([]byte{byte(r)}) // beyond Latin-1, this doesn't read back as r
	}
	code, _, err := transform.String(c.encoder, string(r))
	if err != nil {
		return ""
	}
	return code
}

func doubleByteWidth(content string) int {
	if content[0] < utf8.RuneSelf {
		return 1
	}
	return 2
}

func shiftJISWidth(content string) int {
	if lead := content[0]; lead <= 0x80 || 0xa0 <= lead && lead <= 0xdf || lead >= 0xfd {
		return 1
	}
	return 2
}

func eucJPWidth(content string) int {
	if content[0] == 0x8f {
		return 3
	}
	return doubleByteWidth(content)
}

func gb18030Width(content string) int {
	if content[0] > 0x80 && len(content) > 1 && '0' <= content[1] && content[1] <= '9' {
		return 4
	}
	return doubleByteWidth(content)
}
