package overlay

import "path"

// IsPrivate reports whether a file keeps some users from reading it, by its own mode or by that of a folder above it.
// perm gives the mode of a path without links. A path that doesn't exist is not private.
func IsPrivate(name string, perm func(name string) (mode uint32, exists bool)) bool {
	mode, exists := perm(name)
	if !exists {
		return false
	}
	if !grantsAll(mode, readable) {
		return true
	}
	for name != path.Dir(name) {
		name = path.Dir(name)
		if mode, exists := perm(name); exists && !grantsAll(mode, searchable) {
			return true
		}
	}
	return false
}

// grantsAll looks at the group too, since the bits for others don't apply to its members.
func grantsAll(mode, access uint32) bool {
	return mode&access != 0 && mode>>3&access != 0
}

// isPrivate is IsPrivate for a resolved path as it is planned by now.
func (h *Host) isPrivate(name string) bool {
	return !h.showPrivate && IsPrivate(name, func(name string) (uint32, bool) {
		n, err := h.node(name)
		if err != nil {
			return 0, false
		}
		return n.Perm, true
	})
}

// wasPrivate is IsPrivate for a resolved path as it is on the disk.
func (h *Host) wasPrivate(name string) bool {
	return !h.showPrivate && IsPrivate(name, func(name string) (uint32, bool) {
		info, err := h.onDisk(name)
		if err != nil {
			return 0, false
		}
		return info.Perm, true
	})
}
