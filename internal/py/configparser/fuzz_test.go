package configparser

import (
	"errors"
	"strings"
	"testing"

	"goplay/internal/testkit/fuzzing"
)

// FuzzParse holds an error to naming a line of the text, and each option to being found by its key.
func FuzzParse(f *testing.F) {
	seeds := []string{"[DEFAULT]\na = 1\n[s]\nB: %(a)s %% ; note\n  more\n\n# c\nbare\n", "[s]\r\na=%(b)s\r\nb=%(a)s\r\n[t] x\n"}
	fuzzing.Run(f, seeds, func(t *testing.T, text string) {
		for _, syntax := range []Syntax{{}, {AllowNoValue: true, InlineComments: true}} {
			file, err := syntax.Parse(text)
			if err != nil {
				if bad, ok := errors.AsType[*Error](err); !ok || bad.Line < 1 || bad.Line > 1+strings.Count(text, "\n") {
					t.Errorf("the error has no line of the text: %#v", err)
				}
				continue
			}
			for _, section := range file.Sections {
				for _, option := range file.Options(section) {
					if file.Option(section, option.Key) != option {
						t.Errorf("%q is not found", option.Key)
					}
					_, _ = file.Interpolate(section, option) // it may fail, but must end
				}
			}
		}
	})
}
