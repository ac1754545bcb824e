package configparser

import (
	"fmt"
	"strings"

	"goplay/internal/base/value"
)

// maxDepth is Python's limit on %(name)s inside %(name)s.
const maxDepth = 10

// Interpolate gives an option's value with %% and %(name)s replaced, as the section sees them.
func (f *File) Interpolate(s *Section, option *Option) (string, error) {
	in := interpolation{file: f, section: s, option: option}
	err := in.expand(option.Value, 1)
	return in.out.String(), err
}

type interpolation struct {
	file    *File
	section *Section
	option  *Option
	out     strings.Builder
}

func (in *interpolation) expand(text string, depth int) error {
	for {
		before, rest, found := strings.Cut(text, "%")
		in.out.WriteString(before)
		if !found {
			return nil
		}
		if depth > maxDepth {
			return in.failure("Recursion limit exceeded in value substitution", fmt.Sprintf("which cannot be substituted in %d steps", maxDepth))
		}
		if after, doubled := strings.CutPrefix(rest, "%"); doubled {
			in.out.WriteByte('%')
			text = after
			continue
		}
		key, after, err := cutReference(rest)
		if err != nil {
			return err
		}
		named := in.file.Option(in.section, key)
		if named == nil || named.NoValue {
			return in.failure("Bad value substitution", value.Repr(in.file.syntax.key(key))+" which is not a valid option name")
		}
		if err := in.expand(named.Value, depth+1); err != nil {
			return err
		}
		text = after
	}
}

// cutReference reads the (name)s that follows a percent sign.
func cutReference(text string) (key, rest string, err error) {
	inside, opened := strings.CutPrefix(text, "(")
	if !opened {
		return "", "", fmt.Errorf("'%%' must be followed by '%%' or '(', found: %s", value.Repr("%"+text))
	}
	key, rest, _ = strings.Cut(inside, ")")
	rest, closed := strings.CutPrefix(rest, "s")
	if key == "" || !closed {
		return "", "", fmt.Errorf("bad interpolation variable reference %s", value.Repr("%"+text))
	}
	return key, rest, nil
}

func (in *interpolation) failure(problem, key string) error {
	return fmt.Errorf("%s: option %s in section %s contains an interpolation key %s. Raw value: %s",
		problem, value.Repr(in.option.Key), value.Repr(in.section.Name), key, value.Repr(in.option.Value))
}
