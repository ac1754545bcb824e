// Package inspect looks at a host where a missing or unreadable file is an ordinary answer, as in /proc and /sys.
package inspect

import (
	"slices"
	"strings"

	"goplay/internal/sdk/host"
	"goplay/modules/internal/hostfs"
)

// Files wraps a host's file queries.
type Files struct{ Host host.Host }

// Text returns a file's content without surrounding space, or "".
func (f Files) Text(name string) string {
	content, _ := f.Host.ReadFile(name)
	return strings.TrimSpace(string(content))
}

// Lines returns a file's lines, each without surrounding space, and leaves out the empty ones.
func (f Files) Lines(name string) []string { return Lines(f.Text(name)) }

// Exists follows links.
func (f Files) Exists(name string) bool { return hostfs.Exists(f.Host, name) }

// Link returns a link's target, or "" for anything else.
func (f Files) Link(name string) string {
	target, _ := f.Host.Readlink(name)
	return target
}

// Names returns a folder's entries in sorted order.
func (f Files) Names(dir string) []string {
	names, _ := f.Host.ReadDir(dir)
	slices.Sort(names)
	return names
}

// Has reports whether the program is on the search path.
func (f Files) Has(program string) bool {
	_, found := f.Host.LookPath(program)
	return found
}

// Assignments reads a file of shell-like NAME=value lines, such as os-release.
func (f Files) Assignments(name string) map[string]string {
	values := map[string]string{}
	for _, line := range f.Lines(name) {
		if key, text, ok := strings.Cut(line, "="); ok && line[0] != '#' {
			values[strings.TrimSpace(key)] = strings.Trim(text, `"' `)
		}
	}
	return values
}

// Lines splits text into lines, each without surrounding space, and leaves out the empty ones.
func Lines(text string) []string {
	var lines []string
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// Field returns the n-th space-separated word of text, counting from 0, or "".
func Field(text string, n int) string {
	if fields := strings.Fields(text); n < len(fields) {
		return fields[n]
	}
	return ""
}

// After returns the rest of the first line that starts with prefix, without surrounding space.
func After(text, prefix string) (string, bool) {
	for line := range strings.Lines(text) {
		if rest, ok := strings.CutPrefix(strings.TrimSpace(line), prefix); ok {
			return strings.TrimSpace(rest), true
		}
	}
	return "", false
}
