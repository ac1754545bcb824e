package vault

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// Rewrite is the new content of one file.
type Rewrite struct {
	Path    string
	Content []byte
	// KeepMode keeps the file's permissions. Otherwise only its owner may read it.
	KeepMode bool
}

// WriteAll replaces files. Every new content is on disk before the first file is replaced, and each is replaced in
// one step, so a failure or an interrupt leaves each file whole.
func WriteAll(rewrites ...Rewrite) error {
	staged, targets := make([]string, len(rewrites)), make([]string, len(rewrites))
	defer func() {
		for _, path := range staged {
			_ = os.Remove(path) // already gone unless something failed
		}
	}()
	for i, rewrite := range rewrites {
		var err error
		if targets[i], err = filepath.EvalSymlinks(rewrite.Path); err != nil {
			targets[i] = rewrite.Path
		}
		if staged[i], err = rewrite.stage(targets[i]); err != nil {
			return fmt.Errorf("Unable to write %s, which is unchanged: %w", rewrite.Path, err)
		}
	}
	for i, target := range targets {
		if staged[i] != "" {
			if err := os.Rename(staged[i], target); err != nil {
				return err
			}
		}
	}
	return nil
}

// stage writes the content beside target. A device or a pipe is written to directly, and gives "".
func (r Rewrite) stage(target string) (string, error) {
	old, err := os.Stat(target)
	if err == nil && !old.Mode().IsRegular() {
		return "", os.WriteFile(target, r.Content, 0o600)
	}
	file, err := os.CreateTemp(filepath.Dir(target), ".vault-*")
	if errors.Is(err, fs.ErrPermission) {
		return "", fmt.Errorf("the folder %s is not writable", filepath.Dir(target))
	} else if err != nil {
		return "", err
	}
	_, err = file.Write(r.Content)
	if old != nil && r.KeepMode {
		if owner, ok := old.Sys().(*syscall.Stat_t); ok {
			_ = file.Chown(int(owner.Uid), int(owner.Gid)) // only root may give a file away
		}
		err = errors.Join(err, file.Chmod(old.Mode().Perm()))
	}
	return file.Name(), errors.Join(err, file.Sync(), file.Close())
}
