package files

import (
	"context"
	"errors"
	"io"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/oserror"
	"goplay/internal/py/pypath"
	"goplay/internal/sdk/host"
	"goplay/modules/internal/fileattr"
	"goplay/modules/internal/hostfs"
)

// copyWithinHost is copy with remote_src.
func (c *copier) copyWithinHost(ctx context.Context) (*value.Dict, error) {
	h, src := c.Host, c.Args.String("src")
	info, err := h.Stat(src)
	if err != nil {
		return nil, fileattr.Failf("Source %s not found", src)
	}
	if !h.Access(src, hostfs.Readable) {
		return nil, fileattr.Failf("Source %s not readable", src)
	}
	if c.attributes.Mode == "preserve" {
		c.attributes.Mode = int(info.Perm)
	}
	if expected := c.Args.String("checksum"); expected != "" && info.IsDir() {
		return nil, mismatch(nil, expected)
	}
	if info.IsDir() {
		return c.copyFolder(ctx, src, withFolder(c.Args.String("dest")))
	}
	if !info.IsRegular() {
		return nil, fileattr.Failf("Cannot copy invalid source '%s': not a file", src)
	}
	from := &source{path: src, name: pypath.Base(src), size: info.Size, open: func() (io.ReadCloser, error) { return h.Open(src) }}
	if from.checksum, err = hostfs.Digest(h, src, "sha1"); err != nil {
		return nil, err
	}
	c.original = info
	return c.place(ctx, from, c.Args.String("dest"), c.attributes)
}

func (c *copier) copyFolder(ctx context.Context, src, dest string) (*value.Dict, error) {
	h := c.Host
	into := pypath.Join(dest, pypath.Base(src))
	m := &mirror{copier: c, changed: !hostfs.Exists(h, into)}
	if folder := pypath.Dir(dest); strings.HasSuffix(dest, "/") && !hostfs.Exists(h, folder) {
		if c.Check {
			return value.DictOf("msg", "dest directory "+folder+" would be created", "changed", true, "src", src), nil
		}
		if err := c.makeFolders(ctx, folder); err != nil {
			return nil, err
		}
	}
	existed := hostfs.IsDir(h, dest)
	if existed {
		dest = into
	}
	if hostfs.Exists(h, dest) && !c.Args.Bool("force") {
		return value.DictOf("msg", "file already exists", "src", src, "dest", dest, "changed", false), nil
	}
	if hostfs.Lexists(h, dest) && !hostfs.IsDir(h, dest) {
		return nil, fileattr.Failf("failed to copy: %s to %s: the destination is not a folder", src, dest)
	}
	if err := c.checkFolder(pypath.Dir(dest)); err != nil {
		return nil, err
	}
	if strings.HasPrefix(pypath.Real(h, into), pypath.Real(h, src)+"/") {
		return nil, fileattr.Failf("failed to copy: %s to %s: the destination is inside the source", src, dest)
	}
	var err error
	if !existed && into != dest+"/" && !c.Check {
		err = hostfs.MkdirAll(h, into)
	}
	if err == nil {
		err = m.merge(src, into, c.Args.Bool("local_follow"))
	}
	if err != nil {
		return nil, fileattr.Failf("failed to copy: %s to %s: %s", src, dest, oserror.Describe(err))
	}
	if err := m.own(ctx, into); err != nil {
		return nil, err
	}
	changed, err := c.attributes.Apply(ctx, c.Call, dest, nil)
	return value.DictOf("dest", dest, "src", src, "md5sum", nil, "checksum", nil, "changed", changed || m.changed), err
}

// mirror copies one of the host's folders over another.
type mirror struct {
	*copier
	changed bool
}

func (m *mirror) merge(src, dest string, followLinks bool) error {
	h := m.Host
	if !hostfs.Exists(h, dest) {
		if m.changed = true; m.Check {
			return nil
		}
		return m.clone(src, dest, followLinks)
	}
	names, err := h.ReadDir(src)
	for _, name := range names {
		from, to := pypath.Join(src, name), pypath.Join(dest, name)
		switch {
		case !hostfs.Lexists(h, to):
			err = m.add(from, to, followLinks)
		case hostfs.IsDir(h, from) && hostfs.IsDir(h, to) && pypath.Real(h, from) != pypath.Real(h, to):
			err = m.merge(from, to, followLinks)
		case hostfs.IsFile(h, from) && hostfs.IsFile(h, to) && !sameContent(h, from, to):
			err = m.update(from, to)
		}
		if err != nil {
			break
		}
	}
	return err
}

func (m *mirror) add(from, to string, followLinks bool) error {
	h := m.Host
	if m.changed = true; m.Check {
		return nil
	}
	switch {
	case hostfs.IsLink(h, from) && !m.Args.Given("local_follow"):
		m.Warnf("The link %s was not copied. Set local_follow to say whether to copy the link or its target.", from)
		return nil
	case hostfs.IsLink(h, from) && !followLinks, hostfs.IsDir(h, from):
		return m.cloneEntry(from, to, followLinks)
	case hostfs.IsLink(h, from): // Ansible gives this one copy the mode of a new file
		return errors.Join(copyContentAndMode(h, from, to), h.Chmod(to, 0o666&^h.Umask()))
	}
	return copyContentAndMode(h, from, to)
}

func (m *mirror) update(from, to string) error {
	h := m.Host
	if m.changed = true; m.Check {
		return nil
	}
	if hostfs.IsLink(h, from) && m.Args.Given("local_follow") && !m.Args.Bool("local_follow") {
		target, err := h.Readlink(from)
		if err != nil {
			return err
		}
		return replaceWithLink(h, to, func(temporary string) error { return h.Symlink(target, temporary) })
	}
	return copyContentAndMode(h, from, pypath.Real(h, to))
}

// clone makes a new folder with everything in src, keeping modes and times.
func (m *mirror) clone(src, dest string, followLinks bool) error {
	h := m.Host
	info, err := h.Stat(src)
	if err != nil {
		return err
	}
	names, err := h.ReadDir(src)
	if err = errors.Join(err, hostfs.MkdirAll(h, dest)); err != nil {
		return err
	}
	for _, name := range names {
		if err := m.cloneEntry(pypath.Join(src, name), pypath.Join(dest, name), followLinks); err != nil {
			return err
		}
	}
	return copyStat(h, info, dest)
}

func (m *mirror) cloneEntry(from, to string, followLinks bool) error {
	h := m.Host
	if target, err := h.Readlink(from); err == nil && !followLinks {
		return cloneLink(h, from, target, to)
	}
	info, err := h.Stat(from)
	if err != nil {
		return err
	}
	if info.IsDir() {
		return m.clone(from, to, followLinks)
	}
	if err := copyContentAndMode(h, from, to); err != nil {
		return err
	}
	return h.Chtimes(to, info.Accessed, info.Modified)
}

func cloneLink(h host.Host, from, target, to string) error {
	info, err := h.Lstat(from)
	if err != nil {
		return err
	}
	if err := h.Symlink(target, to); err != nil {
		return err
	}
	return h.Lchtimes(to, info.Accessed, info.Modified)
}

// own gives the task's owner and group to everything under root.
func (m *mirror) own(ctx context.Context, root string) error {
	owners := m.attributes.Owners()
	if !owners.HasOwners() {
		return nil
	}
	return hostfs.Walk(m.Host, root, func(folder string, folders, files []string) error {
		for _, name := range append(append(folders, files...), "") {
			changed, err := owners.Apply(ctx, m.Call, pypath.Join(folder, name), nil)
			if m.changed = m.changed || changed; err != nil {
				return err
			}
		}
		return nil
	})
}

func copyStat(h host.Host, from *host.FileInfo, to string) error {
	return errors.Join(h.Chmod(to, from.Perm), h.Chtimes(to, from.Accessed, from.Modified))
}

func copyContentAndMode(h host.Host, from, to string) error {
	info, err := h.Stat(from)
	if err != nil {
		return err
	}
	if !info.IsRegular() {
		return errors.New(from + " is not an ordinary file")
	}
	file, err := h.Open(from)
	if err != nil {
		return err
	}
	defer file.Close()
	return h.WriteFile(to, file, host.WriteOptions{Prepare: func(temporary string) error { return h.Chmod(temporary, info.Perm) }})
}

func sameContent(h host.Host, a, b string) bool {
	infoA, errA := h.Stat(a)
	infoB, errB := h.Stat(b)
	if errA != nil || errB != nil || infoA.Size != infoB.Size {
		return false
	}
	sumA, errA := hostfs.Digest(h, a, "sha1")
	sumB, errB := hostfs.Digest(h, b, "sha1")
	return errA == nil && errB == nil && sumA == sumB
}
