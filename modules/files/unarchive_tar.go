//go:build !noextras

package files

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"goplay/internal/base/value"
	"goplay/internal/py/pypath"
	"goplay/internal/sdk/host"
)

func (u *unpacking) compareTar(ctx context.Context, gzipped bool) (*comparison, error) {
	tar, found := u.Host.LookPath("gtar")
	if !found {
		if tar, found = u.Host.LookPath("tar"); !found {
			return nil, errors.New("Unable to find required 'gtar' or 'tar' binary in the path")
		}
	}
	s := &comparison{handler: "TarArchive", extract: u.tarCommand(tar, "--extract", gzipped)}
	if gzipped {
		s.handler = "TgzArchive"
	}
	query := func(operation string, options ...string) (host.Output, error) {
		argv := slices.Insert(u.tarCommand(tar, operation, gzipped), 2, options...)
		command := host.Command{Argv: argv, Env: []string{parsableLocale, "LANGUAGE=C"}}
		if len(u.Args.Strings("extra_opts")) > 0 {
			command.Traceless = host.NoTracelessForm("extra_opts may make tar write even as it lists")
		}
		return u.Host.Query(ctx, command)
	}
	// Each pass decompresses the whole archive, so they run side by side.
	var comparing sync.WaitGroup
	var compared host.Output
	var compareErr error
	comparing.Go(func() { compared, compareErr = query("--diff") })
	listed, err := query("--list", "--quoting-style=literal")
	comparing.Wait()
	if err = errors.Join(err, compareErr); err != nil {
		return nil, err
	}
	if listed.Code != 0 {
		return nil, fmt.Errorf("Command \"%s\" could not handle archive: Unable to list files in the archive: %s", tar, listed.Stderr)
	}
	for line := range strings.Lines(listed.Stdout) {
		if member := strings.TrimPrefix(strings.TrimSuffix(line, "\n"), "/"); !u.excluded(member) {
			s.members = append(s.members, member)
		}
	}
	if listed.Stdout == "" {
		return nil, fmt.Errorf("Command \"%s\" found no files in archive. Empty archive files are not supported.", tar)
	}
	s.current = !slices.ContainsFunc(splitLines(compared.Stdout+compared.Stderr), u.tarDifference)
	return s, nil
}

func (u *unpacking) tarCommand(tar, operation string, gzipped bool) []string {
	argv := []string{tar, operation, "-C", pypath.Abs(u.dest)}
	if gzipped {
		argv = append(argv, "-z")
	}
	if options := u.Args.Strings("extra_opts"); len(options) > 0 {
		argv = append(append(argv, "--show-transformed-names"), options...)
	}
	if operation != "--list" {
		if u.attributes.Owner != "" {
			argv = append(argv, "--owner="+u.attributes.Owner)
		}
		if u.attributes.Group != "" {
			argv = append(argv, "--group="+u.attributes.Group)
		}
		if u.Args.Bool("keep_newer") {
			argv = append(argv, "--keep-newer-files")
		}
	}
	for _, pattern := range u.Args.Strings("exclude") {
		argv = append(argv, "--exclude="+strings.TrimRight(pattern, "/"))
	}
	return append(append(argv, "-f", u.src), u.Args.Strings("include")...)
}

// tarDifference reports whether a line of `tar --diff` calls for unpacking. What the task sets itself does not.
func (u *unpacking) tarDifference(line string) bool {
	isRoot := os.Geteuid() == 0
	switch line = withoutEnding(line); line[strings.LastIndex(line, ": ")+1:] {
	case " Uid differs":
		return isRoot && u.attributes.Owner == ""
	case " Gid differs":
		return isRoot && u.attributes.Group == ""
	case " Mode differs":
		return !value.Truthy(u.attributes.Mode)
	case " Mod time differs", " Size differs", " Contents differ", " Symlink differs", " Invalid owner", " Invalid group":
		return true
	case " No such file or directory":
		// --strip-components leaves some members without a name.
		return !strings.Contains(line, ": : Warning: Cannot stat")
	}
	return false
}
