package lookups

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"goplay/internal/pyregex"
	"goplay/internal/value"
	"goplay/templating/internal/py"
)

func environment(_ Context, term string, options *value.Dict) ([]Value, error) {
	words := strings.Fields(term)
	if len(words) == 0 {
		return nil, errors.New("the env lookup needs the name of a variable")
	}
	if text, set := os.LookupEnv(words[0]); set {
		return []Value{text}, nil
	}
	otherwise, given := options.Get("default")
	if !given {
		otherwise = ""
	} else if py.Defined(otherwise) != nil {
		return nil, py.Defined(py.Undefinedf(`The "env" lookup, found an undefined variable: %s`, words[0]))
	}
	return []Value{otherwise}, nil
}

func variable(c Context, name string, options *value.Dict) ([]Value, error) {
	v, found, err := c.Variable(name)
	if err == nil && !found {
		if v = options.Value("default"); v == nil {
			err = py.Defined(py.Undefinedf("No variable found with this name: %s", name))
		}
	}
	return []Value{v}, err
}

func variableNames(c Context, pattern string, _ *value.Dict) (names []Value, _ error) {
	re, err := pyregex.Compile(pattern, 0)
	if err != nil {
		return nil, fmt.Errorf(`Unable to use "%s" as a search parameter: %w`, pattern, err)
	}
	for _, name := range c.VariableNames() {
		if match, err := re.Search(name); err != nil {
			return nil, err
		} else if match != nil {
			names = append(names, name)
		}
	}
	return names, nil
}

func inventoryHostnames(c Context, terms []Value, _ *value.Dict) ([]Value, error) {
	names, err := c.SelectHosts(strings.Join(value.Strings(value.NewList(flattenOnce(terms)...)), ","))
	if err != nil {
		return nil, nil // Ansible gives no hosts for a pattern that it can't use
	}
	return value.ListOf(names).Items, nil
}

func config(c Context, name string, options *value.Dict) ([]Value, error) {
	onMissing, pluginName := strings.ToLower(textOption(options, "on_missing", "error")), options.Text("plugin_name")
	if !slices.Contains([]string{"error", "warn", "skip"}, onMissing) {
		return nil, fmt.Errorf(`"on_missing" must be a string and one of "error", "warn" or "skip", not %s`, onMissing)
	} else if (pluginName == "") != (options.Text("plugin_type") == "") {
		return nil, errors.New("Both plugin_type and plugin_name are required, cannot use one without the other")
	}
	key := name
	if pluginName != "" {
		key = strings.TrimPrefix(pluginName, "ansible.builtin.") + "." + name
	}
	setting, origin, found := c.Settings().Lookup(key)
	switch {
	case found && boolOption(options, "show_origin", false):
		return []Value{value.Tuple{setting, origin}}, nil
	case found:
		return []Value{setting}, nil
	case onMissing == "error":
		return nil, fmt.Errorf("Unable to find setting %s", name)
	case onMissing == "warn":
		c.Warn(fmt.Sprintf("Skipping, did not find setting %s", name))
	}
	return nil, nil
}
