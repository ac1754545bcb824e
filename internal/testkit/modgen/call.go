// Package modgen draws calls of modules with their starting states, runs them in a sandbox on a test host, and
// describes what they leave behind. See docs/testing.md.
package modgen

import (
	"archive/tar"
	"bytes"
	"encoding/json"
	"time"
)

const (
	// PlayFolder holds a call's playbook, and the sources that an action reads on the controller.
	PlayFolder = "/srv/play"
	// WorkFolder holds the files that a call works on.
	WorkFolder = "/srv/work"
	// Playbook runs the call as its only module, and registers `result`.
	Playbook = PlayFolder + "/site.yml"
)

// Call is one task, with the state of the host before it. It is plain data, and the same for the same seed.
type Call struct {
	Module string
	Args   map[string]any
	// User runs the task: root, or the unprivileged app.
	User string
	// Files are made first, and then root runs the shell commands of Setup.
	Files []File
	Setup []string
	// Probe is a shell command that prints what the files don't show, such as the state of a service.
	Probe string
	// Live says that the call talks to the host's systemd, so that a sandbox can't hold it. Its Setup undoes earlier calls.
	Live bool
}

// File is an entry of a starting state.
type File struct {
	Path string
	// Kind is tar.TypeReg, TypeDir, TypeSymlink, TypeLink or TypeFifo.
	Kind byte
	// Content is a file's bytes, or a link's target.
	Content []byte
	Mode    int64
	Owner   string
}

// fileTime is when every file of a starting state was last modified.
var fileTime = time.Date(2020, 2, 3, 4, 5, 6, 0, time.UTC)

// PlaybookText is the content of Playbook. Its second task prints the result as JSON in base64, after "result:".
func (c Call) PlaybookText() ([]byte, error) {
	tasks := []map[string]any{
		{c.Module: c.Args, "register": "result", "ignore_errors": true},
		{"debug": map[string]any{"msg": "result:{{ result | to_json | b64encode }}"}},
	}
	return json.MarshalIndent([]map[string]any{{"hosts": "all", "gather_facts": false, "tasks": tasks}}, "", "  ")
}

// tarOf packs files under their paths.
func tarOf(files []File) ([]byte, error) {
	var packed bytes.Buffer
	writer := tar.NewWriter(&packed)
	for _, f := range files {
		header := &tar.Header{
			Name: f.Path, Typeflag: f.Kind, Mode: f.Mode, Uname: f.Owner, Gname: f.Owner, ModTime: fileTime, Format: tar.FormatGNU,
		}
		if f.Kind == tar.TypeReg {
			header.Size = int64(len(f.Content))
		} else {
			header.Linkname = string(f.Content)
		}
		if err := writer.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := writer.Write(f.Content[:header.Size]); err != nil {
			return nil, err
		}
	}
	err := writer.Close()
	return packed.Bytes(), err
}
