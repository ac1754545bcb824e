package overlay

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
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
	if err := h.refuseMounts(resolved); err != nil {
		return err
	}
	if n.IsDir() {
		if names, _ := h.ReadDir(resolved); len(names) > 0 {
			return pathError("remove", name, syscall.ENOTEMPTY)
		}
	}
	return h.put(resolved, &Node{Gone: true})
}

// refuseMounts gives up on a path at or below which something is mounted, since that can't be removed or replaced.
func (h *Host) refuseMounts(name string) error {
	if h.mountPoints == nil {
		table, _ := h.disk.ReadFile("/proc/self/mountinfo") // without /proc there is no telling
		unescape := strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`)
		h.mountPoints = []string{}
		for line := range strings.Lines(string(table)) {
			if fields := strings.Fields(line); len(fields) > 4 {
				h.mountPoints = append(h.mountPoints, unescape.Replace(fields[4]))
			}
		}
	}
	if slices.ContainsFunc(h.mountPoints, func(point string) bool { return strings.HasPrefix(point+"/", name+"/") }) {
		return h.giveUp("something is mounted on what it would remove or replace")
	}
	return nil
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
	if err := h.refuseMounts(resolved); err != nil {
		return err
	}
	names := sha256.New()
	entries, err := h.countOnDisk(resolved, "", names)
	if err != nil {
		return h.removeEach(resolved)
	}
	isBelow := func(name string, _ *Node) bool { return strings.HasPrefix(name, resolved+"/") }
	maps.DeleteFunc(h.changed, isBelow)
	maps.DeleteFunc(h.before, isBelow)
	maps.DeleteFunc(h.removed, func(name string, _ Contents) bool { return isBelow(name, nil) })
	h.removed[resolved] = Contents{Entries: entries, Digest: hex.EncodeToString(names.Sum(nil))}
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

// countOnDisk counts what is below a subfolder of root, and writes each name to listing.
func (h *Host) countOnDisk(root, subfolder string, listing io.Writer) (int, error) {
	names, err := h.disk.ReadDir(path.Join(root, subfolder))
	if err != nil {
		return 0, err
	}
	count := len(names)
	for _, name := range slices.Sorted(slices.Values(names)) {
		name = path.Join(subfolder, name)
		fmt.Fprintf(listing, "%s\x00", name)
		if info, err := h.disk.Lstat(path.Join(root, name)); err == nil && info.IsDir() {
			inside, err := h.countOnDisk(root, name, listing)
			if err != nil {
				return 0, err
			}
			count += inside
		}
	}
	return count, nil
}
