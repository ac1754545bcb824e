// Package upload is what the copy action and the copy module agree on to move files in one request.
//
// One file is its own payload. A folder's payload is a manifest, then the content of each entry that is
// marked Sent.
package upload

import (
	"bufio"
	"fmt"
)

// Param is the copy module's private parameter: a dict with the keys below.
const Param = "_upload"

// The keys of Param.
const (
	Source   = "source"   // the name on the controller
	Checksum = "checksum" // the payload's SHA-1; left out for a large file until the host asks
	Inline   = "inline"   // the payload is the task's `content`
	Folder   = "folder"
	MaxDiff  = "max_diff"
)

// The keys by which a result asks for more, after changing nothing.
const (
	WantChecksum = "_want_checksum"
	WantEntries  = "_want_entries" // the indexes of the entries whose content is needed
)

// Kind is the type of an Entry.
type Kind int

// The kinds, in the order in which a manifest lists them.
const (
	File Kind = iota
	Directory
	Link
)

// Entry is one item of a folder.
type Entry struct {
	Kind                   Kind
	Name, Target, Checksum string
	Perm                   uint32
	Size                   int64
	Sent                   bool
}

// entryLine is not JSON, which would mend a name that isn't UTF-8, and whose decoder the agent's core does without.
const entryLine = "%d %q %q %q %d %d %t\n"

// Manifest encodes entries: their number, and a line for each.
func Manifest(entries []Entry) []byte {
	manifest := fmt.Appendln(nil, len(entries))
	for _, e := range entries {
		manifest = fmt.Appendf(manifest, entryLine, e.Kind, e.Name, e.Target, e.Checksum, e.Perm, e.Size, e.Sent)
	}
	return manifest
}

// ReadManifest leaves the reader at the first content.
func ReadManifest(payload *bufio.Reader) (entries []Entry, err error) {
	var count int
	_, err = fmt.Fscanln(payload, &count)
	for err == nil && len(entries) < count {
		var e Entry
		_, err = fmt.Fscanf(payload, entryLine, &e.Kind, &e.Name, &e.Target, &e.Checksum, &e.Perm, &e.Size, &e.Sent)
		entries = append(entries, e)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the list of files: %w", err)
	}
	return entries, nil
}

// Abort is a key of a failed result, for a fault that Ansible's action raises and that `failed_when` can't overrule.
const Abort = "_abort"
