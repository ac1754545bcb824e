package host

import (
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// FolderError says that the folder of a file doesn't let WriteFile put a new file beside it.
type FolderError struct{ Cause error }

func (e *FolderError) Error() string { return e.Cause.Error() }
func (e *FolderError) Unwrap() error { return e.Cause }

func (l *localFiles) WriteFile(path string, content io.Reader, options WriteOptions) error {
	staged, err := stageBeside(path)
	beside := err == nil
	if !beside {
		if !options.Unsafe || !errors.Is(err, fs.ErrPermission) && !errors.Is(err, unix.EROFS) {
			return &FolderError{err}
		}
		scratch, err := l.Scratch()
		if err != nil {
			return err
		}
		if staged, err = stageBeside(filepath.Join(scratch, filepath.Base(path))); err != nil {
			return err
		}
	}
	defer staged.discard()
	if err := staged.fill(content); err != nil {
		return err
	}
	if err := l.inherit(staged.path, path); err != nil {
		return err
	}
	if options.Prepare != nil {
		if err := options.Prepare(staged.path); err != nil {
			return err
		}
	}
	if beside {
		err := l.Rename(staged.path, path)
		staged.moved = err == nil
		if staged.moved || !options.Unsafe || !errors.Is(err, unix.EBUSY) && !errors.Is(err, fs.ErrPermission) {
			return err
		}
	}
	return overwrite(path, staged.lock)
}

func overwrite(path string, content io.Reader) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

// inherit gives a staged file what the file at path has besides its content, or else the mode of a new file.
func (l *localFiles) inherit(staged, path string) error {
	old, err := l.Stat(path)
	if err != nil {
		return l.Chmod(staged, 0o666&^l.Umask())
	}
	// As in Ansible, a user may replace a file that it couldn't give back to its owner.
	perm := old.Perm
	if err := l.Lchown(staged, old.UID, old.GID); unsupported(err) {
		perm &^= unix.S_ISUID | unix.S_ISGID // they would lend this user's rights
	} else if err != nil {
		return err
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	attributes, err := l.Xattrs(path)
	if err != nil && !unsupported(err) {
		return err
	}
	const acl = "system.posix_acl_access"
	if _, has := attributes[acl]; !has {
		_ = unix.Lremovexattr(staged, acl) // there only if the folder has a default ACL
	}
	for name, content := range attributes {
		if name == "security.ima" || name == "security.evm" { // signatures of the old content
			continue
		}
		if err := l.SetXattr(staged, name, content); err != nil && !unsupported(err) {
			return err
		}
	}
	if err := l.Chmod(staged, perm); err != nil && !unsupported(err) {
		return err
	}
	return nil
}

func unsupported(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, unix.ENOTSUP) || errors.Is(err, unix.EINVAL)
}

// stagedFile is a new file under a temporary name. The name follows from the destination's, so that the next write
// finds and removes one that a killed process left; the lock tells that from one which is still being written.
type stagedFile struct {
	path         string
	writer, lock *os.File
	moved        bool
}

func stageBeside(path string) (*stagedFile, error) {
	folder, name := filepath.Split(path)
	hash := fnv.New64a()
	_, _ = io.WriteString(hash, name)
	slotPath := func(slot int) string { return fmt.Sprintf("%s.goplay-%016x-%d.tmp", folder, hash.Sum64(), slot) }
	for slot := 0; ; {
		temporary := slotPath(slot)
		writer, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if errors.Is(err, fs.ErrExist) {
			later := slot
			for removeAbandoned(slotPath(later), os.Remove) {
				later++
			}
			if later == slot {
				slot++
			}
			continue
		}
		if err != nil {
			return nil, err
		}
		lock, err := claim(temporary)
		if lock != nil && sameFile(lock, writer.Stat) {
			return &stagedFile{path: temporary, writer: writer, lock: lock}, nil
		}
		// Another writer took it for abandoned before it was locked.
		_, _ = writer.Close(), lock.Close()
		if err != nil {
			return nil, errors.Join(err, os.Remove(temporary))
		}
	}
}

func (s *stagedFile) fill(content io.Reader) error {
	if _, err := io.Copy(s.writer, content); err != nil {
		_ = s.writer.Close()
		return err
	}
	return closeEverywhere(s.writer, s.lock)
}

func (s *stagedFile) discard() {
	if !s.moved {
		_ = os.Remove(s.path)
	}
	_ = s.lock.Close()
}

// claim opens and locks a temporary file or folder. It gives nil if somebody else holds or has removed it.
func claim(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	// A file system without locks gives another error, and then every claim succeeds.
	held := errors.Is(unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK)
	if held || !sameFile(file, func() (fs.FileInfo, error) { return os.Lstat(path) }) {
		return nil, file.Close()
	}
	return file, nil
}

func sameFile(file *os.File, stat func() (fs.FileInfo, error)) bool {
	a, errA := file.Stat()
	b, errB := stat()
	return errA == nil && errB == nil && os.SameFile(a, b)
}

func removeAbandoned(path string, remove func(string) error) bool {
	lock, _ := claim(path)
	if lock == nil {
		return false
	}
	defer lock.Close()
	return remove(path) == nil
}
