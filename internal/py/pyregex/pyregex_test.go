package pyregex

import (
	"strings"
	"testing"
)

// The expected values are those of re.sub in Python 3.12.
func TestSub(t *testing.T) {
	for _, c := range []struct{ pattern, replacement, text, want string }{
		{`(\w+)@(?P<host>\w+)`, `\g<host>:\1`, "ann@box é@ü", "box:ann ü:é"},
		{`(?P<a>x)(y)\1`, `\2\g<0>`, "xyx", "yxyx"},
		{`x*`, `-`, "abxd", "-a-b--d-"},
		{`^(.*)$`, `[\1]`, "a\n", "[a]\n"},
		{`(.*)`, `[\1]`, "ab", "[ab][]"},
		{`|a`, `-`, "a", "---"},
		{`$`, `!`, "a\n", "a!\n!"},
		{`(?m)^`, `> `, "a\nb", "> a\n> b"},
		{`(?<=a)b(?!c)`, `_`, "ab abc", "a_ abc"},
		{`[[:alpha:]]`, `_`, "a] b", "_ b"},
		{`[]a-]`, `_`, "]a-b", "___b"},
		{`a{,2}b{x}`, `_`, "aaab{x}", "a_"},
		{`(?ix) a \  b # note`, `_`, "A B", "_"},
		{`a++a`, `_`, "aaa", "aaa"},
		{`(a)?(?(1)b|c)`, `_`, "ab c", "_ _"},
		{`(?a)\w\b`, `_`, "aé", "_é"},
		{`\s`, `\n\.\101`, "a\vb", "a\n\\.Ab"},
		{`(a)|b`, `<\1>`, "ab", "<a><>"},
		{`\Z`, `!`, "a\n", "a\n!"},
		{`b`, `c`, "\xffb\xfe", "\xffc\xfe"},
		{`(?<!a)b`, `c`, "\xffb\xfe", "\xffc\xfe"},
	} {
		re, err := Compile(c.pattern, 0)
		if err != nil {
			t.Errorf("%s: %v", c.pattern, err)
		} else if got, _, err := re.Sub(c.replacement, c.text, 0); got != c.want || err != nil {
			t.Errorf("%s on %q: got %q, %v; want %q", c.pattern, c.text, got, err, c.want)
		}
	}
}

func TestErrors(t *testing.T) {
	for pattern, want := range map[string]string{
		`(a`:     "missing ), unterminated subpattern at position 0",
		`a)`:     "unbalanced parenthesis at position 1",
		`*a`:     "nothing to repeat at position 0",
		`a**`:    "multiple repeat at position 2",
		`[a`:     "unterminated character set at position 0",
		`[z-a]`:  "bad character range z-a at position 1",
		`\p{L}`:  `bad escape \p at position 0`,
		`(a)\2`:  "invalid group reference 2 at position 4",
		`a(?i)b`: "global flags not at the start of the expression at position 1",
	} {
		if _, err := Compile(pattern, 0); err == nil || err.Error() != want {
			t.Errorf("%s: got %v, want %s", pattern, err, want)
		}
	}
}

func TestDeepNestingIsRefused(t *testing.T) {
	if _, err := Compile(strings.Repeat("(", 2_000_000), 0); err == nil || !strings.Contains(err.Error(), "nested more than 1000 deep") {
		t.Errorf("got %v", err)
	}
}

func TestRunawayPatternIsStopped(t *testing.T) {
	re, err := Compile(`(a+)+(?=b)`, 0)
	if err != nil {
		t.Fatal(err)
	}
	engine, _ := re.backtracking[anywhere]()
	engine.MatchTimeout = TimeLimit / 100
	if _, err := re.Search(strings.Repeat("a", 64)); err == nil || !strings.Contains(err.Error(), "was stopped") {
		t.Errorf("got %v, want the time limit", err)
	}
}
