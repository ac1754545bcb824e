//go:build !linux

package host

import (
	"errors"
	"net/netip"
)

// Other systems are only ever controllers, whose mounts and networks are not gathered.

func (localKernel) Statfs(string) (FileSystemUsage, error) {
	return FileSystemUsage{}, errors.ErrUnsupported
}
func (localKernel) Addresses() ([]Address, error)        { return nil, errors.ErrUnsupported }
func (localKernel) RouteTo(netip.Addr) (*Route, error)   { return nil, errors.ErrUnsupported }
func (localKernel) LocalRanges() ([]netip.Prefix, error) { return nil, errors.ErrUnsupported }
