package lookups

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/pyregex"
	"goplay/templating/internal/py"
)

func environment(c Context, term string, options *value.Dict) ([]Value, error) {
	words := strings.Fields(term)
	if len(words) == 0 {
		return nil, errors.New("the env lookup needs the name of a variable")
	}
	if err := c.PermitEnvironment(); err != nil {
		return nil, err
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
			names = append(names, asName(c, name))
		}
	}
	return names, nil
}

// asName lets the name of a variable or a key serve as an expression, where the dialect does.
func asName(c Context, name Value) Value {
	text, isText := name.(string)
	if !isText || !c.Settings().Dialect.NamesStayTrusted || !value.IsIdentifier(text) {
		return name
	}
	return &value.Literal{Text: text}
}

func inventoryHostnames(c Context, terms []Value, _ *value.Dict) ([]Value, error) {
	names, err := c.SelectHosts(strings.Join(value.Strings(value.NewList(flattenOnce(terms)...)), ","))
	if err != nil {
		return nil, nil // Ansible gives no hosts for a pattern that it can't use
	}
	return value.ListOf(names).Items, nil
}
