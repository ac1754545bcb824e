package settings

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"goplay/internal/base/diag"
	"goplay/internal/base/value"
)

// Variables evaluates one of a task's variables.
type Variables = func(name string) (v value.Value, found bool, err error)

// Reader gives settings and plugins' options as one task sees them: a variable wins over the task's keyword, that
// over a flag, and that over the environment and ansible.cfg. It keeps the first error.
type Reader struct {
	settings *Settings
	variable Variables
	err      error
}

// For returns the settings as they apply to a task with these variables.
func (s *Settings) For(variable Variables) *Reader { return &Reader{settings: s, variable: variable} }

// Err reports the first value that was invalid or unsupported, or whose variable could not be evaluated.
func (r *Reader) Err() error { return r.err }

// Text reads a setting by Ansible's name, which is "plugin.option" for a plugin's.
func (r *Reader) Text(name string) string {
	text, _ := r.read(name, nil).(string)
	return text
}

// TextOr is Text for an option that a keyword also sets. An empty keyword is none.
func (r *Reader) TextOr(name, keyword string) string {
	if keyword == "" {
		return r.Text(name)
	}
	text, _ := r.read(name, keyword).(string)
	return text
}

// Int reads a whole number.
func (r *Reader) Int(name string) int {
	n, _ := r.read(name, nil).(int)
	return n
}

// IntOr is Int for an option that a keyword also sets. A keyword of 0 is none.
func (r *Reader) IntOr(name string, keyword int) int {
	if keyword == 0 {
		return r.Int(name)
	}
	n, _ := r.read(name, keyword).(int)
	return n
}

// Bool reads a switch.
func (r *Reader) Bool(name string) bool {
	on, _ := r.read(name, nil).(bool)
	return on
}

// List reads a list of texts. Don't change it.
func (r *Reader) List(name string) []string {
	items, _ := r.read(name, nil).([]string)
	return items
}

// Refuse fails if one of these unsupported settings has been given a value.
func (r *Reader) Refuse(names ...string) {
	for _, name := range names {
		r.read(name, nil)
	}
}

func (r *Reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *Reader) read(name string, keyword any) any {
	configured := r.settings.configured(name)
	for _, variable := range slices.Backward(configured.row.hostVariables) {
		v := r.evaluate(variable)
		if v == nil {
			continue
		}
		converted, err := convertValue(configured.row.kind, variable, v)
		if err == nil {
			err = configured.row.check(converted, source{origin: "var: " + variable})
		}
		r.fail(err)
		return converted
	}
	if keyword != nil {
		return keyword
	}
	if flag, given := r.settings.flags[configured.row.flag]; given {
		return flag
	}
	r.fail(configured.err)
	return configured.value
}

// evaluate gives nil for a variable that is undefined, none or omitted.
func (r *Reader) evaluate(variable string) value.Value {
	v, found, err := r.variable(variable)
	if vaulted, ok := v.(*value.Vaulted); ok {
		v, err = vaulted.Open()
	}
	r.fail(err)
	if err != nil || !found || value.IsOmit(v) {
		return nil
	}
	return v
}

func convertValue(k kind, variable string, v value.Value) (any, error) {
	switch k {
	case boolean:
		on, ok := value.AsBool(v)
		if !ok {
			return false, fmt.Errorf("%s has an invalid value (%s), and could not be converted to bool", variable, value.Repr(v))
		}
		return on, nil
	case integer:
		n, err := strconv.Atoi(strings.TrimSpace(value.Str(v)))
		if err != nil {
			return 0, fmt.Errorf("%s has an invalid value (%s), and could not be converted to int", variable, value.Repr(v))
		}
		return n, nil
	case list:
		if text, isText := value.AsString(v); isText {
			return convert(list, source{text: text})
		}
		return value.Strings(v), nil
	}
	return value.Str(v), nil
}

// SetFlag records the text or number that the command line gave, for the options that have this flag.
func (s *Settings) SetFlag(flag string, v any) { s.flags[flag] = v }

// configured returns what the environment and ansible.cfg say. A name that is not in the table is a bug.
func (s *Settings) configured(name string) resolved {
	if found, known := s.resolved[name]; known {
		return found
	}
	// A become method that is not goplay's own has the options that they all have.
	method, _, _ := strings.Cut(name, ".")
	for _, r := range becomeMethodRows(method) {
		if r.name == name {
			return r.resolve(s.find(&r))
		}
	}
	panic("no setting is named " + name)
}

// Refusals returns an error for each plugin's option that is configured, and that goplay doesn't support.
func (s *Settings) Refusals() (refusals []error) {
	for _, name := range slices.Sorted(maps.Keys(s.resolved)) {
		if err := s.resolved[name].err; diag.KindOf(err) == diag.Unavailable {
			refusals = append(refusals, err)
		}
	}
	return refusals
}

// RefusedVariable returns an error if a variable with that value sets what goplay doesn't support.
func (s *Settings) RefusedVariable(name string, v value.Value) error {
	for _, configured := range s.resolved {
		if r := configured.row; r != nil && r.unsupported != "" && slices.Contains(r.hostVariables, name) {
			converted, _ := convertValue(r.kind, name, v) // a bad value is the run's to report
			return r.check(converted, source{origin: "var: " + name})
		}
	}
	return nil
}
