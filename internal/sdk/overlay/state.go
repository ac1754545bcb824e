// Package overlay runs a module against a host as earlier tasks would have left it, and changes nothing.
//
// The controller keeps each machine's State, as the sum of the Deltas that its modules have replied with. A machine has
// an agent for each become user, so each agent keeps a replica, and a request brings the deltas that it lacks.
package overlay

import (
	"iter"
	"path"
	"slices"
	"strings"

	"goplay/internal/py/fnmatch"
)

// State is what earlier tasks would have done to one machine. Its zero value is the machine as it is.
type State struct {
	// Nodes holds files by their path, in which no folder is a link.
	Nodes map[string]*Node
	// Actions holds the last planned one by its Key.
	Actions        map[string]Action
	UnknownEffects []UnknownEffect
	// Hidden holds the paths whose content must not be shown.
	Hidden map[string]bool
	// IndexRefreshed says that the lists of available packages would be newer than those on the disk.
	IndexRefreshed bool

	// children holds, for each folder, the paths in it that are among Nodes or lead to one.
	children map[string]map[string]bool
}

// Delta is what one module adds to a State.
type Delta struct {
	// Removed holds the folders that go with all that they hold on the disk.
	Removed map[string]Contents `json:",omitempty"`
	// Nodes are as the module leaves them, after those removals.
	Nodes   map[string]*Node `json:",omitempty"`
	Hidden  []string         `json:",omitempty"`
	Actions []Action         `json:",omitempty"`
	// UnknownEffect is what it would do besides, that the overlay can't show.
	UnknownEffect  *UnknownEffect `json:",omitempty"`
	RefreshesIndex bool           `json:",omitempty"`
}

// Contents counts the entries of a folder at any depth, and digests their names.
type Contents struct {
	Entries int
	Digest  string
}

// IsEmpty reports whether applying it makes no difference.
func (d *Delta) IsEmpty() bool {
	return len(d.Nodes)+len(d.Hidden)+len(d.Actions) == 0 && d.UnknownEffect == nil && !d.RefreshesIndex
}

// Apply adds a delta, whose nodes the State then shares.
func (s *State) Apply(d *Delta) {
	if s.Nodes == nil {
		s.Nodes, s.Actions, s.Hidden = map[string]*Node{}, map[string]Action{}, map[string]bool{}
		s.children = map[string]map[string]bool{}
	}
	for folder := range d.Removed {
		for _, name := range slices.Collect(s.Below(folder)) {
			delete(s.Nodes, name)
		}
	}
	for name, n := range d.Nodes {
		s.Nodes[name] = n
		s.index(name)
	}
	for _, name := range d.Hidden {
		s.Hidden[name] = true
	}
	for _, action := range d.Actions {
		s.Actions[action.Key()] = action
	}
	if d.UnknownEffect != nil {
		s.UnknownEffects = append(s.UnknownEffects, *d.UnknownEffect)
	}
	s.IndexRefreshed = s.IndexRefreshed || d.RefreshesIndex
}

func (s *State) index(name string) {
	for folder := path.Dir(name); folder != name && !s.children[folder][name]; name, folder = folder, path.Dir(folder) {
		if s.children[folder] == nil {
			s.children[folder] = map[string]bool{}
		}
		s.children[folder][name] = true
	}
}

// Below yields the paths of Nodes at any depth under a folder.
func (s *State) Below(folder string) iter.Seq[string] {
	return func(yield func(string) bool) { s.walk(folder, yield) }
}

func (s *State) walk(folder string, yield func(string) bool) bool {
	for name := range s.children[folder] {
		if s.Nodes[name] != nil && !yield(name) || !s.walk(name, yield) {
			return false
		}
	}
	return true
}

// Covered returns one of the Nodes that a path or a pattern covers, or "".
func (s *State) Covered(word string) string {
	if !path.IsAbs(word) {
		return ""
	}
	word = path.Clean(word)
	if s.Nodes[word] != nil {
		return word
	}
	for name := range s.Below(word) {
		return name
	}
	if at := strings.IndexAny(word, "*?"); at >= 0 {
		for name := range s.Below(path.Dir(word[:at+1])) {
			if fnmatch.Match(word, name) {
				return name
			}
		}
	}
	return ""
}

// Pending reports whether the machine would differ from what is there now.
func (s *State) Pending() bool {
	return len(s.Nodes)+len(s.Actions) > 0 || s.lastTask(func(d UnknownEffect) bool { return d.Extent != Presumed }) != ""
}

// Affects reports whether a real command with these words would meet something that is not yet as planned.
func (s *State) Affects(words []string) bool {
	named := UnknownEffect{Names: words}
	for _, action := range s.Actions {
		if named.Covers(action.Name) {
			return true
		}
	}
	return slices.ContainsFunc(words, func(word string) bool {
		return s.Covered(word) != "" || path.IsAbs(word) && !isStream(word) && s.NamedBy(word) != ""
	})
}

// Action is a change to something that is not a file.
type Action struct {
	Kind, Name, Verb string
	// Aspect tells apart what can be set independently, such as whether a service runs and whether it is enabled.
	Aspect string `json:",omitempty"`
	// Rule is that of a host.Setting.
	Rule string `json:",omitempty"`
	// Before and After are a package's versions, or a setting's values.
	Before, After string `json:",omitempty"`
	// Private says that Before must not be shown.
	Private bool `json:",omitempty"`
	// Files are where a setting is kept.
	Files []string `json:",omitempty"`
	// Caveat says what it takes for granted.
	Caveat string `json:",omitempty"`
}

// Key identifies what the action sets.
func (a Action) Key() string { return strings.Join([]string{a.Kind, a.Name, a.Aspect, a.Rule}, "\x00") }
