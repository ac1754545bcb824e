package overlay

import (
	"io"
	"io/fs"
	"path"
	"strings"
	"syscall"
	"time"

	"goplay/internal/sdk/host"
)

const (
	setUID, setGID, sticky = 0o4000, 0o2000, 0o1000
	// maxChanges and maxReply bound the files that one module may change, since all of them travel in one reply.
	maxChanges = 50_000
	maxReply   = 100 << 20
)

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
	if h.plannedNode(name) == nil {
		h.before[name] = h.original(name)
	}
	if h.changed[name] == nil {
		h.changedIn[path.Dir(name)] = append(h.changedIn[path.Dir(name)], name)
	}
	h.changed[name] = n
	h.contentSize += len(n.Content)
	if h.contentSize > maxReply {
		return h.giveUp("it changes over %d MiB of small files", maxReply>>20)
	}
	return nil
}

// original is what is on the disk at a path that nothing has changed yet.
func (h *Host) original(name string) *Node {
	old, err := h.node(name)
	if err != nil {
		return &Node{Gone: true}
	}
	old.Xattrs = h.attributesOf(name)
	if h.load(name, old) != nil {
		old.OnDisk, old.Digest = false, "unreadable"
	}
	h.contentSize += len(old.Content)
	return old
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
		Device: parent.Device, Inode: 1<<48 + uint64(len(h.state.Nodes)+len(h.changed)), Accessed: now, Modified: now, Changed: now,
	}}
	if label := inherited["security.selinux"]; label != nil {
		n.Xattrs["security.selinux"] = label
	}
	if parent.Perm&setGID != 0 {
		n.GID = parent.GID
		if n.IsDir() {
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
	switch old, _ := h.node(resolved); {
	case old != nil && old.IsDir():
		return pathError("rename", name, syscall.EISDIR)
	case strings.HasSuffix(name, "/"):
		return pathError("rename", name, syscall.ENOTDIR)
	case old != nil && h.refuseMounts(resolved) != nil:
		return errUnknown
	}
	if followed, old, err := h.find("stat", name, true); err == nil {
		n.Perm, n.Xattrs = old.Perm, h.attributesOf(followed)
		if h.mayChown(n, old.UID, old.GID) {
			n.UID, n.GID = old.UID, old.GID
		} else {
			n.Perm &^= setUID | setGID // they would lend this user's rights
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
	n.Xattrs, n.ByAccountTool = h.attributesOf(resolved), false
	if !change(n) {
		return pathError(operation, name, syscall.EPERM)
	}
	return h.put(resolved, n)
}

// Chmod implements host.FileChanges.
func (h *Host) Chmod(name string, perm uint32) error {
	return h.adjust("chmod", name, true, func(n *Node) bool {
		n.Perm = perm & 0o7777
		if !h.isRoot() && !h.inGroup(n.GID) {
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
		n.UID, n.GID = uid, gid
		if n.IsRegular() { // the kernel drops a program's privileges
			n.Perm &^= setUID
			if n.Perm&0o010 != 0 {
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

// Lchtimes implements host.FileChanges.
func (h *Host) Lchtimes(name string, accessed, modified time.Time) error {
	return h.adjust("utime", name, false, func(n *Node) bool {
		n.Accessed, n.Modified = accessed, modified
		return h.owns(n)
	})
}

// SetXattr implements host.FileChanges.
func (h *Host) SetXattr(name, key, content string) error {
	return h.adjust("setxattr", name, false, func(n *Node) bool {
		n.Xattrs[key] = []byte(content)
		return h.owns(n)
	})
}
