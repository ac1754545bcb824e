package overlay

import (
	"maps"
	"path"
	"slices"
	"strings"
	"syscall"
)

// Remove implements host.FileChanges.
func (h *Host) Remove(name string) error {
	if h.inScratch(name) {
		return h.disk.Remove(name)
	}
	resolved, n, err := h.find("remove", name, false)
	if err != nil {
		return err
	}
	if err := h.mayUnlink(resolved, n); err != nil {
		return pathError("remove", name, err)
	}
	if n.IsDir() {
		if names, _ := h.ReadDir(resolved); len(names) > 0 {
			return pathError("remove", name, syscall.ENOTEMPTY)
		}
	}
	return h.put(resolved, &Node{Gone: true})
}

func (h *Host) mayUnlink(name string, n *Node) error {
	if !h.Access(path.Dir(name), writable|searchable) {
		return syscall.EACCES
	}
	parent, err := h.node(path.Dir(name))
	if err == nil && parent.Perm&sticky != 0 && !h.owns(n) && !h.owns(parent) {
		return syscall.EPERM
	}
	return nil
}

// RemoveAll implements host.FileChanges. Of a folder on the disk it keeps only how much that holds.
func (h *Host) RemoveAll(name string) error {
	if h.inScratch(name) {
		return h.disk.RemoveAll(name)
	}
	resolved, n, _ := h.find("remove", name, false)
	switch {
	case n == nil:
		return nil
	case !n.IsDir():
		return h.Remove(resolved)
	case !n.OnDisk || !h.isRoot() && !h.mayRemoveAll(resolved, n):
		return h.removeEach(resolved)
	}
	entries, err := h.countOnDisk(resolved)
	if err != nil {
		return h.removeEach(resolved)
	}
	isBelow := func(name string, _ *Node) bool { return strings.HasPrefix(name, resolved+"/") }
	maps.DeleteFunc(h.changed, isBelow)
	maps.DeleteFunc(h.before, isBelow)
	maps.DeleteFunc(h.removed, func(name string, _ int) bool { return isBelow(name, nil) })
	h.removed[resolved] = entries
	return h.put(resolved, &Node{Gone: true})
}

// removeEach stops at the first entry that can't go, as the real removal would.
func (h *Host) removeEach(folder string) error {
	names, err := h.ReadDir(folder)
	if err != nil {
		return err
	}
	for _, name := range names {
		if err := h.RemoveAll(path.Join(folder, name)); err != nil {
			return err
		}
	}
	return h.Remove(folder)
}

func (h *Host) mayRemoveAll(name string, n *Node) bool {
	if h.mayUnlink(name, n) != nil {
		return false
	}
	if !n.IsDir() {
		return true
	}
	names, err := h.ReadDir(name)
	return err == nil && !slices.ContainsFunc(names, func(base string) bool {
		entry, err := h.node(path.Join(name, base))
		return err != nil || !h.mayRemoveAll(path.Join(name, base), entry)
	})
}

func (h *Host) countOnDisk(folder string) (int, error) {
	names, err := h.disk.ReadDir(folder)
	if err != nil {
		return 0, err
	}
	count := len(names)
	for _, name := range names {
		name = path.Join(folder, name)
		if info, err := h.disk.Lstat(name); err == nil && info.IsDir() {
			inside, err := h.countOnDisk(name)
			if err != nil {
				return 0, err
			}
			count += inside
		}
	}
	return count, nil
}
