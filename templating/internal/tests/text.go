package tests

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/pyregex"
	"goplay/internal/py/pyurl"
	"goplay/templating/internal/plugin"
	"goplay/templating/internal/py"
	"goplay/templating/internal/versions"
)

// matches makes match and search. Without a fixed method it is `regex`, which takes one as an argument.
func matches(fixedMethod string) test {
	return func(_ Context, input Value, args Args) (bool, error) {
		var pattern Value = ""
		var ignoreCase, multiline bool
		method := cmp.Or(fixedMethod, "search")
		parameters := []any{"pattern?", &pattern, "ignorecase?", &ignoreCase, "multiline?", &multiline, "match_type?", &method}
		if fixedMethod != "" {
			parameters = parameters[:len(parameters)-2]
		}
		if err := args.Bind(parameters...); err != nil {
			return false, err
		}
		re, err := plugin.CompileRegex(pattern, ignoreCase, multiline)
		if err != nil {
			return false, err
		}
		var match *pyregex.Match
		switch text := value.Str(input); method {
		case "search", "findall":
			match, err = re.Search(text)
		case "match":
			match, err = re.Match(text)
		case "fullmatch":
			match, err = re.FullMatch(text)
		default:
			err = fmt.Errorf("match_type must be search, match or fullmatch, not %s", value.Repr(method))
		}
		return match != nil, err
	}
}

func compareVersions(_ Context, input Value, args Args) (bool, error) {
	var other, strict Value
	operator, scheme := "eq", ""
	if err := args.Bind("version", &other, "operator?", &operator, "strict?", &strict, "version_type?", &scheme); err != nil {
		return false, err
	}
	names := []string{"==", "=", "eq", "<", "lt", "<=", "le", ">", "gt", ">=", "ge", "!=", "<>", "ne"}
	symbols := []string{"==", "==", "==", "<", "<", "<=", "<=", ">", ">", ">=", ">=", "!=", "!=", "!="}
	schemes := []string{"loose", "strict", "semver", "semantic", "pep440"}
	quoted := func(choices []string) string { return "'" + strings.Join(choices, "', '") + "'" }
	switch {
	case strict != nil && scheme != "":
		return false, errors.New("Cannot specify both 'strict' and 'version_type'")
	case !value.Truthy(input):
		return false, errors.New("Input version value cannot be empty")
	case !value.Truthy(other):
		return false, errors.New("Version parameter to compare against cannot be empty")
	case scheme != "" && !slices.Contains(schemes, scheme):
		return false, fmt.Errorf("Invalid version type (%s). Must be one of %s", scheme, quoted(schemes))
	case !slices.Contains(names, operator):
		return false, fmt.Errorf("Invalid operator type (%s). Must be one of %s", operator, quoted(names))
	case value.Truthy(strict):
		scheme = "strict"
	}
	a, firstErr := versions.Key(scheme, value.Str(input))
	b, err := versions.Key(scheme, value.Str(other))
	if err = cmp.Or(firstErr, err); err == nil {
		// Ansible orders two unequal versions even to say that they are unequal, and fails where they have no order.
		_, err = py.Less(a, b)
	}
	if err != nil {
		return false, fmt.Errorf("Version comparison failed: %w", err)
	}
	return py.Compare(symbols[slices.Index(names, operator)], a, b)
}

// bindURI parses the input, and reports whether it is an address in one of the schemes that the call allows.
func bindURI(input Value, args Args) (pyurl.URL, bool, error) {
	var schemes Value
	if err := args.Bind("schemes?", &schemes); err != nil {
		return pyurl.URL{}, false, err
	}
	text, isText := value.AsString(input)
	address, malformed := pyurl.Split(text)
	if malformed != nil || !isText && value.Truthy(input) {
		return address, false, nil
	} else if schemes == nil {
		return address, true, nil
	}
	allowed, err := py.Contains(schemes, address.Scheme)
	return address, allowed, err
}

func isURI(_ Context, input Value, args Args) (bool, error) {
	_, valid, err := bindURI(input, args)
	return valid, err
}

func isURL(_ Context, input Value, args Args) (bool, error) {
	address, valid, err := bindURI(input, args)
	return valid && (address.Location != "" || address.Scheme == "file"), err
}

func isURN(_ Context, input Value, args Args) (bool, error) {
	address, valid, _ := bindURI(input, Args{})
	return valid && address.Scheme == "urn", args.Bind()
}
