package filters

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/pyregex"
	"goplay/templating/internal/plugin"
	"goplay/templating/internal/py"
)

func regexReplace(_ Context, input Value, args Args) (Value, error) {
	var pattern, replacement Value = "", ""
	var ignoreCase, multiline bool
	var count, required int
	text, err := bindAsText(input, args, "pattern?", &pattern, "replacement?", &replacement,
		"ignorecase?", &ignoreCase, "multiline?", &multiline, "count?", &count, "mandatory_count?", &required)
	if err != nil {
		return nil, err
	}
	re, err := plugin.CompileRegex(pattern, ignoreCase, multiline)
	if err != nil {
		return nil, err
	}
	template, ok := value.AsString(replacement)
	if !ok {
		return nil, py.TypeErrorf("decoding to str: need a bytes-like object, %s found", value.TypeName(replacement))
	}
	result, replaced, err := re.Sub(template, text, count)
	if err == nil && required != 0 && required != replaced {
		err = fmt.Errorf("'%s' should match %d times, but matches %d times in '%s'", re, required, replaced, text)
	}
	return result, err
}

func regexFindAll(_ Context, input Value, args Args) (Value, error) {
	var pattern Value
	var ignoreCase, multiline bool
	text, err := bindAsText(input, args, "regex", &pattern, "multiline?", &multiline, "ignorecase?", &ignoreCase)
	if err != nil {
		return nil, err
	}
	re, err := plugin.CompileRegex(pattern, ignoreCase, multiline)
	if err != nil {
		return nil, err
	}
	matches, err := re.FindAll(text)
	found := make([]Value, len(matches))
	for i, match := range matches {
		if re.Groups() < 2 {
			found[i] = match.Text(re.Groups())
			continue
		}
		groups := make(value.Tuple, re.Groups())
		for g := range groups {
			groups[g] = match.Text(g + 1)
		}
		found[i] = groups
	}
	return value.NewList(found...), err
}

func regexSearch(_ Context, input Value, args Args) (Value, error) {
	var pattern Value
	var wanted []Value
	var ignored []py.Keyword
	var ignoreCase, multiline bool
	text, err := bindAsText(input, args,
		"regex", &pattern, "*", &wanted, "ignorecase?", &ignoreCase, "multiline?", &multiline, "**", &ignored)
	if err != nil {
		return nil, err
	}
	re, err := plugin.CompileRegex(pattern, ignoreCase, multiline)
	if err != nil {
		return nil, err
	}
	groups := make([]int, len(wanted))
	for i, reference := range wanted {
		if groups[i], err = referencedGroup(re, value.Str(reference)); err != nil {
			return nil, err
		}
	}
	match, err := re.Search(text)
	if match == nil {
		return nil, err
	} else if len(groups) == 0 {
		return match.Text(0), nil
	}
	found := make([]Value, len(groups))
	for i, group := range groups {
		if group < 0 || group > re.Groups() {
			return nil, py.Errorf("IndexError", "no such group")
		} else if text, took := match.Group(group); took {
			found[i] = text
		}
	}
	return value.NewList(found...), nil
}

// referencedGroup reads \1 or \g<name>. An unknown name gives -1, which is a fault only once there is a match.
func referencedGroup(re *pyregex.Regexp, reference string) (int, error) {
	if name, ok := strings.CutPrefix(reference, `\g<`); ok {
		return re.GroupIndex(strings.TrimSuffix(name, ">")), nil
	}
	digits, ok := strings.CutPrefix(reference, `\`)
	if number, err := strconv.Atoi(digits); ok && err == nil {
		return number, nil
	}
	return 0, errors.New("Unknown argument")
}

func regexEscape(_ Context, input Value, args Args) (Value, error) {
	flavour := "python"
	text, err := bindAsText(input, args, "re_type?", &flavour)
	switch {
	case err != nil:
		return nil, err
	case flavour == "python":
		return pyregex.Escape(text), nil
	case flavour == "posix_basic":
		return strings.NewReplacer("]", `\]`, "[", `\[`, ".", `\.`, "^", `\^`, "$", `\$`, "*", `\*`, `\`, `\\`).Replace(text), nil
	case flavour == "posix_extended":
		return nil, fmt.Errorf("Regex type (%s) not yet implemented", flavour)
	}
	return nil, fmt.Errorf("Invalid regex type (%s)", flavour)
}
