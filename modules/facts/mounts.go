package facts

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"sync"

	"goplay/internal/base/value"
	"goplay/internal/py/pypath"
	"goplay/modules/internal/inspect"
)

func mountFacts(s *survey) *value.Dict {
	bound := map[string]bool{}
	for _, mount := range inspect.Mounts(s.Host) {
		bound[mount.Point] = bound[mount.Point] || mount.Root != "/"
	}
	uuids := &fileSystemIDs{survey: s, linked: s.linksIn("/dev/disk/by-uuid"), listed: sync.OnceValue(s.listedUUIDs)}
	var mounts []*value.Dict
	var usages []chan *value.Dict
	for _, line := range inspect.Lines(cmp.Or(s.Text("/etc/mtab"), s.Text("/proc/mounts"))) {
		fields := strings.Fields(line)
		if len(fields) < 6 || fields[2] == "none" || !strings.ContainsAny(line[:1], `/\`) && !strings.Contains(fields[0], ":/") {
			continue
		}
		device, point, options := inspect.Unescape(fields[0]), inspect.Unescape(fields[1]), fields[3]
		if bound[point] && !slices.Contains(strings.Split(options, ","), "bind") {
			options += ",bind"
		}
		mount := value.DictOf("mount", point, "device", device, "fstype", fields[2], "options", options,
			"dump", number(fields[4]), "passno", number(fields[5]))
		if covered := slices.IndexFunc(mounts, func(m *value.Dict) bool { return m.Text("mount") == point }); covered >= 0 {
			mounts[covered] = mount
		} else {
			mounts = append(mounts, mount)
		}
	}
	for _, mount := range mounts {
		device, point, kind := mount.Text("device"), mount.Text("mount"), mount.Text("fstype")
		// A dead NFS server makes statfs wait for good, so each mount is asked on its own and may be left behind.
		usage := make(chan *value.Dict, 1)
		usages = append(usages, usage)
		go func() { usage <- s.usage(point).Set("uuid", uuids.of(device, kind)) }()
	}
	deadline, cancel := context.WithTimeout(s.ctx, s.timeout())
	defer cancel()
	for i, mount := range mounts {
		select {
		case usage := <-usages[i]:
			mount.Update(usage)
		case <-deadline.Done():
			if len(usages[i]) > 0 {
				mount.Update(<-usages[i])
				continue
			}
			s.warnf("Timeout exceeded when getting mount info for %s", mount.Text("mount"))
			mount.Set("note", "Could not get extra information due to timeout")
		}
	}
	return value.DictOf("mounts", value.ListOf(mounts))
}

func (s *survey) usage(point string) *value.Dict {
	u, err := s.Host.Statfs(point)
	if err != nil {
		return value.NewDict(1)
	}
	return value.DictOf("size_total", u.FragmentSize*u.Blocks, "size_available", u.FragmentSize*u.BlocksAvailable,
		"block_size", u.BlockSize, "block_total", u.Blocks, "block_available", u.BlocksAvailable,
		"block_used", u.Blocks-u.BlocksAvailable, "inode_total", u.Inodes, "inode_available", u.InodesAvailable,
		"inode_used", int(u.Inodes-u.InodesAvailable))
}

// fileSystemIDs finds the UUID of a device's file system.
type fileSystemIDs struct {
	survey *survey
	// linked has udev's links by the kernel's name of a device, and listed has lsblk's answers by its path.
	linked map[string][]string
	listed func() map[string]string
}

// of asks lsblk only where udev has no link: there may be no udev, and a file system on several devices has one link.
func (ids *fileSystemIDs) of(device, kind string) string {
	const unknown = "N/A"
	if !strings.HasPrefix(device, "/dev/") {
		return unknown
	}
	if found := ids.linked[path.Base(pypath.Real(ids.survey.Host, device))]; len(found) > 0 {
		return found[0]
	}
	// A snap's image has no UUID, and a container lacks the devices of its mounts.
	if kind == "squashfs" || !ids.survey.Exists(device) {
		return unknown
	}
	return cmp.Or(ids.listed()[device], unknown)
}

func (s *survey) listedUUIDs() map[string]string {
	uuids := map[string]string{}
	out, _ := s.output("lsblk", "--raw", "--noheadings", "--paths", "--output", "NAME,UUID") // a failure lists none
	for _, line := range inspect.Lines(out) {
		if fields := strings.Fields(line); len(fields) == 2 {
			uuids[fields[0]] = fields[1]
		}
	}
	return uuids
}
