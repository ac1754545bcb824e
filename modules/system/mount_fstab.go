package system

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"syscall"

	"goplay/internal/py/oserror"
	"goplay/internal/py/pypath"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/fileattr"
	"goplay/modules/internal/hostfs"
)

const systemFstab = "/etc/fstab"

// ensureFstab makes an empty table if there is none. Check mode only finds out whether there could be one.
func (m *mountTask) ensureFstab() error {
	file := m.entry.Text("fstab")
	_, err := m.Host.Stat(file)
	switch {
	case err == nil || m.ephemeral():
		return nil
	case strings.HasSuffix(file, "/"):
		err = &fs.PathError{Path: file, Err: syscall.EISDIR}
	case !errors.Is(err, fs.ErrNotExist):
	case m.Check:
		return nil
	default:
		if err = hostfs.MkdirAll(m.Host, pypath.Dir(file)); err == nil {
			err = m.Host.WriteFile(pypath.Real(m.Host, file), strings.NewReader(""), host.WriteOptions{})
		}
	}
	if errors.Is(err, fs.ErrPermission) {
		return module.Failf(nil, "Failed to open %s due to permission issue", file)
	}
	if err != nil {
		return module.Failf(nil, "Failed to open %s due to %s", file, oserror.Describe(err))
	}
	return nil
}

// editFstab adds, updates or removes the mount's line, and leaves every other line as it is.
func (m *mountTask) editFstab(present bool) error {
	file := m.entry.Text("fstab")
	before, err := readIfExists(m.Host, file)
	if err != nil {
		return err
	}
	escape := strings.NewReplacer(`\`, `\134`, " ", `\040`, "&", `\046`, "\t", `\011`, "\n", `\012`)
	var wanted []string
	for _, field := range []string{"src", "name", "fstype", "opts", "dump", "passno"} {
		wanted = append(wanted, escape.Replace(m.entry.Text(field)))
	}
	if present {
		before = endLine(before)
	}
	after, found := "", false
	setting := host.Setting{Name: m.point, Aspect: "in " + file}
	if present {
		setting.After = strings.Join(wanted, " ")
	}
	for line := range strings.Lines(before) {
		fields := fstabFields(line)
		// Swap areas all have the mount point "none", so only their source tells them apart.
		same := fields != nil && fields[1] == wanted[1] &&
			(fields[1] != "none" || fields[2] != "swap" || !m.entry.Has("src") || fields[0] == wanted[0])
		// Ansible updates a line that lacks the last fields or has a comment, but never removes one.
		same = same && (present || len(strings.Fields(line)) == len(wanted))
		if same {
			found = true
			setting.Before = strings.Join(fields, " ")
		}
		switch {
		case !same || present && slices.Equal(fields, wanted):
			after += line
		case present:
			after += strings.Join(wanted, " ") + "\n"
		}
	}
	if present && !found {
		after += strings.Join(wanted, " ") + "\n"
	}
	setting.Private = strings.Contains(setting.Before, "pass") // a share's options may hold its password
	host.Preview(m.Host, setting)
	m.changed = after != before
	if !m.changed || m.Check {
		return nil
	}
	if m.Args.Bool("backup") {
		backup, err := fileattr.Backup(m.Host, file)
		if err != nil {
			return err
		}
		if present { // Ansible doesn't name the one that it makes before a removal
			m.entry.Set("backup_file", backup)
		}
	}
	return writeThrough(m.Host, file, after)
}

// fstabFields gives the four to six fields of an entry, or nil for any other line.
func fstabFields(line string) []string {
	fields := strings.Fields(line)
	if comment := slices.IndexFunc(fields, func(field string) bool { return field[0] == '#' }); comment >= 0 {
		fields = fields[:comment]
	}
	if len(fields) < 4 || len(fields) > 6 {
		return nil
	}
	return fields
}
