package helm

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"

	"goplay/internal/sdk/host"
)

// createPrivate makes a file in memory, which only this user's programs can open.
func createPrivate(host.Host) (file *os.File, path string, err error) {
	fd, err := unix.MemfdCreate("helm", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, "", os.NewSyscallError("memfd_create", err)
	}
	path = fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), fd)
	file = os.NewFile(uintptr(fd), path)
	return file, path, file.Chmod(0o600) // helm warns of a kubeconfig with a wider mode
}
