package kv

import "strings"

// nesting tracks the quotes and Jinja delimiters that are open, inside which a space ends no word.
type nesting struct {
	quote  byte
	depths [3]int
}

var delimiters = [3][2]string{{"{{", "}}"}, {"{%", "%}"}, {"{#", "#}"}}

func (n *nesting) open() bool { return *n != nesting{} }

func (n *nesting) read(piece string) {
	for i := range len(piece) {
		switch c := piece[i]; {
		case c != '"' && c != '\'', i > 0 && piece[i-1] == '\\':
		case n.quote == 0:
			n.quote = c
		case n.quote == c:
			n.quote = 0
		}
	}
	if strings.ContainsAny(piece, "{}") {
		for i, pair := range delimiters {
			n.depths[i] = max(0, n.depths[i]+strings.Count(piece, pair[0])-strings.Count(piece, pair[1]))
		}
	}
}

// Split cuts text into words at spaces outside quotes and Jinja delimiters. A word keeps the newlines and surplus
// spaces that follow it, so that a script can be put together again. It reports false when something is left open.
func Split(text string) (words []string, balanced bool) {
	var state nesting
	var word []byte
	for line := range strings.Lines(text) {
		line, endsLine := strings.CutSuffix(line, "\n")
		for i, piece := range strings.Split(line, " ") {
			switch {
			case piece == `\` && state.quote == 0:
				endsLine = false
				continue
			case piece == "" || state.open():
				if i > 0 {
					word = append(word, ' ')
				}
			case len(word) > 0:
				words, word = append(words, string(word)), word[:0]
			}
			word = append(word, piece...)
			state.read(piece)
		}
		if endsLine {
			word = append(word, '\n')
		}
	}
	if len(word) > 0 {
		words = append(words, string(word))
	}
	return words, !state.open()
}

func join(words []string) string {
	var text strings.Builder
	for i, word := range words {
		if i > 0 && !strings.HasSuffix(words[i-1], "\n") {
			text.WriteByte(' ')
		}
		text.WriteString(word)
	}
	return text.String()
}
