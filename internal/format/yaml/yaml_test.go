package yaml

import (
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"

	"goplay/internal/base/diag"
	"goplay/internal/base/value"
	"goplay/internal/testkit/fuzzing"
)

func TestPositions(t *testing.T) {
	v, err := Parse([]byte("\ufeffa:\r\n  - x\r\n  - b: 'y'\r\n"), Options{File: "f", Trusted: true})
	if err != nil {
		t.Fatal(err)
	}
	inner := v.(*value.Dict).Value("a").(*value.List).Items[1].(*value.Dict)
	if got := inner.KeyPos("b").String() + " " + value.PosOf(inner.Value("b")).String(); got != "f:3:5 f:3:8" {
		t.Errorf("positions are %s", got)
	}
}

func TestErrors(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for i := '1'; i <= '9'; i++ {
		bomb += "a" + string(i) + ": &a" + string(i) + " [" + strings.Repeat("*a"+string(i-1)+", ", 10) + "]\n"
	}
	for text, want := range map[string]string{
		"a: {{ b }}\n":    "f:1:5 unhashable",
		"a: 1\n b: 2\n":   "f:2:3 mapping values are not allowed",
		"- a\n-b\n- c\n":  "f:3:1 could not find expected ':'",
		"- a\nb: c\n":     "f:2:1 did not find expected '-'",
		"a: 1\n---\nb: 2": "f:2:1 single document",
		"a: &x [*x]":      "f:1:8 inside the value",
		"a: !nope 1":      "f:1:4 '!nope'",
		"a: 1\nb: \xe9\n": "f:2:4 UTF-8",
		"a: 2020-13-01":   "f:1:4 not a valid",
		bomb:              "f:6:45 aliases expand",
	} {
		_, err := Parse([]byte(text), Options{File: "f"})
		pos, _ := diag.Locate(err)
		wantPos, wantText, _ := strings.Cut(want, " ")
		if err == nil || pos.String() != wantPos || !strings.Contains(err.Error(), wantText) {
			t.Errorf("%q: got %v at %s, want %s", text, err, pos, want)
		}
	}
}

func TestHints(t *testing.T) {
	for text, want := range map[string]string{
		"a:\n\t- b":         "has a tab",
		"a: 1\nb:\u00a02\n": "no-break space",
		"a: b: c":           "holds a colon",
		"a: {{ b }} c":      "must be quoted",
	} {
		_, err := Parse([]byte(text), Options{})
		if failure, ok := errors.AsType[*diag.Error](err); !ok || !strings.Contains(failure.Hint, want) {
			t.Errorf("%q: got %#v, want a hint with %q", text, err, want)
		}
	}
}

// conformanceFile has a line for each text: the text as JSON, a tab, and what PyYAML with libyaml reads from it.
const conformanceFile = "testdata/libyaml.txt"

func TestReadsWhatLibyamlReads(t *testing.T) {
	content, err := os.ReadFile(conformanceFile)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(content)) {
		quoted, want, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		var text string
		if err := json.Unmarshal([]byte(quoted), &text); err != nil {
			t.Fatal(err)
		}
		got := "fails"
		documents, err := ParseAll([]byte(text), Options{})
		if err == nil {
			got = value.Repr(value.NewList(documents...))
		}
		if got != want {
			t.Errorf("%s: got %s (%v), want %s", quoted, got, err, want)
		}
	}
}

func TestDeepNestingIsRefused(t *testing.T) {
	for _, opening := range []string{"[", "{a: ", "- ", "[\n", "? "} {
		_, err := Parse([]byte(strings.Repeat(opening, 200_000)), Options{})
		if err == nil || !strings.Contains(err.Error(), "nested more than 500 deep") {
			t.Errorf("%q: got %v", opening, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	seeds := []string{
		"%YAML 1.1\n--- !!map\n? &a [b, {c: 'd'}]\n: >+\n  e\nf: \"\\x41\"\n<<: *a\n",
		"- a: |2-\n    b\n  # c\n- - 'd''e'\n  - f\n    g\n...\n--- !unsafe h\n",
		"[0x1f, 0o7, 1_0.5e+3, 1:30, .nan, ~, yes, 2001-12-14t21:59:43.10-05:00, !!binary YQ==, !!set {a}, !!omap [a: b]]",
	}
	fuzzing.Run(f, seeds, func(t *testing.T, text string) {
		_, err := ParseAll([]byte(text), Options{File: "f"})
		if pos, _ := diag.Locate(err); err != nil && pos.Line == 0 {
			t.Errorf("the error has no place: %v", err)
		}
	})
}
