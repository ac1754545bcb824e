package output

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"goplay/internal/base/diag"
)

// The expected values are those of Python's textwrap.wrap(text, 14).
func TestWrap(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{"a well-known x-ray of re-read --long-flags and a-b-c-d mother-in-law 1-2 is here", "a well-known\nx-ray of re-\nread --long-\nflags and a-b-\nc-d mother-in-\nlaw 1-2 is\nhere"},
		{"see /a/very/long/path/that-has-some-hyphens/and/goes/on/and/on/and/on/for/ever.yml now", "see /a/very/lo\nng/path/that-\nhas-some-hyphe\nns/and/goes/on\n/and/on/and/on\n/for/ever.yml\nnow"},
		{"two\nlines  with   runs of spaces and a tail that wraps  ", "two lines\nwith   runs of\nspaces and a\ntail that\nwraps"},
		{"été-comme héllo wörld über-groß ünd möre of thät", "été-comme\nhéllo wörld\nüber-groß ünd\nmöre of thät"},
	} {
		if got := wrap(c.text, 14); got != c.want {
			t.Errorf("wrap(%q)\n got %q\nwant %q", c.text, got, c.want)
		}
	}
}

func TestShowControls(t *testing.T) {
	for text, want := range map[string]string{
		"tab\tand\r\nlines\né\ufffd": "tab\tand\r\nlines\né\ufffd",
		"\x1b[2Jclear":               `\x1b[2Jclear`,
		"failed\rok    ":             `failed\x0dok    `,
		"C1 \u009b2J raw \x9b2J\x7f": `C1 \x9b2J raw \x9b2J\x7f`,
	} {
		if got := showControls(text); got != want {
			t.Errorf("showControls(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestExcerpt(t *testing.T) {
	for name, c := range map[string]struct {
		content      string
		line, column int32
		want         string
	}{
		"as saved on Windows": {"\ufeffa: 1\r\nb: x\r\n", 2, 4, "1 a: 1\n2 b: x\n     ^ column 4"},
		"wide letters":        {"日本: x\n", 1, 5, "1 日本: x\n        ^ column 5"},
		"past the line's end": {"a\n", 1, 9, "1 a\n   ^ column 9"},
		"past the file's end": {"a\n", 7, 1, ""},
		"a vault":             {"$ANSIBLE_VAULT;1.1;AES256\n3132\n", 2, 1, ""},
		"a very long line": {
			strings.Repeat("a", 999) + "X", 1, 1000,
			"1 " + strings.Repeat("a", 80) + "X\n" + strings.Repeat(" ", 82) + "^ column 1000",
		},
	} {
		path := filepath.Join(t.TempDir(), "file")
		if err := os.WriteFile(path, []byte(c.content), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := excerpt(diag.Pos{File: path, Line: c.line, Column: c.column}); got != c.want {
			t.Errorf("%s:\n%s\nwant\n%s", name, got, c.want)
		}
	}
}
