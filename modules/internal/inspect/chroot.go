package inspect

import (
	"strings"

	"goplay/internal/sdk/host"
)

// InChroot reports whether the root folder is not that of the first process.
func InChroot(h host.Host) bool {
	root, err := h.Stat("/")
	if h.Getenv("debian_chroot") != "" || err != nil {
		return err == nil
	}
	if first, err := h.Stat("/proc/1/root/."); err == nil {
		return root.Inode != first.Inode || root.Device != first.Device
	}
	// Only root may look at the first process. Others can see whether / is the top of its file system.
	kind := ""
	for _, mount := range (Files{h}).Lines("/proc/mounts") {
		if Field(mount, 1) == "/" {
			kind = Field(mount, 2)
		}
	}
	switch {
	case kind == "btrfs":
		return root.Inode != 256
	case strings.Contains(kind, "xfs"):
		return root.Inode != 128
	}
	return root.Inode != 2
}
