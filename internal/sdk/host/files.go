package host

import (
	"errors"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// localFiles is this machine's file system. Its zero value is ready, and removeScratch ends its use.
type localFiles struct {
	scratch scratchFolder
}

var (
	_ FileQueries = (*localFiles)(nil)
	_ FileChanges = (*localFiles)(nil)
)

func pathError(operation, path string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: operation, Path: path, Err: err}
}

func (*localFiles) Stat(path string) (*FileInfo, error)  { return statWith(unix.Stat, path) }
func (*localFiles) Lstat(path string) (*FileInfo, error) { return statWith(unix.Lstat, path) }

func statWith(stat func(string, *unix.Stat_t) error, path string) (*FileInfo, error) {
	var s unix.Stat_t
	err := stat(path, &s)
	for errors.Is(err, unix.EINTR) {
		err = stat(path, &s)
	}
	if err != nil {
		return nil, pathError("stat", path, err)
	}
	return &FileInfo{
		Type: fileType(uint32(s.Mode)), Perm: uint32(s.Mode) & 0o7777, UID: int(s.Uid), GID: int(s.Gid),
		Size: s.Size, Blocks: s.Blocks, BlockSize: int64(s.Blksize),
		Device: uint64(s.Dev), Inode: s.Ino, Links: uint64(s.Nlink), Special: uint64(s.Rdev),
		Accessed: time.Unix(s.Atim.Unix()), Modified: time.Unix(s.Mtim.Unix()), Changed: time.Unix(s.Ctim.Unix()),
	}, nil
}

func fileType(mode uint32) fs.FileMode {
	switch mode & unix.S_IFMT {
	case unix.S_IFDIR:
		return fs.ModeDir
	case unix.S_IFLNK:
		return fs.ModeSymlink
	case unix.S_IFIFO:
		return fs.ModeNamedPipe
	case unix.S_IFSOCK:
		return fs.ModeSocket
	case unix.S_IFBLK:
		return fs.ModeDevice
	case unix.S_IFCHR:
		return fs.ModeDevice | fs.ModeCharDevice
	}
	return 0
}

func (*localFiles) Open(path string) (File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return file, nil
}

func (*localFiles) ReadFile(path string) ([]byte, error) { return os.ReadFile(path) }
func (*localFiles) Readlink(path string) (string, error) { return os.Readlink(path) }
func (*localFiles) Access(path string, mode uint32) bool { return unix.Access(path, mode) == nil }

func (*localFiles) ReadDir(path string) ([]string, error) {
	folder, err := os.OpenFile(path, os.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	return folder.Readdirnames(-1)
}

func (*localFiles) Xattrs(path string) (map[string]string, error) {
	names, err := readSized(func(buffer []byte) (int, error) { return unix.Llistxattr(path, buffer) })
	if err != nil && !errors.Is(err, unix.ENOTSUP) {
		return nil, pathError("listxattr", path, err)
	}
	attributes := map[string]string{}
	for name := range strings.FieldsFuncSeq(names, func(r rune) bool { return r == 0 }) {
		content, err := readSized(func(buffer []byte) (int, error) { return unix.Lgetxattr(path, name, buffer) })
		if err != nil {
			return nil, pathError("getxattr", path, err)
		}
		attributes[name] = content
	}
	return attributes, nil
}

// readSized calls a system call that gives the size it needs when it gets no buffer.
func readSized(read func([]byte) (int, error)) (string, error) {
	size, err := read(nil)
	if err != nil || size == 0 {
		return "", err
	}
	buffer := make([]byte, size)
	if size, err = read(buffer); err != nil {
		return "", err
	}
	return string(buffer[:size]), nil
}

func (*localFiles) Umask() uint32 { return processUmask() }

// processUmask prefers /proc, because umask(2) can only be read by changing it under the other tasks.
var processUmask = sync.OnceValue(func() uint32 {
	status, _ := os.ReadFile("/proc/self/status")
	if _, rest, found := strings.Cut(string(status), "Umask:\t"); found {
		digits, _, _ := strings.Cut(rest, "\n")
		if mask, err := strconv.ParseUint(digits, 8, 32); err == nil {
			return uint32(mask)
		}
	}
	mask := unix.Umask(0o077)
	unix.Umask(mask)
	return uint32(mask)
})

func (*localFiles) Mkdir(path string, perm uint32) error {
	return pathError("mkdir", path, unix.Mkdir(path, perm))
}

func (*localFiles) Remove(path string) error          { return os.Remove(path) }
func (*localFiles) RemoveAll(path string) error       { return os.RemoveAll(path) }
func (*localFiles) Symlink(target, path string) error { return os.Symlink(target, path) }
func (*localFiles) Link(target, path string) error    { return os.Link(target, path) }

// Rename is rename(2), which unlike os.Rename replaces an empty folder.
func (*localFiles) Rename(from, to string) error {
	if err := unix.Rename(from, to); err != nil {
		return &os.LinkError{Op: "rename", Old: from, New: to, Err: err}
	}
	return nil
}

func (*localFiles) Chmod(path string, perm uint32) error {
	return pathError("chmod", path, unix.Chmod(path, perm))
}

func (*localFiles) Lchown(path string, uid, gid int) error { return os.Lchown(path, uid, gid) }

func (*localFiles) Chtimes(path string, accessed, modified time.Time) error {
	if accessed.IsZero() && modified.IsZero() {
		return pathError("utimes", path, unix.Utimes(path, nil))
	}
	return os.Chtimes(path, accessed, modified)
}

func (*localFiles) Lchtimes(path string, accessed, modified time.Time) error {
	times := []unix.Timespec{unix.NsecToTimespec(accessed.UnixNano()), unix.NsecToTimespec(modified.UnixNano())}
	return pathError("utime", path, unix.UtimesNanoAt(unix.AT_FDCWD, path, times, unix.AT_SYMLINK_NOFOLLOW))
}

func (*localFiles) SetXattr(path, name, content string) error {
	return pathError("setxattr", path, unix.Lsetxattr(path, name, []byte(content), 0))
}
