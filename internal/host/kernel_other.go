//go:build !linux

package host

import (
	"errors"
	"net/netip"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// localKernel is the running kernel. Other systems are only ever controllers, so it knows little of them.
type localKernel struct{}

func (localKernel) Uname() (Uname, error) {
	var u unix.Utsname
	err := unix.Uname(&u)
	text := unix.ByteSliceToString
	return Uname{text(u.Sysname[:]), text(u.Nodename[:]), text(u.Release[:]), text(u.Version[:]), text(u.Machine[:])}, err
}

func (localKernel) Process() Process {
	return Process{os.Getuid(), os.Geteuid(), os.Getgid(), os.Getegid(), runtime.NumCPU()}
}

func (localKernel) Statfs(string) (FileSystemUsage, error) {
	return FileSystemUsage{}, errors.ErrUnsupported
}
func (localKernel) Addresses() ([]Address, error)        { return nil, errors.ErrUnsupported }
func (localKernel) RouteTo(netip.Addr) (*Route, error)   { return nil, errors.ErrUnsupported }
func (localKernel) LocalRanges() ([]netip.Prefix, error) { return nil, errors.ErrUnsupported }
