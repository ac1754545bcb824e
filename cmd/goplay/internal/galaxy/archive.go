package galaxy

import (
	"archive/tar"
	"bufio"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// What one archive may hold.
const (
	maxArchiveBytes   = 1 << 30
	maxArchiveEntries = 200_000
)

func decompressed(file io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(file)
	switch magic, _ := buffered.Peek(2); string(magic) {
	case "\x1f\x8b":
		return gzip.NewReader(buffered)
	case "BZ":
		return bzip2.NewReader(buffered), nil
	}
	return buffered, nil
}

// unpack extracts a tar file into a new folder. Every write goes through os.Root, so none can land outside it.
func unpack(archive, dir string) error {
	file, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer file.Close()
	stream, err := decompressed(file)
	if err == nil {
		err = os.MkdirAll(dir, 0o755)
	}
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	entries := tar.NewReader(stream)
	for count, size := 0, int64(0); ; count++ {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("this is not a tar archive (plain, gzip or bzip2): %w", err)
		}
		if size += min(header.Size, maxArchiveBytes+1); size > maxArchiveBytes || count == maxArchiveEntries {
			return fmt.Errorf("the archive holds more than %d MiB or %d files", maxArchiveBytes>>20, maxArchiveEntries)
		}
		if err := extract(root, header, entries); err != nil {
			return fmt.Errorf("cannot extract %q: %w", header.Name, err)
		}
	}
}

func extract(root *os.Root, header *tar.Header, content io.Reader) error {
	name := filepath.Clean(header.Name)
	if header.Typeflag == tar.TypeXGlobalHeader {
		return nil
	} else if !filepath.IsLocal(name) {
		return errors.New("it would be placed outside the folder")
	}
	if err := root.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	switch header.Typeflag {
	case tar.TypeDir:
		return root.MkdirAll(name, 0o755)
	case tar.TypeSymlink:
		return root.Symlink(header.Linkname, name)
	case tar.TypeLink:
		return root.Link(header.Linkname, name)
	case tar.TypeReg:
		if err := checkLink(root, name); err != nil {
			return err
		}
		file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, installedMode(fs.FileMode(header.Mode)))
		if err != nil {
			return err
		}
		_, err = io.Copy(file, content)
		return errors.Join(err, file.Close())
	}
	return errors.New("it is not a file, a folder or a link")
}

// installedMode keeps only whether a file is executable.
func installedMode(mode fs.FileMode) fs.FileMode {
	if mode&0o100 != 0 {
		return 0o755
	}
	return 0o644
}

// checkLinks refuses a link that leads out of dir, through which a task would read the controller's files.
func checkLinks(dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() != fs.ModeSymlink {
			return err
		}
		return checkLink(root, name)
	})
}

// checkLink has nothing against a name that is no link.
func checkLink(root *os.Root, name string) error {
	target, err := root.Readlink(name)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.EINVAL) {
		return nil
	} else if err != nil {
		return err
	}
	inside := !filepath.IsAbs(target) && filepath.IsLocal(filepath.Join(filepath.Dir(name), target))
	if _, err := root.Stat(name); !inside || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("the link %s leads outside its folder: %s is not a subpath of the role or collection", name, target)
	}
	return nil
}

// newStage makes a scratch folder under dir, from which a finished folder can be moved into place in one step.
func newStage(dir string) (string, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	return os.MkdirTemp(dir, ".installing-")
}

// place puts ready where target is. What was there is lost only once the new content is in.
func place(ready, target, stage string) error {
	if err := checkLinks(ready); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
		return err
	}
	holder, err := os.MkdirTemp(stage, "old")
	if err != nil {
		return err
	}
	old := filepath.Join(holder, "content")
	if err := os.Rename(target, old); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.Rename(ready, target); err != nil {
		_ = os.Rename(old, target)
		return err
	}
	return nil
}
