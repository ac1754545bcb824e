// Package fnmatch matches names against wildcards as Python does.
package fnmatch

import "slices"

// Match is Python's fnmatch. Unlike path.Match, its wildcards match a slash and a backslash is an ordinary character.
func Match(pattern, name string) bool {
	p, n := []rune(pattern), []rune(name)
	star, resume := -1, 0
	for i, j := 0, 0; i < len(p) || j < len(n); {
		if i < len(p) && p[i] == '*' {
			i++
			star, resume = i, j
			continue
		}
		if i < len(p) && j < len(n) {
			if width, ok := matchOne(p[i:], n[j]); ok {
				i, j = i+width, j+1
				continue
			}
		}
		if star < 0 || resume == len(n) {
			return false
		}
		resume++
		i, j = star, resume
	}
	return true
}

// matchOne matches the pattern's first element, whose length it returns, against one character.
func matchOne(pattern []rune, r rune) (width int, ok bool) {
	if pattern[0] != '[' {
		return 1, pattern[0] == '?' || pattern[0] == r
	}
	first := 1
	negated := len(pattern) > 1 && pattern[1] == '!'
	if negated {
		first++
	}
	length := slices.Index(pattern[min(first+1, len(pattern)):], ']') + 1
	if length == 0 {
		return 1, r == '['
	}
	for set := pattern[first : first+length]; len(set) > 0; {
		if len(set) >= 3 && set[1] == '-' {
			ok, set = ok || set[0] <= r && r <= set[2], set[3:]
		} else {
			ok, set = ok || set[0] == r, set[1:]
		}
	}
	return first + length + 1, ok != negated
}
