// Package shlex quotes and splits command lines as Python's shlex does.
package shlex

import (
	"errors"
	"strings"
)

// The faults of a line that can't be split.
var (
	ErrOpenEscape = errors.New("No escaped character")
	ErrOpenQuote  = errors.New("No closing quotation")
)

// Quote writes word so that a POSIX shell reads it as one word of plain text.
func Quote(word string) string {
	if word != "" && strings.TrimFunc(word, isPlain) == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'"'"'`) + "'"
}

func isPlain(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || strings.ContainsRune("_@%+=:,./-", r)
}

// Join quotes each word and joins them with spaces.
func Join(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = Quote(word)
	}
	return strings.Join(quoted, " ")
}

// Split differs from a shell, and from Go's libraries, in ways that playbooks rely on: # starts no comment, an escaped
// newline is a newline, and between double quotes only \" and \\ are escapes.
func Split(line string) ([]string, error) { return split(line, false) }

// SplitWithComments is Split, but an unquoted # hides the rest of its line, even in the middle of a word.
func SplitWithComments(line string) ([]string, error) { return split(line, true) }

func split(line string, comments bool) ([]string, error) {
	var words []string
	var word strings.Builder
	var quote byte
	inWord := false
	endWord := func() {
		if inWord {
			words = append(words, word.String())
		}
		word.Reset()
		inWord = false
	}
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\' && quote != '\'':
			i++
			if i == len(line) {
				return nil, ErrOpenEscape
			}
			if quote == '"' && line[i] != '"' && line[i] != '\\' {
				word.WriteByte('\\')
			}
			word.WriteByte(line[i])
			inWord = true
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote, inWord = c, true
		case quote == 0 && strings.IndexByte(" \t\r\n", c) >= 0:
			endWord()
		case quote == 0 && c == '#' && comments:
			comment, _, _ := strings.Cut(line[i:], "\n")
			i += len(comment)
			endWord()
		default:
			word.WriteByte(c)
			inWord = true
		}
	}
	if quote != 0 {
		return nil, ErrOpenQuote
	}
	endWord()
	return words, nil
}
