package filters

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/pyurl"
	"goplay/templating/internal/py"
)

func urlEncode(_ Context, input Value, args Args) (Value, error) {
	if _, isText := value.AsString(input); isText || !py.IsIterable(input) {
		text, err := bindAsText(input, args)
		return strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(text)), err
	}
	pairs, err := bindItems(input, args)
	if d, isDict, _ := py.AsDict(input); isDict {
		pairs = pairsOf(d)
	}
	if err = cmp.Or(err, py.DeepDefined(input)); err != nil {
		return nil, err
	}
	parts := make([]string, len(pairs))
	for i, pair := range pairs {
		name, v, err := unpackPair(pair)
		if err != nil {
			return nil, err
		}
		parts[i] = url.QueryEscape(value.Str(name)) + "=" + url.QueryEscape(value.Str(v))
	}
	return strings.Join(parts, "&"), nil
}

func urlDecode(_ Context, input Value, args Args) (Value, error) {
	text, err := bindText(input, args)
	return pyurl.Unquote(strings.ReplaceAll(text, "+", " ")), err
}

func urlSplit(_ Context, input Value, args Args) (Value, error) {
	var wanted, alias string
	text, err := bindText(input, args, "query?", &wanted, "alias?", &alias)
	if err != nil {
		return nil, err
	}
	address, err := pyurl.Split(text)
	if err != nil {
		return nil, err
	}
	parts, err := address.Components()
	if err != nil || wanted == "" {
		return parts, err
	}
	if part, known := parts.Get(wanted); known {
		return part, nil
	}
	return nil, fmt.Errorf("urlsplit: unknown URL component: %s", wanted)
}
