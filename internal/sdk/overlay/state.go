// Package overlay runs a module against a host as earlier tasks would have left it, and changes nothing. The
// controller keeps each machine's State and sends it with every request; the host answers with a Reply.
package overlay

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"goplay/internal/py/fnmatch"
	"goplay/internal/sdk/host"
)

// ReplyKey is the key of a module's result that holds the Reply, as JSON.
const ReplyKey = "_goplay_plan"

// maxContent is the largest file whose content is kept. Of a larger one only the digest is.
const maxContent = 256 << 10

// State is what earlier tasks would have done to one machine.
type State struct {
	// Nodes holds files by their path, in which no folder is a link.
	Nodes map[string]*Node
	// Settings holds the last planned Action.Verb by Action.Key.
	Settings       map[string]string
	UnknownEffects []UnknownEffect
	// Hidden holds the paths whose content must not be shown.
	Hidden map[string]bool
}

// Request is what travels in module.Request.Plan, as JSON.
type Request struct {
	State
	// Hide says that the task has read a secret, or has no_log or `diff: false`.
	// ShowPrivate lets the content of a file show although not everybody may read it.
	Hide, ShowPrivate bool
}

// Reply is what one module would do.
type Reply struct {
	// Nodes holds the files that it changed, and Before what is on disk for those that no earlier task changed.
	Nodes, Before map[string]*Node
	Hidden        []string
	Actions       []Action
	// ReadHidden says that its result may hold content that is hidden, or that not everybody may read.
	ReadHidden bool
	// Undecided says why the outcome can't be known. Nothing else counts then.
	Undecided string
	// WouldRun says that it would start a command. Partial says that it would change something, and that the rest of its
	// result is not known.
	WouldRun, Partial bool
	// UnknownEffect is what it would do besides, that the overlay can't show.
	UnknownEffect *UnknownEffect
}

// Node is a file, a folder or a link.
type Node struct {
	host.FileInfo
	Gone bool `json:",omitempty"`
	// OnDisk says that its content, or a folder's entries, are still those on the disk.
	OnDisk  bool   `json:",omitempty"`
	Content []byte `json:",omitempty"`
	// Digest stands for content that is too large to keep, or can't be read.
	Digest       string            `json:",omitempty"`
	Target       string            `json:",omitempty"`
	Xattrs       map[string][]byte `json:",omitempty"`
	Owner, Group string
	// Touched says that its times were set. ByAccountTool says that only useradd and the like would write it.
	Touched, ByAccountTool bool `json:",omitempty"`
}

func (n *Node) isSpecial() bool { return n.Type&^(fs.ModeDir|fs.ModeSymlink) != 0 }

// Action is a change to something that is not a file.
type Action struct {
	Kind, Name, Verb string
	// Aspect tells apart what can be set independently, such as whether a service runs and whether it is enabled.
	Aspect string
}

// Key identifies what the action sets.
func (a Action) Key() string { return a.Kind + "\x00" + a.Name + "\x00" + a.Aspect }

// Extent is how much an UnknownEffect may have changed besides what it names.
type Extent uint8

// The extents.
const (
	OnlyNamed Extent = iota
	SystemFolders
	Anywhere
)

// UnknownEffect is what an earlier task may have done that the overlay doesn't hold.
type UnknownEffect struct {
	Task   string
	Names  []string
	Extent Extent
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
	return s.lastTask(func(d UnknownEffect) bool { return d.Extent != OnlyNamed })
}

// Pending reports whether the machine would differ from what is there now.
func (s *State) Pending() bool { return len(s.Nodes)+len(s.Settings)+len(s.UnknownEffects) > 0 }

// Affects reports whether a real command with these words would meet something that is not yet as planned.
func (s *State) Affects(words []string) bool {
	named := UnknownEffect{Names: words}
	for name := range s.Nodes {
		if named.Covers(name) {
			return true
		}
	}
	for key := range s.Settings {
		if named.Covers(strings.Split(key, "\x00")[1]) {
			return true
		}
	}
	return slices.ContainsFunc(words, func(word string) bool { return path.IsAbs(word) && !isStream(word) && s.NamedBy(word) != "" })
}

// isStream reports whether a command that names the path has no lasting effect on it.
func isStream(name string) bool { return strings.HasPrefix(name, "/dev/") }
