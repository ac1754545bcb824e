package module

import (
	"errors"
	"fmt"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/pyliteral"
)

// toDict accepts a dict, or text that holds JSON, a Python dict, or key=value pairs.
func toDict(v value.Value) (value.Value, error) {
	text, isText := v.(string)
	switch _, isDict := v.(*value.Dict); {
	case isDict:
		return v, nil
	case !isText:
		return nil, cannotConvert(v, "a dict")
	case strings.HasPrefix(text, "{"):
		if parsed, err := value.ParseJSON([]byte(text)); err == nil {
			return parsed, nil
		}
		parsed, _ := pyliteral.Parse(text)
		if dict, ok := parsed.(*value.Dict); ok {
			return dict, nil
		}
		return nil, errors.New("unable to evaluate string as dictionary")
	case strings.Contains(text, "="):
		return pairsToDict(text)
	}
	return nil, errors.New("dictionary requested, could not parse JSON or key=value")
}

// pairsToDict reads `a=1, b='x y'`: commas or spaces part the pairs, and quotes and backslashes protect them.
func pairsToDict(text string) (value.Value, error) {
	var pairs []string
	var pair strings.Builder
	var quote rune
	escaped := false
	for _, r := range strings.TrimSpace(text) {
		switch {
		case escaped:
			pair.WriteRune(r)
			escaped = false
		case r == '\\':
			escaped = true
		case quote == 0 && (r == '\'' || r == '"'):
			quote = r
		case quote != 0 && r == quote:
			quote = 0
		case quote == 0 && (r == ',' || r == ' '):
			pairs = append(pairs, pair.String())
			pair.Reset()
		default:
			pair.WriteRune(r)
		}
	}
	dict := value.NewDict(len(pairs) + 1)
	for _, pair := range append(pairs, pair.String()) {
		if key, v, found := strings.Cut(pair, "="); found {
			dict.Set(key, v)
		} else if pair != "" {
			return nil, fmt.Errorf("dictionary update sequence element #%d has length 1; 2 is required", dict.Len())
		}
	}
	return dict, nil
}
