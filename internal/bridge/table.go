package bridge

import (
	"regexp"
	"strings"
	"sync"
)

// A file of filters or tests names them in a table that its code builds. Most files just write the table out, and
// then Python need not start to tell that they override nothing. What isn't plainly so is left to Python.

// pythonToken matches a comment, a string, a word or any other character.
var pythonToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)#[^\n]*|""".*?"""|'''.*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\w+|\S`)
})

var plainName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^['"][\w.]+['"]$`) })

func pythonTokens(text string) (tokens []string) {
	for _, token := range pythonToken().FindAllString(text, -1) {
		isDocstring := strings.HasPrefix(token, `"""`) || strings.HasPrefix(token, "'''")
		if token[0] != '#' && !isDocstring {
			tokens = append(tokens, token)
		}
	}
	return tokens
}

// writtenTable returns the names in a file whose one method `filters` or `tests` is `return {"name": …, …}`.
func writtenTable(text, kind string) (names []string, ok bool) {
	tokens := pythonTokens(text)
	// The class and the method are each named once, so nothing replaces them or adds to them.
	class, method := strings.ToUpper(kind[:1])+kind[1:]+"Module", kind+"s"
	at := onlyPlaceOf(method, tokens)
	if at < 1 || onlyPlaceOf(class, tokens) < 0 {
		return nil, false
	}
	opening := []string{"def", method, "(", "self", ")", ":", "return", "{"}
	rest := tokens[at-1:]
	if len(rest) < len(opening) || strings.Join(rest[:len(opening)], " ") != strings.Join(opening, " ") {
		return nil, false
	}
	return keysOfTable(rest[len(opening):])
}

func onlyPlaceOf(word string, tokens []string) int {
	place := -1
	for i, token := range tokens {
		if token == word && place >= 0 {
			return -1
		}
		if token == word {
			place = i
		}
	}
	return place
}

// keysOfTable reads a dict from just after its opening brace. It must be the whole of what is returned.
func keysOfTable(tokens []string) (names []string, ok bool) {
	depth, atKey := 0, true
	for i, token := range tokens {
		switch {
		case depth == 0 && token == "}":
			return names, i+1 == len(tokens) || tokens[i+1] == "def" || tokens[i+1] == "class" || tokens[i+1] == "@"
		case atKey:
			if !plainName().MatchString(token) || i+1 == len(tokens) || tokens[i+1] != ":" {
				return nil, false
			}
			names, atKey = append(names, token[1:len(token)-1]), false
		case token == "(" || token == "[" || token == "{":
			depth++
		case token == ")" || token == "]" || token == "}":
			depth--
		case depth == 0 && token == ",":
			atKey = true
		}
	}
	return nil, false
}

// mentions reports whether text has name as a dict's key, or as a function. It is a guess for want of Python.
func mentions(text, name string) bool {
	quoted := regexp.QuoteMeta(name)
	return strings.Contains(text, name) &&
		regexp.MustCompile(`['"]`+quoted+`['"]\s*(:|\]\s*=[^=])|dict\(([^()]*,)?\s*`+quoted+`\s*=|def\s+`+quoted+`\s*\(`).MatchString(text)
}
