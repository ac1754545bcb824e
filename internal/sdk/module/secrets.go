package module

import (
	"cmp"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/pyurl"
)

const hiddenValue = "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER"

// collectSecrets notes the values of Secret parameters, under any name and at any depth.
func (b *binder) collectSecrets(params []Param, values *value.Dict) {
	for i := range params {
		p := &params[i]
		if !p.Secret && p.Options == nil {
			continue
		}
		for _, name := range append([]string{p.Name}, p.Aliases...) {
			v := values.Value(name)
			if p.Secret && value.Truthy(v) {
				b.secrets = appendLeaves(b.secrets, v)
			}
			for _, item := range value.Listed(v) {
				if inner, ok := item.(*value.Dict); ok {
					b.collectSecrets(p.Options, inner)
				}
			}
		}
	}
}

func appendLeaves(texts []string, v value.Value) []string {
	switch v := v.(type) {
	case nil, bool:
	case *value.Dict:
		for _, item := range v.All() {
			texts = appendLeaves(texts, item)
		}
	case *value.List, value.Tuple:
		for _, item := range value.Listed(v) {
			texts = appendLeaves(texts, item)
		}
	default:
		if text := value.Str(v); text != "" && !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return texts
}

// masker hides secrets in results. It holds the longest first, so that one inside another leaves no remainder.
type masker []string

func newMasker(secrets []string) masker {
	return slices.SortedFunc(slices.Values(secrets), func(a, b string) int { return cmp.Compare(len(b), len(a)) })
}

func (m masker) text(text string) string {
	if slices.Contains(m, text) {
		return hiddenValue
	}
	for _, secret := range m {
		text = strings.ReplaceAll(text, secret, "********")
	}
	return text
}

func (m masker) value(v value.Value) value.Value {
	switch v := v.(type) {
	case string:
		return m.text(v)
	case value.Bytes:
		return m.text(string(v))
	case int, float64, *big.Int:
		if text := value.Str(v); m.text(text) != text {
			return hiddenValue
		}
	case *value.Dict:
		return m.dict(v)
	case *value.List, value.Tuple:
		items := slices.Clone(value.Listed(v))
		for i, item := range items {
			items[i] = m.value(item)
		}
		return value.NewList(items...)
	}
	return v
}

func (m masker) dict(d *value.Dict) *value.Dict {
	if len(m) == 0 {
		return d
	}
	return d.Map(m.value)
}

var webURLPattern = regexp.MustCompile(`(?i)\b(https?|ftp)://.*`)

// hideURLPasswords keeps the password of any URL among the arguments out of a failure's `msg` and `url`.
func hideURLPasswords(failure, args *value.Dict) {
	if args == nil {
		return
	}
	for _, argument := range appendLeaves(nil, args) {
		address := webURLPattern.FindString(argument)
		_, userinfo, _, found := pyurl.CutUserinfo(address)
		if !found {
			continue
		}
		_, masked, _, _ := pyurl.CutUserinfo(pyurl.Redact(address))
		for _, key := range []string{"msg", "url"} {
			if text, isText := failure.Value(key).(string); isText {
				failure.Set(key, strings.ReplaceAll(text, "//"+userinfo+"@", "//"+masked+"@"))
			}
		}
	}
}
