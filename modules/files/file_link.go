package files

import (
	"context"
	"crypto/rand"
	"errors"

	"goplay/internal/base/value"
	"goplay/internal/py/oserror"
	"goplay/internal/py/pypath"
	"goplay/internal/sdk/host"
	"goplay/modules/internal/fileattr"
	"goplay/modules/internal/hostfs"
)

func (t *fileTask) symlink(ctx context.Context, src string) (*value.Dict, error) {
	h, state := t.Host, t.state()
	current, _ := h.Readlink(t.path)
	if src == "" && t.follow && hostfs.Exists(h, t.path) {
		src = current
	}
	base := pypath.Dir(t.path)
	if state == "directory" {
		base = t.path
	}
	target := pypath.Join(base, src)
	if src != "" && !t.force && !hostfs.Exists(h, target) {
		return nil, t.failf(`src file does not exist, use "force=yes" if you really want to create the link: %s`, target).With("src", src)
	}
	if state != "absent" && state != "link" && !t.force {
		return nil, t.failf("refusing to convert from %s to symlink for %s", state, t.path)
	}
	if state == "directory" {
		if names, _ := h.ReadDir(t.path); len(names) > 0 {
			return nil, t.failf("the directory %s is not empty, refusing to convert it", t.path)
		}
	}
	if src == "" && state != "link" {
		return nil, errors.New("src is required for creating new symlinks")
	}
	diff := stateDiff(t.path, state, "link")
	changed := state != "link" || src != "" && src != current
	if changed && state == "link" {
		addToDiff(diff, "src", current, src)
	}
	if changed && !t.Check {
		if err := t.makeLink(state, func(path string) error { return h.Symlink(src, path) }); err != nil {
			return nil, err
		}
	}
	result := value.DictOf("dest", t.path, "src", orNil(src), "changed", changed, "diff", diff)
	if t.Check && !hostfs.Exists(h, t.path) {
		return result, nil
	}
	if t.follow && (src == "" || !hostfs.Exists(h, target)) {
		t.Warnf("Cannot set fs attributes on a non-existent symlink target. follow should be set to False to avoid this.")
		return result, nil
	}
	return t.adjustLink(ctx, result)
}

func orNil(text string) value.Value {
	if text == "" {
		return nil
	}
	return text
}

func (t *fileTask) adjustLink(ctx context.Context, result *value.Dict) (*value.Dict, error) {
	adjusted, err := t.adjust(ctx, t.subject(), result.Dict("diff"))
	if err != nil {
		return nil, err
	}
	return result.Set("changed", adjusted || result.True("changed")), nil
}

func (t *fileTask) hardLink(ctx context.Context, src string) (*value.Dict, error) {
	h, state := t.Host, t.state()
	if src == "" && state != "hard" {
		return nil, errors.New("src is required for creating new hardlinks")
	}
	failf := func(format string, args ...any) error {
		return fileattr.Failf(format, args...).With("dest", t.path).With("src", src)
	}
	if src != "" && !hostfs.Exists(h, src) {
		return nil, failf("src does not exist")
	}
	diff := stateDiff(t.path, state, "hard")
	changed := true
	switch state {
	case "link":
		current, _ := h.Readlink(t.path)
		if changed = current != src; changed {
			addToDiff(diff, "src", current, src)
		}
	case "hard":
		if changed = src != "" && !sameInode(h, src, t.path); changed && !t.force {
			return nil, failf("Cannot link, different hard link exists at destination")
		}
	case "file":
		if !t.force {
			return nil, failf("Cannot link, file exists at destination")
		}
	case "directory":
		if sameInode(h, src, t.path) {
			return value.DictOf("path", t.path, "changed", false), nil
		} else if !t.force {
			return nil, failf("Cannot link: different hard link exists at destination")
		}
	}
	if changed && !t.Check {
		original := src
		if t.follow && t.Dialect.HardLinkFollows {
			original = pypath.Real(h, src)
		}
		if err := t.makeLink(state, func(path string) error { return h.Link(original, path) }); err != nil {
			return nil, err
		}
	}
	result := value.DictOf("dest", t.path, "src", orNil(src), "changed", changed, "diff", diff)
	if t.Check && !hostfs.Exists(h, t.path) {
		return result, nil
	}
	return t.adjustLink(ctx, result)
}

func sameInode(h host.Host, a, b string) bool {
	infoA, errA := h.Stat(a)
	infoB, errB := h.Stat(b)
	return errA == nil && errB == nil && infoA.Inode == infoB.Inode && infoA.Device == infoB.Device
}

func (t *fileTask) makeLink(state string, link func(path string) error) error {
	if state == "absent" {
		if err := link(t.path); err != nil {
			return t.failf("Error while linking: %s", oserror.DescribeBytes(err))
		}
	} else if err := replaceWithLink(t.Host, t.path, link); err != nil {
		return t.failf("Error while replacing: %s", oserror.DescribeBytes(err))
	}
	return nil
}

// replaceWithLink leaves no moment without the path, unless it is a folder.
func replaceWithLink(h host.Host, path string, link func(temporary string) error) error {
	temporary := pypath.Join(pypath.Dir(path), ".goplay-"+rand.Text()+".tmp")
	err := link(temporary)
	if info, _ := h.Lstat(path); err == nil && info != nil && info.IsDir() {
		err = h.Remove(path)
	}
	if err == nil {
		err = h.Rename(temporary, path)
	}
	if hostfs.Lexists(h, temporary) { // also when both names were already one file
		_ = h.Remove(temporary)
	}
	return err
}
