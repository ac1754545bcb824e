package lookups

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"goplay/internal/base/value"
	"goplay/internal/py/configparser"
	"goplay/internal/py/pyregex"
	"goplay/templating/internal/py"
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

func ini(c Context, term string, options *value.Dict) ([]Value, error) {
	key, options, err := iniTerm(term, options)
	if err != nil {
		return nil, err
	}
	file, section, err := readINISection(c, options)
	if err != nil {
		return nil, err
	}
	var matching []*configparser.Option
	if boolOption(options, "re", false) {
		if matching, err = matchingOptions(file.Items(section), key); err != nil {
			return nil, err
		}
	} else if option := file.Option(section, key); option != nil {
		matching = append(matching, option)
	} else if otherwise, given := options.Get("default"); given {
		return value.Listed(otherwise), nil
	} else {
		return []Value{""}, nil
	}
	var found []Value
	for _, option := range matching {
		text := option.Value
		if boolOption(options, "interpolation", true) {
			if text, err = file.Interpolate(section, option); err != nil {
				return nil, err
			}
		}
		if !option.NoValue {
			found = append(found, text)
		}
	}
	return found, nil
}

func readINISection(c Context, options *value.Dict) (*configparser.File, *configparser.Section, error) {
	name, sectionName := textOption(options, "file", "ansible.ini"), textOption(options, "section", "global")
	text, err := readText(c, name, textOption(options, "encoding", "utf-8"))
	if err != nil {
		return nil, nil, err
	}
	if options.Text("type") == "properties" {
		sectionName, text = "java_properties", "[java_properties]\n"+strings.TrimPrefix(text, "\ufeff")
	}
	syntax := configparser.Syntax{Key: py.Lower, AllowNoValue: boolOption(options, "allow_no_value", boolOption(options, "allow_none", false))}
	if boolOption(options, "case_sensitive", false) {
		syntax.Key = func(key string) string { return key }
	}
	file, err := syntax.Parse(text)
	if errors.Is(err, configparser.ErrDuplicateOption) {
		return nil, nil, fmt.Errorf("Duplicate option in '%s': %w", name, err)
	} else if err != nil {
		return nil, nil, fmt.Errorf("%s, %w", name, err)
	}
	section := file.Section(sectionName)
	if section == nil {
		return nil, nil, fmt.Errorf("No section '%s' in %s", sectionName, name)
	}
	return file, section, nil
}

func matchingOptions(options []*configparser.Option, pattern string) (matching []*configparser.Option, _ error) {
	re, err := pyregex.Compile(pattern, 0)
	if err != nil {
		return nil, err
	}
	for _, option := range options {
		match, err := re.Match(option.Key)
		if err != nil {
			return nil, err
		}
		if match != nil {
			matching = append(matching, option)
		}
	}
	return matching, nil
}
