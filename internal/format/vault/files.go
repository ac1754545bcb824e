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
	// Wipe overwrites the old content once it has been replaced, unless another hard link still leads to it.
	Wipe bool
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
			if err := rewrites[i].replace(target, staged[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r Rewrite) replace(target, staged string) error {
	if !r.Wipe {
		return os.Rename(staged, target)
	}
	old, err := os.OpenFile(target, os.O_WRONLY, 0)
	if err != nil { // it is new, or not ours to overwrite
		return os.Rename(staged, target)
	}
	defer old.Close()
	if err := os.Rename(staged, target); err != nil {
		return err
	}
	// After a power cut, the name must not lead back to the wiped file.
	if isNameless(old) && syncFolder(filepath.Dir(target)) == nil {
		overwrite(old)
	}
	return nil
}

func isNameless(file *os.File) bool {
	var status syscall.Stat_t
	return syscall.Fstat(int(file.Fd()), &status) == nil && status.Nlink == 0
}

func syncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	defer folder.Close()
	return folder.Sync()
}

// overwrite fills a file with zeros, for the file systems on which that helps.
func overwrite(file *os.File) {
	if info, err := file.Stat(); err == nil {
		_, _ = file.Write(make([]byte, info.Size()))
		_ = file.Sync()
	}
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
