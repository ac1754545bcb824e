package modgen

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
	"unicode/utf8"
)

// Snapshot is how a sandbox differs from its host.
type Snapshot struct {
	// Files are by path. The starting state is among them.
	Files map[string]Entry
	// Probe is what the call's Probe printed.
	Probe string
}

// Entry describes a file, a folder or a link. The zero Entry is one that has been removed.
type Entry struct {
	// Mode is as ls prints it, and Owner is UID:GID.
	Mode, Owner string
	// Content is a short text, the digest of anything else, or a link's target.
	Content string
	// Links counts a file's names.
	Links int
	// Modified is a time that was set on purpose, or "" for any time since the host's image was made.
	Modified string
}

const longestText = 16 << 10

// Snapshot describes the sandbox as it is now. Of a Live call, it has only the probe.
func (s *Sandbox) Snapshot() (Snapshot, error) {
	snapshot := Snapshot{Files: map[string]Entry{}}
	if !s.call.Live {
		if err := s.describeFolder("/", snapshot.Files); err != nil {
			return snapshot, err
		}
	}
	if s.call.Probe == "" {
		return snapshot, nil
	}
	// What a probe's failure says is part of the state.
	output, err := s.command("root", "/", "sh", "-c", s.call.Probe).CombinedOutput()
	if _, failed := errors.AsType[*exec.ExitError](err); failed {
		err = nil
	}
	snapshot.Probe = strings.ToValidUTF8(string(output), "?")
	return snapshot, err
}

// describeFolder adds the entries of one of the upper layer's folders that differ from the host's own.
func (s *Sandbox) describeFolder(folder string, files map[string]Entry) error {
	touched, err := os.ReadDir(s.Host.Path(sandboxFolder + "/upper" + folder))
	if err != nil {
		return err
	}
	// A folder that was removed and made again hides the host's entries without naming them.
	original, _ := os.ReadDir(s.Host.Path(folder))
	for _, entry := range original {
		name := filepath.Join(folder, entry.Name())
		if _, err := os.Lstat(s.Host.Path(s.Root() + name)); errors.Is(err, fs.ErrNotExist) {
			files[name] = Entry{}
		}
	}
	for _, entry := range touched {
		name := filepath.Join(folder, entry.Name())
		now, err := describe(s.Host.Path(s.Root() + name))
		if err != nil {
			return err
		}
		if before, _ := describe(s.Host.Path(name)); now != before {
			files[name] = now
		}
		if entry.IsDir() {
			if err := s.describeFolder(name, files); err != nil {
				return err
			}
		}
	}
	return nil
}

func describe(path string) (Entry, error) {
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Entry{}, nil
	} else if err != nil {
		return Entry{}, err
	}
	status := info.Sys().(*syscall.Stat_t)
	entry := Entry{Mode: info.Mode().String(), Owner: fmt.Sprintf("%d:%d", status.Uid, status.Gid)}
	// A folder's time moves with every temporary file in it.
	if modified := info.ModTime(); modified.Year() <= fileTime.Year()+1 && (!info.IsDir() || !modified.Equal(fileTime)) {
		entry.Modified = modified.UTC().Format(time.DateTime)
	}
	switch {
	case info.Mode().IsRegular():
		entry.Links = int(status.Nlink)
		entry.Content, err = describeContent(path)
	case info.Mode()&fs.ModeSymlink != 0:
		entry.Content, err = os.Readlink(path)
	}
	return entry, err
}

func describeContent(path string) (string, error) {
	// Reading must not change the time of access, which a module may look at.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOATIME, 0)
	if err != nil {
		return "", err
	}
	defer file.Close()
	content, err := io.ReadAll(file)
	if len(content) > longestText || !utf8.Valid(content) {
		return fmt.Sprintf("sha256:%x", sha256.Sum256(content)), err
	}
	return string(content), err
}
