package lookups

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"goplay/internal/base/value"
	"goplay/internal/py/pyregex"
	"goplay/templating/internal/py"
)

const (
	defaultSection = "DEFAULT"
	// maxInterpolation is configparser's limit on %(name)s inside %(name)s.
	maxInterpolation = 10
)

// iniOption finds where a term's options start. Its key may hold spaces, and so may an option's value.
var iniOption = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|\s+)(type|section|file|re|encoding|default|case_sensitive|allow_no_value|allow_none|interpolation)=`)
})

func iniTerm(term string, options *value.Dict) (key string, merged *value.Dict, err error) {
	merged = options.Copy()
	for _, at := range slices.Backward(iniOption().FindAllStringSubmatchIndex(term, -1)) {
		merged.Set(term[at[2]:at[3]], term[at[1]:])
		term = term[:at[0]]
	}
	if name, _, found := strings.Cut(term, "="); found {
		return "", nil, fmt.Errorf("%s is not a valid option.", name)
	} else if term == "" {
		return "", nil, errors.New("No key to lookup was provided as first term with in string inline options")
	}
	return term, merged, nil
}

func ini(c Context, term string, options *value.Dict) (found []Value, _ error) {
	key, options, err := iniTerm(term, options)
	if err != nil {
		return nil, err
	}
	name, sectionName := textOption(options, "file", "ansible.ini"), textOption(options, "section", "global")
	text, err := readText(c, name, textOption(options, "encoding", "utf-8"))
	if err != nil {
		return nil, err
	}
	if text = strings.TrimPrefix(text, "\ufeff"); options.Text("type") == "properties" {
		sectionName, text = "java_properties", "[java_properties]\n"+text
	}
	f := iniFile{
		keepCase: boolOption(options, "case_sensitive", false), raw: !boolOption(options, "interpolation", true),
		allowBare: boolOption(options, "allow_no_value", boolOption(options, "allow_none", false)),
	}
	sections, err := f.parse(text)
	if err != nil {
		return nil, fmt.Errorf("%w in '%s'", err, name)
	} else if !sections.Has(sectionName) {
		return nil, fmt.Errorf("No section '%s' in %s", sectionName, name)
	}
	section := sections.Dict(defaultSection).Copy().Update(sections.Dict(sectionName))
	keys, err := f.matchingKeys(section, key, boolOption(options, "re", false))
	if len(keys) == 0 && !boolOption(options, "re", false) {
		otherwise, given := options.Get("default")
		if !given {
			otherwise = ""
		}
		return value.Listed(otherwise), nil
	}
	for i := 0; i < len(keys) && err == nil; i++ {
		if section.Value(keys[i]) != nil {
			text, err = f.expand(section, section.Text(keys[i]), maxInterpolation)
			found = append(found, text)
		}
	}
	return found, err
}

// iniFile reads files as Python's configparser does.
type iniFile struct{ keepCase, allowBare, raw bool }

func (f iniFile) key(name string) string {
	if f.keepCase {
		return name
	}
	return py.Lower(name)
}

func (f iniFile) matchingKeys(section *value.Dict, key string, isPattern bool) (keys []string, _ error) {
	if !isPattern {
		return slices.DeleteFunc(section.Names(), func(name string) bool { return name != f.key(key) }), nil
	}
	re, err := pyregex.Compile(key, 0)
	for i := 0; i < section.Len() && err == nil; i++ {
		var match *pyregex.Match
		name, _ := section.At(i)
		if match, err = re.Match(value.Str(name)); match != nil {
			keys = append(keys, value.Str(name))
		}
	}
	return keys, err
}

func (f iniFile) parse(text string) (*value.Dict, error) {
	sections := value.DictOf(defaultSection, value.NewDict(0))
	var section *value.Dict
	key, keyIndent, blankLines := "", 0, 0
	for i, raw := range strings.Split(text, "\n") {
		line, indent := strings.TrimSpace(raw), len(raw)-len(strings.TrimLeft(raw, " \t"))
		cut, closer := strings.IndexAny(line, "=:"), strings.LastIndexByte(line, ']')
		switch {
		case line == "":
			blankLines++
			continue
		case line[0] == '#' || line[0] == ';':
			continue
		case key != "" && indent > keyIndent:
			section.Set(key, section.Text(key)+strings.Repeat("\n", 1+blankLines)+line)
		case line[0] == '[' && closer > 1:
			name := line[1:closer]
			if sections.Has(name) && name != defaultSection {
				return nil, fmt.Errorf("Duplicate section '%s' at line %d", name, i+1)
			}
			section, key = sections.Dict(name).Copy(), ""
			sections.Set(name, section)
		case section == nil || cut == 0 || cut < 0 && !f.allowBare:
			return nil, fmt.Errorf("Line %d is neither a section nor an option of one", i+1)
		default:
			var v Value
			if cut > 0 {
				line, v = strings.TrimSpace(line[:cut]), strings.TrimSpace(line[cut+1:])
			}
			if key, keyIndent = f.key(line), indent; section.Has(key) {
				return nil, fmt.Errorf("Duplicate option in line %d: '%s' already exists", i+1, key)
			}
			section.Put(key, v)
		}
		blankLines = 0
	}
	return sections, nil
}

// expand replaces %% and %(name)s.
func (f iniFile) expand(section *value.Dict, text string, depth int) (string, error) {
	before, rest, found := strings.Cut(text, "%")
	if !found || f.raw {
		return text, nil
	}
	replacement, after := "%", strings.TrimPrefix(rest, "%")
	var innerErr error
	if after == rest {
		var name string
		if name, after, found = strings.Cut(rest, ")s"); !found || !strings.HasPrefix(name, "(") {
			return "", errors.New("'%' must be followed by '%' or '('")
		} else if !section.Has(f.key(name[1:])) || depth == 0 {
			return "", fmt.Errorf("Bad value substitution: '%s' is not a valid option name, or refers to itself", name[1:])
		}
		if replacement, innerErr = f.expand(section, section.Text(f.key(name[1:])), depth-1); innerErr != nil {
			return "", innerErr
		}
	}
	after, err := f.expand(section, after, depth)
	return before + replacement + after, err
}
