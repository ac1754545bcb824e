package journal

import (
	"crypto/sha256"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"goplay/internal/base/value"
)

// sourceEntry is a file or a folder that a task copies or renders, or something in such a folder.
type sourceEntry struct {
	// name is the path from the source, and "" for the source itself.
	path, name string
	info       fs.FileInfo
	// changed is the inode's time: `mv`, `tar` and `rsync` keep a file's own.
	changed time.Time
}

// entriesOf follows links, as copy does. What can't be read isn't copied either, and is left out.
func entriesOf(source string) (entries []sourceEntry) {
	var visit func(name string, above []fs.FileInfo)
	visit = func(name string, above []fs.FileInfo) {
		path := filepath.Join(source, name)
		info, err := os.Stat(path)
		var inode unix.Stat_t
		if err != nil || unix.Stat(path, &inode) != nil {
			return
		}
		entries = append(entries, sourceEntry{path, name, info, time.Unix(inode.Ctim.Unix())})
		isCycle := slices.ContainsFunc(above, func(folder fs.FileInfo) bool { return os.SameFile(folder, info) })
		if !info.IsDir() || isCycle {
			return
		}
		children, _ := os.ReadDir(path)
		for _, child := range children {
			visit(filepath.Join(name, child.Name()), append(above, info))
		}
	}
	visit("", nil)
	return entries
}

// ofSource gives "" for what is neither a file nor a folder.
func (d *digests) ofSource(entries []sourceEntry) string {
	switch {
	case len(entries) == 0:
		return ""
	case !entries[0].info.IsDir():
		return d.ofFile(entries[0])
	}
	var parts []value.Value
	for _, each := range entries {
		parts = append(parts, each.name, d.ofFile(each))
	}
	return digestOf(parts...)
}

// maxLoadedFile is the size beyond which a file is digested as it is read.
const maxLoadedFile = 4 << 20

// ofFile gives "" for what is no file.
func (d *digests) ofFile(file sourceEntry) string {
	if !file.info.Mode().IsRegular() {
		return ""
	}
	return remember(d, [3]any{file.path, file.info.Size(), file.changed}, func() string {
		if file.info.Size() > maxLoadedFile {
			return digestOfStream(file.path)
		}
		content, err := os.ReadFile(file.path)
		if err != nil {
			return ""
		}
		return digestOf(string(content))
	})
}

func digestOfStream(path string) string {
	disk, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer disk.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, disk); err != nil {
		return ""
	}
	return digestOf(string(hash.Sum(nil)))
}

// wasEdited reports whether a source has changed since a sitting, and not by the play, which may write or remove it.
func (j *Journal) wasEdited(path, digest string, since int) bool {
	entries := entriesOf(path)
	if digest == "" || len(entries) == 0 {
		return false
	}
	sittings := j.past.sittings[since-1:]
	byPlay := func(e sourceEntry) bool {
		during := func(s sitting) bool { return !e.changed.Before(s.from) && !e.changed.After(s.to) }
		return !e.changed.Before(j.began) || slices.ContainsFunc(sittings, during)
	}
	byUser := func(e sourceEntry) bool { return e.changed.After(sittings[0].to) && !byPlay(e) }
	// If all of it is older than the sitting, then a folder above it, or a link, has been replaced.
	suspect := slices.ContainsFunc(entries, byUser) || !slices.ContainsFunc(entries, byPlay)
	return suspect && j.digests.ofSource(entries) != digest
}
