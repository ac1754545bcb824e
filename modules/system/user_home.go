package system

import (
	"cmp"
	"strconv"

	"goplay/internal/sdk/host"
	"goplay/modules/internal/fileattr"
	"goplay/modules/internal/hostfs"
)

// makeHome does what `useradd -m` would, for a user who exists already or whose home lacks its parents.
func (u *userTask) makeHome(home string) error {
	if err := hostfs.MkdirAll(u.Host, home); err != nil {
		return err
	}
	if skeleton := cmp.Or(u.Args.String("skeleton"), "/etc/skel"); hostfs.IsDir(u.Host, skeleton) {
		if err := copyFolder(u.Host, skeleton, home); err != nil {
			return err
		}
	}
	if mode, err := strconv.ParseUint(loginSetting(u.Host, "HOME_MODE"), 8, 12); err == nil && u.Dialect.HomeModeHonoured {
		return u.Host.Chmod(home, uint32(mode))
	}
	if umask, err := strconv.ParseUint(loginSetting(u.Host, "UMASK"), 8, 12); err == nil {
		return u.Host.Chmod(home, 0o777&^uint32(umask))
	}
	return nil
}

func copyFolder(h host.Host, from, to string) error {
	names, err := h.ReadDir(from)
	if err != nil {
		return err
	}
	for _, name := range names {
		if err := copyEntry(h, from+"/"+name, to+"/"+name); err != nil {
			return err
		}
	}
	info, err := h.Stat(from)
	if err != nil {
		return err
	}
	return h.Chmod(to, info.Perm)
}

func copyEntry(h host.Host, from, to string) error {
	if target, err := h.Readlink(from); err == nil {
		return h.Symlink(target, to)
	}
	if !hostfs.IsDir(h, from) {
		return fileattr.Clone(h, from, to)
	}
	if err := h.Mkdir(to, 0o700); err != nil {
		return err
	}
	return copyFolder(h, from, to)
}

// ownHome gives the folder itself away last, so that the user can't swap its content for links meanwhile.
func (u *userTask) ownHome(home string, user *host.User) error {
	if hostfs.IsDir(u.Host, home) && !hostfs.IsLink(u.Host, home) {
		names, err := u.Host.ReadDir(home)
		if err != nil {
			return err
		}
		for _, name := range names {
			if err := u.ownHome(home+"/"+name, user); err != nil {
				return err
			}
		}
	}
	return u.Host.Lchown(home, user.UID, user.GID)
}
