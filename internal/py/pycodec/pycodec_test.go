package pycodec

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"testing"

	"goplay/internal/testkit/pyrecord"
)

var handlers = []string{"strict", "ignore", "replace", "backslashreplace", "xmlcharrefreplace", "surrogateescape", "surrogatepass", "other"}

// convert takes and gives hex, with text as UTF-8 and its escaped bytes.
func convert(calls [][]string) pyrecord.Comparison {
	for _, call := range calls {
		call[1] = hex.EncodeToString([]byte(call[1]))
	}
	return pyrecord.Comparison{
		Python: `
def answer(direction, given, name, errors):
    given = bytes.fromhex(given)
    if direction == "encode":
        return given.decode("utf-8", "surrogateescape").encode(name, errors).hex()
    return given.decode(name, errors).encode("utf-8", "surrogateescape").hex()`,
		Go: func(args ...string) (any, error) {
			function := map[string]func(string, string, Handler) (string, error){"encode": Encode, "decode": Decode}[args[0]]
			result, err := function(fromHex(args[1]), args[2], HandlerNamed(args[3]))
			return hex.EncodeToString([]byte(result)), err
		},
		Calls: calls,
	}
}

func list(items ...string) []string { return items }

func TestEncode(t *testing.T) {
	convert(slices.Concat(
		pyrecord.Product(list("encode"), list("a€é😀\xff"), list("ascii", "cp1252", "cp500", "utf-8", "utf-16", "utf-32-be", "sjis"), handlers),
		pyrecord.Product(list("encode"), list("", "a+b~\\\n", "日本-語+ é.", "¥中文a", "😀\x00\xff"),
			list("utf-8-sig", "utf-16-be", "utf-32", "utf-7", "unicode_escape", "raw_unicode_escape", "iso2022_jp", "iso2022_kr", "hz", "gb18030"),
			list("replace")),
	)).Check(t)
}

func TestDecode(t *testing.T) {
	decode := func(name string, contents ...string) [][]string {
		return pyrecord.Product(list("decode"), contents, list(name), list("strict", "replace"))
	}
	convert(slices.Concat(
		pyrecord.Product(list("decode"), list("a\x81\xed\xb2\x80"), list("ascii", "cp1252", "utf-8", "utf-16-le"), handlers),
		decode("utf-8", "\xef\xbb\xbfa", "\xe2\x82a\xf0\x9f\x98", "\xc0\xaf\xf4\x90\x80", "\ufffd"),
		decode("utf-8-sig", "\ufeff\ufeffa", "a\ufeff", "\xef\xbb"),
		decode("utf-16", "\xfe\xff\x00a\xd8\x3d\xde\x00", "\xff\xfea\x00\xff\xfe", "a\x00", "\x3d\xd8a\x00", "\x00\xdea\x00\x3d\xd8a"),
		decode("utf-32", "\x00\x00\xfe\xff\x00\x01\xf6\x00", "\x00\x00\x11\x00a\x00", "\xff\xff\xff\xff"),
		decode("utf-7", "a+-b+AOk-c+ZeVnLA.+2D3eAA", "+", "+!a", "+A-b", "é"),
		decode("unicode_escape", `a\n\\\'\101\7777\xe9\u20ac\U0001f600\q`+"\\\né", `\`, `\x4g`, `\u12`, `\U00110000a`, `\udcff`),
		decode("raw_unicode_escape", `\n\u20ac\\u20ac\\\u20ac\xe9é\`, `\u12x`),
		decode("cp932", "\x93\xfa\xb1\x87\x40\x81", "\x81 a"),
		decode("euc_jp", "\xc6\xfc\x8e\xb1\x8f\xb0\xa1", "\x8f\xb0", "\xc6a"),
		decode("gb18030", "\x94\x39\xfc\x36\xd6\xd0", "\x81\x30\x81", "\x81\x30ab"),
		decode("iso2022_jp", "\x1b$BF|K\\\x1b(Ba\x1b(J\\~", "\x1b$B\x7e\x7e\x1b(B", "é"),
		decode("iso2022_kr", "\x1b$)C\x0eGQ\x0fa"),
		decode("hz", "~{VPND~}a~~b~\nc", "~x"),
	)).Check(t)
}

func TestWording(t *testing.T) {
	comparison := convert(slices.Concat(
		pyrecord.Product(list("encode"), list("aЖb"), list("ascii", "latin1", "cp1252", "nothing"), list("strict", "other")),
		pyrecord.Product(list("decode"), list("a\x81", "a\xe2\x82", "\xe2\x82a"), list("utf8", "ascii", "cp1252"), list("strict")),
	))
	comparison.SameWording = true
	comparison.Check(t)
}

func TestNames(t *testing.T) {
	convert(pyrecord.Product(list("encode"), list("aé"), list(
		"UTF8", " utf 8 ", "u8", "utf--8", "UTF_8_SIG", "utf8sig", "utf16le", "UTF-16LE", "ISO-8859-1", "iso8859.1", "iso88591", "L1", "latin-9",
		"Windows-1252", "1252", "cp-1252", "IBM850", "macintosh", "ANSI_X3.4-1968", "charmap", "", "hex", "rot13", "mbcs", "utf.8",
	), list("replace"))).Check(t)
}

// samples gives the characters that a page may write, and the codes of up to two bytes that it may read. Spaces keep
// them apart. Left out are the syllables that Python's EUC-KR spells in eight bytes, which goplay refuses.
func samples(wide bool) (string, string) {
	var characters, codes strings.Builder
	for r := range rune(0x10000) {
		if r < 0x2700 || r >= 0xf800 || wide && (r < 0xac00 || r > 0xdfff) {
			characters.WriteString(string(r) + " ")
		}
		if r < 0x100 || wide && r >= 0x8000 && r != 0xa4d4 {
			codes.WriteString(codeOf(uint32(r)) + "  ")
		}
	}
	return characters.String(), codes.String()
}

func TestPages(t *testing.T) {
	var calls [][]string
	for _, page := range pages {
		calls = append(calls, list(page.name))
	}
	pyrecord.Comparison{
		Python: `
import hashlib
def answer(name):
    wide = len("中".encode(name, "ignore")) > 1
    characters = "".join(chr(n) + " " for n in range(0x10000) if n < 0x2700 or n >= 0xF800 or wide and (n < 0xAC00 or n > 0xDFFF))
    codes = b"".join(n.to_bytes(1 + (n > 255), "big") + b"  " for n in range(0x10000) if n < 0x100 or wide and n >= 0x8000 and n != 0xA4D4)
    return [hashlib.sha256(both).hexdigest()[:16] for both in (characters.encode(name, "ignore"), codes.decode(name, "replace").encode())]`,
		Go: func(args ...string) (any, error) {
			characters, codes := samples(pageNamed(args[0]).width != nil)
			written, err := Encode(characters, args[0], HandlerNamed("ignore"))
			if err != nil {
				return nil, err
			}
			read, err := Decode(codes, args[0], HandlerNamed("replace"))
			return list(digest(written), digest(read)), err
		},
		Calls: calls,
	}.Check(t)
}

func digest(content string) string {
	sum := sha256.Sum256([]byte(content))
	return hex.EncodeToString(sum[:8])
}

func TestEscapedBytesNeverComeBackAsOthers(t *testing.T) {
	// Escaped one by one, these bytes would read as あ, which EUC-JP writes as a4 a2.
	if text, err := Decode("\xe3\x81\x82 ", "euc_jp", SurrogateEscape); err == nil {
		t.Errorf("got %q", text)
	}
}

func TestLines(t *testing.T) {
	for _, name := range list("utf-8", "utf-8-sig", "utf-16", "cp500", "latin-1") {
		codec, _ := Lookup(name)
		content, _ := codec.Encode("é\r\nb\rc\n\nd", Strict)
		var lines []string
		for line, err := range codec.Lines(strings.NewReader(content)) {
			if err != nil {
				t.Fatal(err)
			}
			lines = append(lines, line)
		}
		if !slices.Equal(lines, list("é\n", "b\n", "c\n", "\n", "d")) {
			t.Errorf("%s: got %q", name, lines)
		}
	}
}
