// Package upload is what the copy action and the copy module agree on to move files in one request.
//
// One file is its own payload. A folder's payload is a manifest on one line, then the content of each entry that is
// marked Sent.
package upload

import (
	"bufio"
	"encoding/json"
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

// Entry is one item of a folder. Names are bytes because JSON would mend one that isn't UTF-8.
type Entry struct {
	Kind     Kind   `json:"k,omitempty"`
	Name     []byte `json:"n"`
	Target   []byte `json:"t,omitempty"`
	Checksum string `json:"c,omitempty"`
	Perm     uint32 `json:"p,omitempty"`
	Size     int64  `json:"s,omitempty"`
	Sent     bool   `json:"x,omitempty"`
}

// Manifest encodes entries.
func Manifest(entries []Entry) ([]byte, error) {
	line, err := json.Marshal(entries)
	return append(line, '\n'), err
}

// ReadManifest leaves the reader at the first content.
func ReadManifest(payload *bufio.Reader) (entries []Entry, err error) {
	line, err := payload.ReadBytes('\n')
	if err == nil {
		err = json.Unmarshal(line, &entries)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the list of files: %w", err)
	}
	return entries, nil
}

// Abort is a key of a failed result, for a fault that Ansible's action raises and that `failed_when` can't overrule.
const Abort = "_abort"
