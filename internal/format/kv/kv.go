// Package kv reads Ansible's key=value shorthand for arguments.
package kv

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"goplay/internal/base/diag"
	"goplay/internal/base/value"
)

// Parse splits text into arguments. Words that aren't key=value are joined under _raw_params. With freeForm, only the
// options of the command modules are split off, and any other key=value belongs to the command.
func Parse(text *value.Literal, freeForm bool) (*value.Dict, error) {
	words, balanced := Split(text.Text)
	if !balanced {
		return nil, diag.Syntaxf(text.Pos, "failed at splitting arguments, either an unbalanced jinja2 block or quotes: %s", text.Text)
	}
	args := &value.Dict{Pos: text.Pos}
	part := func(s string) *value.Literal {
		literal := *text
		literal.Text = s
		return &literal
	}
	var raw []string
	for _, word := range words {
		decoded := unescape(word)
		switch at := separator(decoded); {
		case at < 0 && strings.Contains(decoded, "="):
			raw = append(raw, strings.ReplaceAll(decoded, `\=`, "="))
		case at < 0, freeForm && !isCommandOption(decoded[:at]):
			raw = append(raw, word)
		default:
			args.Put(strings.TrimSpace(decoded[:at]), part(Unquote(strings.TrimSpace(decoded[at+1:]))))
		}
	}
	if len(raw) > 0 {
		args.Put("_raw_params", part(join(raw)))
	}
	return args, nil
}

func isCommandOption(key string) bool {
	switch key {
	case "creates", "removes", "chdir", "executable", "warn", "stdin", "stdin_add_newline", "strip_empty_ends":
		return true
	}
	return false
}

// separator finds the first = that follows a key and isn't escaped.
func separator(word string) int {
	for i := 1; i < len(word); i++ {
		if word[i] == '=' && word[i-1] != '\\' {
			return i
		}
	}
	return -1
}

// Unquote removes one pair of matching quotes from around text.
func Unquote(text string) string {
	last := len(text) - 1
	if last > 0 && (text[0] == '"' || text[0] == '\'') && text[last] == text[0] && text[last-1] != '\\' {
		return text[1:last]
	}
	return text
}

// unescape applies Python's backslash escapes, apart from the octal ones. Any other backslash stays.
func unescape(word string) string {
	if !strings.Contains(word, `\`) {
		return word
	}
	var out []byte
	for len(word) > 0 {
		r, rest, ok := escapeAt(word)
		if ok {
			out, word = utf8.AppendRune(out, r), rest
		} else {
			out, word = append(out, word[0]), word[1:]
		}
	}
	return string(out)
}

func escapeAt(text string) (r rune, rest string, ok bool) {
	if len(text) < 2 || text[0] != '\\' || !strings.Contains(`\'"abfnrtvxuU`, text[1:2]) {
		return 0, "", false
	}
	if text[1] == '\'' || text[1] == '"' {
		return rune(text[1]), text[2:], true
	}
	r, _, rest, err := strconv.UnquoteChar(text, 0)
	return r, rest, err == nil
}
