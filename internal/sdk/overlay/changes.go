package overlay

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"io/fs"
	"path"
	"syscall"
	"time"

	"goplay/internal/sdk/host"
)

const (
	setUID, setGID, sticky = 0o4000, 0o2000, 0o1000
	// maxChanges bounds the files that one task may change, since all of them travel with every later request.
	maxChanges = 5000
)

// fill gives the node its content, or the digest of too much.
func (n *Node) fill(content io.Reader) (err error) {
	hash := sha256.New()
	content = io.TeeReader(content, hash)
	if n.Content, err = io.ReadAll(io.LimitReader(content, maxContent+1)); err != nil {
		return err
	}
	rest, err := io.Copy(io.Discard, content)
	if n.OnDisk, n.Digest, n.Size = false, "", int64(len(n.Content))+rest; n.Size > maxContent {
		n.Content, n.Digest = nil, hex.EncodeToString(hash.Sum(nil))
	}
	return err
}

// load takes a file's content off the disk.
func (h *Host) load(name string, n *Node) error {
	if !n.OnDisk || !n.IsRegular() {
		return nil
	}
	file, err := h.disk.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	return n.fill(file)
}

// put records what a resolved path becomes, and what is on the disk if this is its first change.
func (h *Host) put(name string, n *Node) error {
	if len(h.changed) >= maxChanges {
		return h.giveUp("it changes over %d files", maxChanges)
	}
	if isPseudo(name) {
		return h.giveUp("it writes to the kernel")
	}
	if h.state.Nodes[name] == nil {
		old, err := h.node(name)
		if err != nil {
			old = &Node{Gone: true}
		} else if old.Xattrs = h.attributesOf(name); h.load(name, old) != nil {
			old.OnDisk, old.Digest = false, "unreadable"
		}
		h.before[name] = old
	}
	h.state.Nodes[name], h.changed[name] = n, n
	return nil
}

func (h *Host) attributesOf(name string) map[string][]byte {
	attributes, _ := h.Xattrs(name) // not every file system has them
	kept := map[string][]byte{}
	for key, content := range attributes {
		kept[key] = []byte(content)
	}
	return kept
}

// newNode checks that an entry can be made at a resolved path, and returns it as the kernel would make it.
func (h *Host) newNode(name string, kind fs.FileMode, perm uint32) (*Node, error) {
	parent, err := h.node(path.Dir(name))
	if err != nil {
		return nil, err
	}
	if !h.Access(path.Dir(name), writable|searchable) {
		return nil, syscall.EACCES
	}
	inherited := h.attributesOf(path.Dir(name))
	if inherited["system.posix_acl_default"] != nil {
		return nil, h.giveUp("a default ACL decides the mode of the new file")
	}
	now, me := time.Now(), h.Process()
	n := &Node{Xattrs: map[string][]byte{}, FileInfo: host.FileInfo{
		Type: kind, Perm: perm, UID: me.EffectiveUID, GID: me.EffectiveGID, Links: 1, BlockSize: parent.BlockSize,
		Device: parent.Device, Inode: 1<<48 + uint64(len(h.state.Nodes)), Accessed: now, Modified: now, Changed: now,
	}}
	if label := inherited["security.selinux"]; label != nil {
		n.Xattrs["security.selinux"] = label
	}
	if parent.Perm&setGID != 0 {
		if n.GID = parent.GID; n.IsDir() {
			n.Perm |= setGID
		}
	}
	return n, nil
}

// create makes an entry where there is none.
func (h *Host) create(operation, name string, kind fs.FileMode, perm uint32, target string) error {
	resolved, err := h.resolve(name, false)
	if _, missing := h.node(resolved); err == nil && missing == nil {
		err = syscall.EEXIST
	}
	var n *Node
	if err == nil {
		n, err = h.newNode(resolved, kind, perm)
	}
	if err != nil {
		return pathError(operation, name, err)
	}
	n.Target, n.Size = target, int64(len(target))
	return h.put(resolved, n)
}

// Mkdir implements host.FileChanges.
func (h *Host) Mkdir(name string, perm uint32) error {
	if h.inScratch(name) {
		return h.disk.Mkdir(name, perm)
	}
	return h.create("mkdir", name, fs.ModeDir, perm&(0o777|sticky)&^h.Umask(), "")
}

// Symlink implements host.FileChanges.
func (h *Host) Symlink(target, name string) error {
	return h.create("symlink", name, fs.ModeSymlink, 0o777, target)
}

// Link implements host.FileChanges.
func (h *Host) Link(string, string) error { return h.giveUp("hard links are not simulated") }

// WriteFile implements host.FileChanges.
func (h *Host) WriteFile(name string, content io.Reader, options host.WriteOptions) error {
	if h.inScratch(name) {
		return h.disk.WriteFile(name, content, options)
	}
	resolved, err := h.resolve(name, false)
	var n *Node
	if err == nil {
		n, err = h.newNode(resolved, 0, 0o666&^h.Umask())
	}
	if err != nil {
		if options.Unsafe {
			return h.giveUp("unsafe_writes is not simulated")
		}
		return &host.FolderError{Cause: pathError("open", name, err)}
	}
	if old, err := h.node(resolved); err == nil && old.IsDir() {
		return pathError("rename", name, syscall.EISDIR)
	}
	if followed, old, err := h.find("stat", name, true); err == nil {
		if n.Perm, n.Xattrs = old.Perm, h.attributesOf(followed); h.mayChown(n, old.UID, old.GID) {
			n.UID, n.GID = old.UID, old.GID
		}
	}
	if err := n.fill(content); err != nil {
		return err
	}
	if err := h.put(resolved, n); err != nil || options.Prepare == nil {
		return err
	}
	if err := options.Prepare(resolved); err != nil {
		return h.giveUp("a step of writing the file failed in the simulation")
	}
	return nil
}

// Remove implements host.FileChanges.
func (h *Host) Remove(name string) error {
	if h.inScratch(name) {
		return h.disk.Remove(name)
	}
	resolved, n, err := h.find("remove", name, false)
	if err != nil {
		return err
	}
	if !h.Access(path.Dir(resolved), writable|searchable) {
		return pathError("remove", name, syscall.EACCES)
	}
	if parent, err := h.node(path.Dir(resolved)); err == nil && parent.Perm&sticky != 0 && !h.owns(n) && !h.owns(parent) {
		return pathError("remove", name, syscall.EPERM)
	}
	if n.IsDir() {
		if names, _ := h.ReadDir(resolved); len(names) > 0 {
			return pathError("remove", name, syscall.ENOTEMPTY)
		}
	}
	return h.put(resolved, &Node{Gone: true})
}

// RemoveAll implements host.FileChanges.
func (h *Host) RemoveAll(name string) error {
	resolved, n, _ := h.find("remove", name, false)
	if n == nil {
		return nil
	}
	if n.IsDir() {
		names, err := h.ReadDir(resolved)
		for i := 0; i < len(names) && err == nil; i++ {
			err = h.RemoveAll(path.Join(resolved, names[i]))
		}
		if err != nil {
			return err
		}
	}
	return h.Remove(resolved)
}

// Rename implements host.FileChanges.
func (h *Host) Rename(from, to string) error {
	source, n, err := h.find("rename", from, false)
	if err != nil {
		return err
	}
	dest, err := h.resolve(to, false)
	if err == nil {
		_, err = h.newNode(dest, 0, 0)
	}
	if old, _ := h.node(dest); err == nil && old != nil && old.IsDir() {
		err = syscall.EISDIR
	}
	switch {
	case n.IsDir() || n.isSpecial() || h.inScratch(dest) || h.load(source, n) != nil:
		return h.giveUp("moving this kind of file is not simulated")
	case err != nil:
		return pathError("rename", to, err)
	}
	n.Xattrs, n.OnDisk = h.attributesOf(source), false
	if err := h.Remove(source); err != nil {
		return err
	}
	return h.put(dest, n)
}

func (h *Host) owns(n *Node) bool { return h.isRoot() || n.UID == h.Process().EffectiveUID }

func (h *Host) mayChown(n *Node, uid, gid int) bool {
	return h.isRoot() || h.owns(n) && uid == n.UID && (gid == n.GID || h.inGroup(gid))
}

// adjust changes a file's attributes, if change allows it.
func (h *Host) adjust(operation, name string, follow bool, change func(*Node) (allowed bool)) error {
	resolved, n, err := h.find(operation, name, follow)
	if err != nil {
		return err
	}
	if n.IsRegular() && n.Links > 1 || h.inScratch(resolved) {
		return h.giveUp("hard links and scratch files are not simulated")
	}
	if n.Xattrs, n.ByAccountTool = h.attributesOf(resolved), false; !change(n) {
		return pathError(operation, name, syscall.EPERM)
	}
	return h.put(resolved, n)
}

// Chmod implements host.FileChanges.
func (h *Host) Chmod(name string, perm uint32) error {
	return h.adjust("chmod", name, true, func(n *Node) bool {
		if n.Perm = perm & 0o7777; !h.isRoot() && !h.inGroup(n.GID) {
			n.Perm &^= setGID
		}
		return h.owns(n)
	})
}

// Lchown implements host.FileChanges.
func (h *Host) Lchown(name string, uid, gid int) error {
	return h.adjust("lchown", name, false, func(n *Node) bool {
		if uid == -1 {
			uid = n.UID
		}
		if gid == -1 {
			gid = n.GID
		}
		allowed := h.mayChown(n, uid, gid)
		if n.UID, n.GID = uid, gid; n.IsRegular() { // the kernel drops a program's privileges
			if n.Perm &^= setUID; n.Perm&0o010 != 0 {
				n.Perm &^= setGID
			}
		}
		return allowed
	})
}

// Chtimes implements host.FileChanges.
func (h *Host) Chtimes(name string, accessed, modified time.Time) error {
	now := accessed.IsZero() && modified.IsZero()
	if now {
		accessed, modified = time.Now(), time.Now()
	}
	return h.adjust("utime", name, true, func(n *Node) bool {
		n.Accessed, n.Modified, n.Touched = accessed, modified, true
		return h.owns(n) || now && h.permits(n, writable)
	})
}

// SetXattr implements host.FileChanges.
func (h *Host) SetXattr(name, key, content string) error {
	return h.adjust("setxattr", name, false, func(n *Node) bool {
		n.Xattrs[key] = []byte(content)
		return h.owns(n)
	})
}
