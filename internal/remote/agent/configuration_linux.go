package agent

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	"goplay/internal/sdk/host"
)

// configurationFolders hold what sshd, sudo and PAM make a login from.
var configurationFolders = []string{"/etc", "/usr/etc", "/usr/local/etc"}

// maxWatches leaves most of an old kernel's 8,192 to the host's own programs.
const maxWatches = 2000

const anyChange = unix.IN_MODIFY | unix.IN_ATTRIB | unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE

var errUnproven = errors.New("the configuration may have changed")

// configuration proves that nothing in the system's configuration has changed since the agent's start. It costs nothing
// until it is first asked. Then it reads every file's time, once, and has the kernel report what changes later.
type configuration struct {
	since unix.Timespec

	mu      sync.Mutex
	events  int
	watches int
	started bool
	// doubted stays true once it is.
	doubted bool
}

func newConfiguration() *configuration {
	c := &configuration{}
	// Files get their times from this clock. If it fails, every file counts as new.
	_ = unix.ClockGettime(unix.CLOCK_REALTIME_COARSE, &c.since)
	return c
}

func (c *configuration) isUntouched() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.started {
		c.started = true
		c.doubted = usesDirectoryService() || c.watchAll() != nil
	}
	if !c.doubted {
		var event [unix.SizeofInotifyEvent + unix.NAME_MAX + 1]byte
		_, err := unix.Read(c.events, event[:])
		c.doubted = !errors.Is(err, unix.EAGAIN)
	}
	return !c.doubted
}

// usesDirectoryService reports whether accounts or sudo's rules come from somewhere that can't be watched.
func usesDirectoryService() bool {
	return slices.ContainsFunc([]string{"passwd", "group", "initgroups", "sudoers"}, func(database string) bool {
		return host.HasOtherSource(database, "files", "compat", "systemd")
	})
}

func (c *configuration) watchAll() (err error) {
	if c.events, err = unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC); err != nil {
		return err
	}
	for _, folder := range configurationFolders {
		// The slash leads through a link.
		if err := filepath.WalkDir(folder+"/", c.watch); err != nil {
			return err
		}
	}
	return nil
}

// watch is called for a folder before its entries are read, so no change falls between the two.
func (c *configuration) watch(path string, entry fs.DirEntry, err error) error {
	if err == nil && entry.Type() == fs.ModeSymlink { // it can only be replaced, which changes its folder
		return nil
	}
	if err == nil && entry.IsDir() {
		c.watches++
		_, err = unix.InotifyAddWatch(c.events, path, anyChange)
	}
	var info unix.Stat_t
	if err == nil {
		err = unix.Lstat(path, &info)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist): // one that has just gone has changed its folder
		return nil
	case errors.Is(err, fs.ErrPermission) && os.Getenv("SUDO_UID") == "":
		// Only sudo would read it again: Ansible's tasks share one SSH login too.
		return nil
	case err != nil:
		return err
	case c.watches > maxWatches || info.Ctim.Nano() >= c.since.Nano():
		return errUnproven
	}
	return nil
}
