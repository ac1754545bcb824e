//go:build !noextras

package files

import (
	"archive/zip"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"goplay/internal/base/value"
	"goplay/internal/py/fnmatch"
	"goplay/internal/py/pypath"
	"goplay/internal/py/pytime"
	"goplay/internal/sdk/host"
	"goplay/modules/internal/fileattr"
)

func (u *unpacking) compareZip(file host.File) (*comparison, error) {
	archive, err := openZip(file)
	if err != nil {
		return nil, err
	}
	unzip, found := u.Host.LookPath("unzip")
	if !found {
		return nil, errors.New("Unable to find required 'unzip' binary in the path")
	}
	s := &comparison{handler: "ZipArchive"}
	include, exclude := u.Args.Strings("include"), u.Args.Strings("exclude")
	zone := pytime.ZoneOf(u.Host)
	var diff strings.Builder
	for _, member := range archive.File {
		matches := func(pattern string) bool { return fnmatch.Match(pattern, member.Name) }
		if slices.ContainsFunc(exclude, matches) || len(include) > 0 && !slices.ContainsFunc(include, matches) {
			continue
		}
		s.members = append(s.members, member.Name)
		if changes, newer := u.compareMember(member, zone); newer {
			exclude = append(exclude, member.Name)
		} else if changes != "" {
			diff.WriteString(changes + " " + member.Name + "\n")
		}
	}
	s.diff, s.current = diff.String(), diff.Len() == 0 && len(s.members) > 0
	for _, pattern := range include { // unzip is run, to fail on one that matches nothing
		s.current = s.current && slices.ContainsFunc(archive.File, func(member *zip.File) bool { return fnmatch.Match(pattern, member.Name) })
	}
	s.extract = slices.Concat([]string{unzip, "-o"}, u.Args.Strings("extra_opts"), []string{u.src}, include)
	if len(exclude) > 0 {
		s.extract = append(append(s.extract, "-x"), exclude...)
	}
	s.extract = append(s.extract, "-d", pypath.Abs(u.dest))
	return s, nil
}

// compareMember itemises, as rsync would, how a file differs from its member, or says that keep_newer protects it.
func (u *unpacking) compareMember(member *zip.File, zone *time.Location) (changes string, newer bool) {
	kind, wanted := "f", member.Mode().Type()
	switch wanted {
	case os.ModeDir:
		kind = "d"
	case os.ModeSymlink:
		kind = "L"
	}
	path := pypath.Join(u.dest, strings.Trim(strings.ReplaceAll(member.Name, "../", ""), "/")) // where unzip puts it
	info, err := u.Host.Lstat(path)
	if err != nil {
		return ">" + kind + "++++++.??", false
	} else if info.Type != wanted {
		return "c" + kind + "++++++.??", false
	}
	same := "." + kind + ".......??"
	item := []byte(same)
	if info.IsRegular() {
		// The format keeps only even seconds.
		age := info.Modified.Sub(memberTime(member, zone))
		if age >= 2*time.Second && u.Args.Bool("keep_newer") {
			return "", true
		}
		if age.Abs() >= 2*time.Second {
			item[4] = 't'
		}
		if uint64(info.Size) != member.UncompressedSize64 {
			item[3] = 's'
		}
		if u.crc(path) != member.CRC32 {
			item[2] = 'c'
		}
	}
	if !info.IsLink() && u.memberPerm(member, info) != info.Perm {
		item[5] = 'p'
	}
	uid, gid := u.expectedOwners()
	if info.UID != uid {
		item[6] = 'o'
	}
	if info.GID != gid {
		item[6] = 'g'
	}
	if string(item) == same {
		return "", false
	}
	return string(item), false
}

// expectedOwners are the task's owner and group, or the process's own in place of one that the host doesn't know.
func (u *unpacking) expectedOwners() (uid, gid int) {
	uid, gid = os.Geteuid(), os.Getegid()
	if user, _ := u.Host.User(u.attributes.Owner); user != nil {
		uid = user.UID
	}
	if group, _ := u.Host.Group(u.attributes.Group); group != nil {
		gid = group.GID
	}
	return uid, gid
}

// memberTime reads a time that came without a zone as the host's, as unzip does.
func memberTime(member *zip.File, zone *time.Location) time.Time {
	t := member.Modified
	if t.Location() != time.UTC {
		return t
	}
	return pytime.Resolve(t, zone, false)
}

func (u *unpacking) memberPerm(member *zip.File, info *host.FileInfo) uint32 {
	const madeOnUnix = 3
	if value.Truthy(u.attributes.Mode) {
		perm, _ := fileattr.ResolveMode(u.attributes.Mode, info, u.Host.Umask()) // a bad mode is reported when it is applied
		return perm
	}
	perm := uint32(member.Mode().Perm())
	if member.CreatorVersion>>8 != madeOnUnix {
		perm &^= u.Host.Umask()
	}
	return perm
}

func (u *unpacking) crc(path string) uint32 {
	sum := crc32.NewIEEE()
	if file, err := u.Host.Open(path); err == nil {
		defer file.Close()
		buffer := make([]byte, min(max(u.Args.Int("io_buffer_size"), 512), 1<<20))
		_, _ = io.CopyBuffer(sum, struct{ io.Reader }{file}, buffer) // a failed read gives a sum that differs
	}
	return sum.Sum32()
}
