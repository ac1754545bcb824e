package host

import (
	"net/netip"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// Kernel answers what the kernel tells through system calls alone.
type Kernel interface {
	Uname() (Uname, error)
	Process() Process
	Statfs(path string) (FileSystemUsage, error)
	// Addresses lists every interface's addresses, in the kernel's order.
	Addresses() ([]Address, error)
	// RouteTo asks the routing table how a packet to the address would leave. Nothing is sent. No route is nil.
	RouteTo(netip.Addr) (*Route, error)
	// LocalRanges lists the addresses that the machine takes for its own.
	LocalRanges() ([]netip.Prefix, error)
}

// Uname is uname(2)'s answer.
type Uname struct{ System, Node, Release, Version, Machine string }

// Process describes the process that modules run in.
type Process struct {
	UID, EffectiveUID, GID, EffectiveGID int
	// CPUs is how many processors it may run on.
	CPUs int
}

// FileSystemUsage is statfs(2)'s answer. Blocks are counted in fragments; those available are an ordinary user's.
type FileSystemUsage struct {
	BlockSize, FragmentSize, Blocks, BlocksAvailable, Inodes, InodesAvailable uint64
}

// Address is one address of a network interface.
type Address struct {
	Interface string
	Prefix    netip.Prefix
	// Peer and Broadcast are invalid where there is none.
	Peer, Broadcast netip.Addr
	Label           string
	Scope           uint8
	Secondary       bool
}

// Route is the way to one address. Gateway is invalid on a direct route.
type Route struct {
	Interface       string
	Source, Gateway netip.Addr
}

// localKernel is the running kernel.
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
