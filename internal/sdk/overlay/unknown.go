package overlay

import (
	"path"
	"slices"
	"strings"

	"goplay/internal/py/fnmatch"
)

// Extent is how much an UnknownEffect may have changed besides what it names.
type Extent uint8

// The extents.
const (
	OnlyNamed Extent = iota
	// Presumed is for a command whose author says that it changes nothing. Later outcomes only rest on that.
	Presumed
	SystemFolders
	Anywhere
)

// UnknownEffect is what an earlier task may have done that the overlay doesn't hold.
type UnknownEffect struct {
	Task   string
	Names  []string
	Extent Extent
	// Listed says that the packages which it changes are all among the State's actions.
	Listed bool
	// OnlyFiles says that it changes no packages or accounts.
	OnlyFiles bool
}

// Words splits a command line into what may be paths and names.
func Words(line string) []string {
	return strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\r\n\"'`;|&<>()=,:", r) })
}

// Covers reports whether the task named the thing, or a folder above it.
func (d UnknownEffect) Covers(name string) bool {
	return slices.ContainsFunc(d.Names, func(word string) bool {
		if !path.IsAbs(word) || !path.IsAbs(name) {
			return word == name
		}
		word = path.Clean(word)
		return word == name || strings.HasPrefix(name, word+"/") || strings.ContainsAny(word, "*?") && fnmatch.Match(word, name)
	})
}

// Touches reports whether the task named a folder, something in it, or a folder above it.
func (d UnknownEffect) Touches(folder string) bool {
	return d.Covers(folder) || slices.ContainsFunc(d.Names, UnknownEffect{Names: []string{folder}}.Covers)
}

// mayBring reports whether the task might create a path that is missing now.
func (d UnknownEffect) mayBring(name string) bool {
	if d.Extent != SystemFolders {
		return d.Extent == Anywhere
	}
	top, _, _ := strings.Cut(strings.TrimPrefix(name, "/"), "/")
	return !slices.Contains([]string{"home", "root", "tmp", "mnt", "media"}, top)
}

// lastTask names the last task whose unknown effect matches, or gives "".
func (s *State) lastTask(matches func(UnknownEffect) bool) string {
	for _, d := range slices.Backward(s.UnknownEffects) {
		if matches(d) {
			return d.Task
		}
	}
	return ""
}

// NamedBy returns the last task of unknown effect that named the thing, or "".
func (s *State) NamedBy(name string) string {
	return s.lastTask(func(d UnknownEffect) bool { return d.Covers(name) })
}

// BroughtBy returns the last task that might create a missing path, or "".
func (s *State) BroughtBy(name string) string {
	return s.lastTask(func(d UnknownEffect) bool { return d.mayBring(name) })
}

// broadEffect returns the last task that may have changed what it doesn't name, or "".
func (s *State) broadEffect() string {
	return s.lastTask(func(d UnknownEffect) bool { return d.Extent >= SystemFolders })
}

// Presumes returns the last task that an outcome from now on takes to leave alone what it doesn't name, or "".
func (s *State) Presumes() string {
	return s.lastTask(func(d UnknownEffect) bool { return d.Extent != OnlyNamed })
}

// isStream reports whether a command that names the path has no lasting effect on it.
func isStream(name string) bool { return strings.HasPrefix(name, "/dev/") }
