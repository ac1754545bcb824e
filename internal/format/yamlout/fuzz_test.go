package yamlout

import (
	"regexp"
	"testing"
	"unicode/utf8"

	"goplay/internal/base/value"
	"goplay/internal/format/yaml"
	"goplay/internal/testkit/fuzzing"
)

// indentedLine finds what PyYAML and libyaml fold although it isn't unfolded when it is read.
var indentedLine = regexp.MustCompile(`(^|[\n\x{85}\x{2028}\x{2029}]) `)

// The text is what both of them write.
func TestAnIndentedLineIsFoldedAsInPyYAML(t *testing.T) {
	got, err := Dump(value.NewList(" to be folded, twice over"), Options{Style: '>', Width: 20})
	if want := "- >2-\n   to be folded, twice\n  over\n"; err != nil || got != want {
		t.Errorf("got %q (%v), want %q", got, err, want)
	}
}

// FuzzDump holds any text to being read back as it was, as a key and as a value, in each style.
func FuzzDump(f *testing.F) {
	seeds := []string{"a: b # c", " one\n\ntwo \n", "- 'é' \"x\" \\ \t", "0x1f", "yes", "---", "a line that is long enough to be folded, twice over"}
	fuzzing.Run(f, seeds, func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			return
		}
		data := value.DictOf(text, value.NewList(text))
		for _, style := range []byte{0, '\'', '"', '|', '>'} {
			if style == '>' && indentedLine.MatchString(text) {
				continue
			}
			written, err := Dump(data, Options{Style: style, Width: 20})
			if err != nil {
				t.Fatal(err)
			}
			if again, err := yaml.Parse([]byte(written), yaml.Options{}); err != nil || !value.Equal(again, data) {
				t.Errorf("%q came back as %s (%v)", written, value.Repr(again), err)
			}
		}
	})
}
