package jmespath

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"goplay/internal/base/value"
)

// Kinds of token. An operator's kind is its own text.
const (
	end        = ""
	identifier = "identifier"
	quoted     = "quoted identifier"
	number     = "number"
	literal    = "literal"
)

type token struct {
	kind  string
	value value.Value
	at    int
}

var tokenPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?s:[A-Za-z_]\w*|-?\d+|"(?:\\.|[^\\"])*"|'(?:\\.|[^\\'])*'|` + "`(?:\\\\.|[^\\\\`])*`" +
		`|\[\]|\[\?|\|\||&&|[<>=!]=|[.*\[\],:@(){}|&<>!])`)
})

func tokenize(expression string) (tokens []token, err error) {
	for rest := expression; ; {
		rest = strings.TrimLeft(rest, " \t\n\r")
		t := token{at: len(expression) - len(rest)}
		if rest == "" {
			return append(tokens, t), nil
		}
		text := tokenPattern().FindString(rest)
		if text == "" {
			return nil, fmt.Errorf("Bad jmespath expression: unknown or unclosed token at column %d", t.at)
		}
		if t.kind, t.value, err = readToken(text); err != nil {
			return nil, fmt.Errorf("Bad jmespath expression: bad token %s: %w", text, err)
		}
		tokens, rest = append(tokens, t), rest[len(text):]
	}
}

func readToken(text string) (kind string, v value.Value, err error) {
	switch c := text[0]; {
	case c == '"':
		v, err = value.ParseJSON([]byte(text))
		return quoted, v, err
	case c == '\'':
		return literal, strings.ReplaceAll(text[1:len(text)-1], `\'`, "'"), nil
	case c == '`':
		inner := strings.ReplaceAll(text[1:len(text)-1], "\\`", "`")
		if v, err = value.ParseJSON([]byte(inner)); err != nil {
			// The old spelling of text, `web` for `"web"`, is all over Ansible's own examples.
			v, err = value.ParseJSON([]byte(`"` + strings.TrimLeftFunc(inner, unicode.IsSpace) + `"`))
		}
		return literal, v, err
	case c == '-' || unicode.IsDigit(rune(c)):
		v, err = strconv.Atoi(text)
		return number, v, err
	case c == '_' || unicode.IsLetter(rune(c)):
		return identifier, text, nil
	}
	return text, nil, nil
}
