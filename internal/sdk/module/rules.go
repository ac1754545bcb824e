package module

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"goplay/internal/base/value"
)

// absent returns the names that values lacks. As in Ansible, an explicit null counts as present.
func absent(names []string, values *value.Dict) []string {
	return slices.DeleteFunc(slices.Clone(names), values.Has)
}

func (r *Rules) checkExclusions(values *value.Dict) error {
	var broken []string
	for _, names := range r.MutuallyExclusive {
		if len(names)-len(absent(names, values)) > 1 {
			broken = append(broken, strings.Join(names, "|"))
		}
	}
	if len(broken) > 0 {
		return errors.New("parameters are mutually exclusive: " + strings.Join(broken, ", "))
	}
	return nil
}

func (r *Rules) checkRequirements(params []Param, values *value.Dict) error {
	for _, names := range r.RequiredTogether {
		if missing := len(absent(names, values)); missing > 0 && missing < len(names) {
			return errors.New("parameters are required together: " + strings.Join(names, ", "))
		}
	}
	for _, names := range r.RequiredOneOf {
		if len(absent(names, values)) == len(names) {
			return errors.New("one of the following is required: " + strings.Join(names, ", "))
		}
	}
	for _, rule := range r.RequiredIf {
		if v, given := values.Get(rule.Param); !given || !value.Equal(v, rule.Is) {
			continue
		}
		missing, quantity := absent(rule.Need, values), "all"
		if rule.Any {
			quantity = "any"
		}
		if len(missing) == len(rule.Need) || len(missing) > 0 && !rule.Any {
			return fmt.Errorf("%s is %s but %s of the following are missing: %s",
				rule.Param, value.Str(rule.Is), quantity, strings.Join(missing, ", "))
		}
	}
	set := func(name string) bool { return values.Value(name) != nil }
	for _, p := range params {
		if missing := slices.DeleteFunc(slices.Clone(r.RequiredBy[p.Name]), set); set(p.Name) && len(missing) > 0 {
			return fmt.Errorf("missing parameter(s) required by '%s': %s", p.Name, strings.Join(missing, ", "))
		}
	}
	return nil
}
