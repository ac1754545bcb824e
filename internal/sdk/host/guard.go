package host

import (
	"io"
	"path/filepath"
	"strings"
	"time"
)

// Each change to the file system passes through this file, so that check mode holds even against a module's bug.

// guarded makes a change, unless this is check mode and one of its paths is outside the scratch folder.
func (m *Machine) guarded(change func() error, paths ...string) error {
	if m.options.Check {
		m.scratch.mutex.Lock()
		scratch := m.scratch.path
		m.scratch.mutex.Unlock()
		for _, path := range paths {
			if scratch == "" || !strings.HasPrefix(filepath.Clean(path)+"/", scratch+"/") {
				return pathError("change", path, ErrCheckMode)
			}
		}
	}
	if observer := m.options.Observer; observer != nil {
		for _, path := range paths {
			observer.ChangingFile(path)
		}
	}
	m.awaitNextTick()
	return change()
}

// WriteFile implements FileChanges.
func (m *Machine) WriteFile(path string, content io.Reader, options WriteOptions) error {
	prepare := options.Prepare
	options.Prepare = func(staged string) error {
		if err := m.distinguish(staged, path); err != nil || prepare == nil {
			return err
		}
		return prepare(staged)
	}
	return m.guarded(func() error { return m.localFiles.WriteFile(path, content, options) }, path)
}

// Mkdir implements FileChanges.
func (m *Machine) Mkdir(path string, perm uint32) error {
	return m.guarded(func() error { return m.localFiles.Mkdir(path, perm) }, path)
}

// Remove implements FileChanges.
func (m *Machine) Remove(path string) error {
	return m.guarded(func() error { return m.localFiles.Remove(path) }, path)
}

// RemoveAll implements FileChanges.
func (m *Machine) RemoveAll(path string) error {
	return m.guarded(func() error { return m.localFiles.RemoveAll(path) }, path)
}

// Rename implements FileChanges.
func (m *Machine) Rename(from, to string) error {
	return m.guarded(func() error { return m.localFiles.Rename(from, to) }, from, to)
}

// Symlink implements FileChanges.
func (m *Machine) Symlink(target, path string) error {
	return m.guarded(func() error { return m.localFiles.Symlink(target, path) }, path)
}

// Link implements FileChanges.
func (m *Machine) Link(target, path string) error {
	return m.guarded(func() error { return m.localFiles.Link(target, path) }, target, path)
}

// Chmod implements FileChanges.
func (m *Machine) Chmod(path string, perm uint32) error {
	return m.guarded(func() error { return m.localFiles.Chmod(path, perm) }, path)
}

// Lchown implements FileChanges.
func (m *Machine) Lchown(path string, uid, gid int) error {
	return m.guarded(func() error { return m.localFiles.Lchown(path, uid, gid) }, path)
}

// Chtimes implements FileChanges.
func (m *Machine) Chtimes(path string, accessed, modified time.Time) error {
	return m.guarded(func() error { return m.localFiles.Chtimes(path, accessed, modified) }, path)
}

// Lchtimes implements FileChanges.
func (m *Machine) Lchtimes(path string, accessed, modified time.Time) error {
	return m.guarded(func() error { return m.localFiles.Lchtimes(path, accessed, modified) }, path)
}

// SetXattr implements FileChanges.
func (m *Machine) SetXattr(path, name, content string) error {
	return m.guarded(func() error { return m.localFiles.SetXattr(path, name, content) }, path)
}
