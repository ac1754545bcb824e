// Package host is a module's only way to the machine that it runs on. It separates queries from typed changes and
// opaque commands, so that check mode can refuse changes and a plan can record them.
package host

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"time"

	"goplay/internal/py/pwd"
)

// ErrCheckMode is what a change returns in check mode. A module that meets it has a bug.
var ErrCheckMode = errors.New("refused to change the host in check mode")

// Host is one task's view of a machine.
type Host interface {
	FileQueries
	FileChanges
	Accounts
	Commands
	Kernel
	Network
}

// Commands runs programs, in the task's environment.
type Commands interface {
	// Getenv and Environ include the task's `environment`.
	Getenv(name string) string
	Environ() []string
	// LookPath searches the task's PATH, then the sbin folders.
	LookPath(name string) (path string, found bool)
	// Query runs a command that changes nothing. A non-zero exit is no error.
	Query(ctx context.Context, command Command) (Output, error)
	// Run runs a command whose effect is unknown.
	Run(ctx context.Context, command Command) (Output, error)
	// Apply runs a command whose effect is the change.
	Apply(ctx context.Context, change Change, command Command) (Output, error)
}

// Command is a program to run. Nothing in it passes through a shell. A bare Argv[0] is searched in PATH alone, so
// find system tools with LookPath first.
type Command struct {
	Argv  []string
	Dir   string
	Env   []string // NAME=value, over the task's environment
	Stdin io.Reader
	// Stdout and Stderr receive output as it comes, besides its being collected.
	Stdout, Stderr io.Writer
	// Terminal runs it on a pseudo-terminal, which Stdin types on and whose output is Stdout. Echo shows what is typed.
	Terminal, Echo bool
	// Traceless is for a query whose program writes as it looks, such as a cache, an index or a host key. It gives a form
	// of the command that writes only in the scratch folder, or else the reason why there is none. A plan runs that form.
	// machine is the host as it really is, in check mode.
	Traceless func(machine Host) (Command, error)
}

// NoTracelessForm is the Traceless of a query that can't be kept from writing.
func NoTracelessForm(reason string) func(Host) (Command, error) {
	return func(Host) (Command, error) { return Command{}, errors.New(reason) }
}

// Output is what a command left. A command that a signal ended has minus that signal as its Code.
type Output struct {
	Code           int
	Stdout, Stderr string
}

// Change is the effect of a command: one of the types below or in preview.go, or a change of an account.
type Change interface{ change() }

// PackageChange installs, upgrades or removes packages.
type PackageChange struct {
	Names  []string
	Remove bool
}

// ServiceChange does Action (start, stop, restart, reload, enable, disable, mask, unmask, reset-failed) to a service.
// Without a Name, Action is daemon-reload or daemon-reexec.
type ServiceChange struct{ Name, Action string }

func (PackageChange) change() {}
func (ServiceChange) change() {}

// Accounts resolves users and groups as the host's own tools would, by name or by number. A missing one is nil.
type Accounts interface {
	User(nameOrID string) (*User, error)
	Group(nameOrID string) (*Group, error)
	Groups() ([]Group, error)
}

// User is an entry of the passwd database.
type User = pwd.User

// Group is an entry of the group database.
type Group struct {
	Name, Password string
	GID            int
	Members        []string
}

// FileQueries reads the file system. Errors wrap a syscall.Errno.
type FileQueries interface {
	Stat(path string) (*FileInfo, error)
	Lstat(path string) (*FileInfo, error)
	Open(path string) (File, error)
	ReadFile(path string) ([]byte, error)
	// ReadDir gives names in the file system's own order, as Python's listdir does.
	ReadDir(path string) ([]string, error)
	Readlink(path string) (string, error)
	// Access is access(2), with R_OK, W_OK and X_OK as 4, 2 and 1.
	Access(path string, mode uint32) bool
	// Xattrs gives the extended attributes, which hold the ACL and the SELinux label too. It doesn't follow a link.
	Xattrs(path string) (map[string]string, error)
	// Umask is what the permissions of a new file lack.
	Umask() uint32
}

// File is an open file.
type File interface {
	io.ReadSeekCloser
	io.ReaderAt
}

// FileInfo is stat(2)'s answer.
type FileInfo struct {
	Type                          fs.FileMode // only the type bits; 0 for a regular file
	Perm                          uint32      // the low twelve bits, as chmod takes them
	UID, GID                      int
	Size, Blocks, BlockSize       int64
	Device, Inode, Links, Special uint64
	Accessed, Modified, Changed   time.Time
}

// IsDir reports whether the file is a folder.
func (f *FileInfo) IsDir() bool { return f.Type == fs.ModeDir }

// IsLink reports whether the file is a symbolic link.
func (f *FileInfo) IsLink() bool { return f.Type == fs.ModeSymlink }

// IsRegular reports whether the file is an ordinary one.
func (f *FileInfo) IsRegular() bool { return f.Type == 0 }

// FileChanges changes the file system.
type FileChanges interface {
	// WriteFile replaces or creates a file atomically. A replaced file keeps its owner, mode, ACL, extended attributes
	// and label. After an error the old file is whole.
	WriteFile(path string, content io.Reader, options WriteOptions) error
	Mkdir(path string, perm uint32) error
	Remove(path string) error
	RemoveAll(path string) error
	Rename(from, to string) error
	Symlink(target, path string) error
	Link(target, path string) error
	Chmod(path string, perm uint32) error
	// Lchown leaves an id of -1 as it is.
	Lchown(path string, uid, gid int) error
	// Chtimes takes two zero times to mean now, which unlike other times needs no more than write access.
	Chtimes(path string, accessed, modified time.Time) error
	// Lchtimes sets the times of a link itself.
	Lchtimes(path string, accessed, modified time.Time) error
	// SetXattr doesn't follow a link.
	SetXattr(path, name, content string) error
	// Scratch returns a private folder that is removed when the task ends. It may be changed in check mode too.
	Scratch() (string, error)
}

// WriteOptions adjusts WriteFile.
type WriteOptions struct {
	// Prepare sees the complete new file under a temporary name, to validate it or set its attributes.
	Prepare func(temporary string) error
	// Unsafe allows writing in place where the file can't be replaced.
	Unsafe bool
}
