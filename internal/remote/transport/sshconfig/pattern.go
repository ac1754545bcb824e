package sshconfig

import (
	"path"
	"strings"
)

// MatchList reports whether text matches one of the patterns, and none of those that begin with "!".
func MatchList(text string, patterns []string) (matched bool) {
	for _, pattern := range patterns {
		if pattern, negated := strings.CutPrefix(pattern, "!"); match(text, pattern) {
			if negated {
				return false
			}
			matched = true
		}
	}
	return matched
}

// match knows only * and ?. Brackets are plain text, as in "[host]:2222".
func match(text, pattern string) bool {
	if !strings.ContainsAny(pattern, "*?") {
		return text == pattern
	}
	matched, _ := path.Match(strings.ReplaceAll(strings.ReplaceAll(pattern, `\`, `\\`), "[", `\[`), text) // escaped, so never bad
	return matched
}
