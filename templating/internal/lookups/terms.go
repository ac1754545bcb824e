package lookups

import (
	"fmt"
	"slices"

	"goplay/internal/base/value"
	"goplay/internal/format/kv"
	"goplay/internal/format/searchpath"
	"goplay/internal/py/pycodec"
	"goplay/templating/internal/py"
)

// termLookup looks up one term.
type termLookup = func(c Context, term string, options *value.Dict) ([]Value, error)

// eachTerm makes a lookup that reads each of its terms as text.
func eachTerm(one termLookup) lookup {
	return func(c Context, terms []Value, options *value.Dict) (all []Value, _ error) {
		for _, term := range terms {
			found, err := one(c, value.Str(term), options)
			if err != nil {
				return nil, err
			}
			all = append(all, found...)
		}
		return all, nil
	}
}

// eachName is eachTerm for a lookup that refuses other types.
func eachName(one termLookup) lookup {
	each := eachTerm(one)
	return func(c Context, terms []Value, options *value.Dict) ([]Value, error) {
		for _, term := range terms {
			if _, isText := value.AsString(term); !isText {
				return nil, fmt.Errorf(`Invalid setting identifier, "%s" is not a string, its a <class '%s'>`, value.Str(term), value.TypeName(term))
			}
		}
		return each(c, terms, options)
	}
}

type unknownOptionError string

func (e unknownOptionError) Error() string { return string(e) + " is not a valid option" }

// splitTerm reads a term such as "user section=db file=my.ini". It returns the loose words, and the options with
// the term's own laid over them.
func splitTerm(term string, options *value.Dict, allowed ...string) (string, *value.Dict, error) {
	inline, err := kv.Parse(&value.Literal{Text: term}, false)
	if err != nil {
		return "", nil, err
	}
	words, merged := inline.Text("_raw_params"), options.Copy()
	for name, v := range inline.Named() {
		if name != "_raw_params" && !slices.Contains(allowed, name) {
			return "", nil, unknownOptionError(name)
		}
		merged.Set(name, value.Str(v))
	}
	return words, merged, nil
}

func textOption(options *value.Dict, name, otherwise string) string {
	if v := options.Value(name); v != nil {
		return value.Str(v)
	}
	return otherwise
}

func boolOption(options *value.Dict, name string, otherwise bool) bool {
	if v := options.Value(name); v != nil {
		truth, _ := value.AsBool(v)
		return truth
	}
	return otherwise
}

func intOption(options *value.Dict, name string, otherwise int) (int, error) {
	v := options.Value(name)
	if v == nil {
		return otherwise, nil
	}
	if parsed, err := py.ToInt(v); err == nil {
		if n, fits := parsed.(int); fits {
			return n, nil
		}
	}
	return 0, fmt.Errorf("can't parse %s=%s as integer", name, value.Str(v))
}

// playbookDir is where relative paths and commands start from.
func playbookDir(c Context) string {
	if dir, found, _ := c.Variable("playbook_dir"); found {
		return value.Str(dir)
	}
	return "."
}

func findFile(c Context, subfolder, name string) (string, error) {
	return searchpath.Find(append(slices.Clone(c.SearchPath()), playbookDir(c)), subfolder, name, c.Settled)
}

// readText finds a file in files/ and decodes it.
func readText(c Context, name, encoding string) (string, error) {
	path, err := findFile(c, "files", name)
	if err != nil {
		return "", err
	}
	content, _, err := c.ReadFile(path)
	if err != nil {
		return "", err
	}
	return pycodec.Decode(string(content), encoding, pycodec.SurrogateEscape)
}
