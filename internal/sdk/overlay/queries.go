package overlay

import (
	"bytes"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"goplay/internal/sdk/host"
)

const (
	maxLinks                       = 40
	readable, writable, searchable = 4, 2, 1
)

func pathError(operation, name string, err error) error {
	if inner, ok := err.(*fs.PathError); ok { //nolint:errorlint // only the outermost path is replaced
		err = inner.Err
	}
	return &fs.PathError{Op: operation, Path: name, Err: err}
}

// plannedNode returns what this module or an earlier one has put at a resolved path, or nil.
func (h *Host) plannedNode(name string) *Node {
	if n := h.changed[name]; n != nil {
		return n
	}
	for folder := range h.removed {
		if strings.HasPrefix(name, folder+"/") {
			return nil
		}
	}
	n := h.state.Nodes[name]
	if n != nil {
		h.sawPlanned.Store(true)
	}
	return n
}

// plannedIn lists the paths in a folder for which plannedNode may answer.
func (h *Host) plannedIn(folder string) []string {
	paths := slices.Collect(maps.Keys(h.state.children[folder]))
	paths = append(paths, h.changedIn[folder]...)
	slices.Sort(paths)
	return slices.Compact(paths)
}

// diskEntry is the answer of an lstat.
type diskEntry struct {
	info *host.FileInfo
	err  error
}

// onDisk asks about each path once, since every query walks its path from the root. Only the scratch folder can change.
func (h *Host) onDisk(name string) (*host.FileInfo, error) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	entry, known := h.diskEntries[name]
	if !known || h.inScratch(name) {
		entry.info, entry.err = h.disk.Lstat(name)
		h.diskEntries[name] = entry
	}
	return entry.info, entry.err
}

// node returns a copy of what is at a resolved path.
func (h *Host) node(name string) (*Node, error) {
	if n := h.plannedNode(name); n != nil {
		if n.Gone {
			return nil, syscall.ENOENT
		}
		return new(*n), nil
	}
	if parent := h.plannedNode(path.Dir(name)); parent != nil && !parent.OnDisk {
		return nil, syscall.ENOENT
	}
	info, err := h.onDisk(name)
	if err != nil {
		return nil, err
	}
	n := &Node{FileInfo: *info, OnDisk: true}
	if n.IsLink() {
		n.Target, err = h.disk.Readlink(name)
	}
	return n, err
}

// resolve walks a path as the kernel would. Its last part need not exist, and is followed only if asked.
func (h *Host) resolve(name string, follow bool) (string, error) {
	if name == "" {
		return "", syscall.ENOENT
	}
	if !path.IsAbs(name) {
		current, err := os.Getwd()
		if err != nil {
			return "", err
		}
		name = current + "/" + name
	}
	resolved := "/"
	for links := 0; name != ""; {
		part, rest, slash := strings.Cut(name, "/")
		next, last := path.Join(resolved, part), strings.Trim(rest, "/") == ""
		name = rest
		if part == "" || part == "." || part == ".." {
			resolved = next
			continue
		}
		if parent := h.plannedNode(resolved); parent != nil && !h.permits(parent, searchable) {
			return path.Join(next, rest), syscall.EACCES
		}
		n, err := h.node(next)
		switch {
		case err != nil && last:
			return next, nil
		case err != nil:
			return path.Join(next, rest), err
		case n.IsLink() && (slash || follow):
			links++
			if links > maxLinks {
				return next, syscall.ELOOP
			}
			name = n.Target
			if slash {
				name += "/" + rest
			}
			if path.IsAbs(name) {
				resolved = "/"
			}
		case slash && !n.IsDir():
			return path.Join(next, rest), syscall.ENOTDIR
		default:
			resolved = next
		}
	}
	return resolved, nil
}

// find resolves a path that has to exist.
func (h *Host) find(operation, name string, follow bool) (resolved string, n *Node, err error) {
	if resolved, err = h.resolve(name, follow); err == nil {
		n, err = h.node(resolved)
	}
	if err != nil {
		return resolved, nil, pathError(operation, name, err)
	}
	return resolved, n, nil
}

// isPseudo reports whether the kernel makes the path up, and so follows its links in its own way.
func isPseudo(name string) bool {
	return strings.HasPrefix(name, "/proc/") || strings.HasPrefix(name, "/sys/")
}

// Stat implements host.FileQueries.
func (h *Host) Stat(name string) (*host.FileInfo, error) {
	if isPseudo(name) {
		return h.disk.Stat(name)
	}
	return infoOf(h.find("stat", name, true))
}

// Lstat implements host.FileQueries.
func (h *Host) Lstat(name string) (*host.FileInfo, error) { return infoOf(h.find("stat", name, false)) }

func infoOf(_ string, n *Node, err error) (*host.FileInfo, error) {
	if err != nil {
		return nil, err
	}
	return &n.FileInfo, nil
}

type heldFile struct{ *bytes.Reader }

func (heldFile) Close() error { return nil }

// Open implements host.FileQueries.
func (h *Host) Open(name string) (host.File, error) {
	if isPseudo(name) {
		return h.disk.Open(name)
	}
	resolved, n, err := h.find("open", name, true)
	if h.state.Hidden[resolved] || h.isPrivate(resolved) {
		h.sawHidden = true
	}
	switch {
	case err != nil:
		return nil, err
	case h.plannedNode(resolved) != nil && !h.permits(n, readable):
		return nil, pathError("open", name, syscall.EACCES)
	case n.OnDisk:
		return h.disk.Open(resolved)
	case n.IsDir():
		return nil, pathError("read", name, syscall.EISDIR)
	case n.Digest != "":
		return nil, h.giveUp("it reads a planned file of over %d KiB", maxContent>>10)
	}
	return heldFile{bytes.NewReader(n.Content)}, nil
}

// ReadFile implements host.FileQueries.
func (h *Host) ReadFile(name string) ([]byte, error) {
	file, err := h.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}

// ReadDir implements host.FileQueries. Planned entries come last.
func (h *Host) ReadDir(name string) (names []string, err error) {
	folder, n, err := h.find("open", name, true)
	switch {
	case err != nil:
	case !n.IsDir():
		err = pathError("open", name, syscall.ENOTDIR)
	case n.OnDisk:
		names, err = h.disk.ReadDir(folder)
	}
	if err != nil {
		return nil, err
	}
	h.noteListing()
	names = slices.DeleteFunc(names, func(base string) bool { return h.plannedNode(path.Join(folder, base)) != nil })
	for _, planned := range h.plannedIn(folder) {
		if n := h.plannedNode(planned); n != nil && !n.Gone {
			names = append(names, path.Base(planned))
		}
	}
	return names, nil
}

// Readlink implements host.FileQueries.
func (h *Host) Readlink(name string) (string, error) {
	_, n, err := h.find("readlink", name, false)
	if err != nil {
		return "", err
	}
	if !n.IsLink() {
		return "", pathError("readlink", name, syscall.EINVAL)
	}
	return n.Target, nil
}

// Access implements host.FileQueries.
func (h *Host) Access(name string, mode uint32) bool {
	resolved, n, err := h.find("access", name, true)
	if err == nil && h.plannedNode(resolved) == nil {
		return h.disk.Access(resolved, mode)
	}
	return err == nil && h.permits(n, mode)
}

func (h *Host) isRoot() bool { return h.Process().EffectiveUID == 0 }

func (h *Host) inGroup(gid int) bool {
	groups, _ := os.Getgroups() // without them the primary group still counts
	return gid == h.Process().EffectiveGID || slices.Contains(groups, gid)
}

func (h *Host) permits(n *Node, mode uint32) bool {
	switch {
	case h.isRoot():
		return mode&searchable == 0 || n.IsDir() || n.Perm&0o111 != 0
	case n.UID == h.Process().EffectiveUID:
		mode <<= 6
	case h.inGroup(n.GID):
		mode <<= 3
	}
	return n.Perm&mode == mode
}

// Xattrs implements host.FileQueries.
func (h *Host) Xattrs(name string) (map[string]string, error) {
	resolved, n, err := h.find("listxattr", name, false)
	if err != nil {
		return nil, err
	}
	if h.plannedNode(resolved) == nil {
		return h.disk.Xattrs(resolved)
	}
	attributes := map[string]string{}
	for key, content := range n.Xattrs {
		attributes[key] = string(content)
	}
	return attributes, nil
}

// Umask implements host.FileQueries.
func (h *Host) Umask() uint32 { return h.disk.Umask() }
