package value

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf8"
)

// SplitLines is Python's str.splitlines.
func SplitLines(text string, keepEnds bool) []string { return slices.Collect(eachLine(text, keepEnds)) }

// UnsafeLines is SplitLines for a host's text, which may be long: each line is made once, in its final form.
func UnsafeLines(text string) *List {
	lines := make([]Value, 0, strings.Count(text, "\n")+1)
	for line := range eachLine(text, false) {
		lines = append(lines, Unsafe(line))
	}
	return NewList(lines...)
}

func eachLine(text string, keepEnds bool) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := text; rest != ""; {
			end, next := lineEnd(rest)
			if keepEnds {
				end = next
			}
			if !yield(rest[:end]) {
				return
			}
			rest = rest[next:]
		}
	}
}

// lineEnd gives where the first line's break begins, and where the next line does.
func lineEnd(text string) (end, next int) {
	for i, c := range text {
		switch c {
		case '\n', '\r', '\v', '\f', '\x1c', '\x1d', '\x1e', '\u0085', '\u2028', '\u2029':
			if strings.HasPrefix(text[i:], "\r\n") {
				return i, i + 2
			}
			return i, i + utf8.RuneLen(c)
		}
	}
	return len(text), len(text)
}
