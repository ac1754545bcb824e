package host

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A directory server that doesn't answer must not hang a task for ever.
const getentTimeout = 2 * time.Minute

// User resolves a user by name or by number.
func (m *Machine) User(nameOrID string) (*User, error) {
	fields, err := m.account("passwd", 7, nameOrID)
	if fields == nil {
		return nil, err
	}
	uid, _ := strconv.Atoi(fields[2])
	gid, _ := strconv.Atoi(fields[3])
	return &User{Name: fields[0], Password: fields[1], UID: uid, GID: gid, Comment: fields[4], Home: fields[5], Shell: fields[6]}, nil
}

// Group resolves a group by name or by number.
func (m *Machine) Group(nameOrID string) (*Group, error) {
	fields, err := m.account("group", 4, nameOrID)
	if fields == nil {
		return nil, err
	}
	return new(groupOf(fields)), nil
}

// Groups lists the groups that can be enumerated.
func (m *Machine) Groups() ([]Group, error) {
	entries, err := localEntries("group", 4, "")
	// systemd's source is on every modern host, and lists only the passing groups of its services.
	if HasOtherSource("group", "files", "systemd") {
		if all, getentErr := m.getent(4, "group"); getentErr != nil || len(all) > 0 {
			entries, err = all, getentErr
		}
	}
	groups := make([]Group, len(entries))
	for i, fields := range entries {
		groups[i] = groupOf(fields)
	}
	return groups, err
}

func groupOf(fields []string) Group {
	gid, _ := strconv.Atoi(fields[2])
	members := strings.FieldsFunc(fields[3], func(r rune) bool { return r == ',' })
	return Group{Name: fields[0], Password: fields[1], GID: gid, Members: members}
}

// account finds an entry in the database's file, and asks getent only for one that isn't there: a static program
// can't load the host's LDAP or SSSD libraries.
func (m *Machine) account(database string, width int, key string) ([]string, error) {
	entries, err := localEntries(database, width, key)
	if err != nil || key == "" {
		return nil, err
	}
	for _, column := range []int{0, 2} {
		if i := slices.IndexFunc(entries, func(fields []string) bool { return fields[column] == key }); i >= 0 {
			return entries[i], nil
		}
	}
	if !HasOtherSource(database, "files") || strings.ContainsRune(key, 0) {
		return nil, nil
	}
	if entries, err = m.getent(width, "--", database, key); len(entries) == 0 {
		return nil, err
	}
	return entries[0], nil
}

func (m *Machine) getent(width int, args ...string) ([][]string, error) {
	// The task's PATH has no say in how accounts resolve.
	program, found := Local(Options{Env: []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}}).LookPath("getent")
	if !found {
		return nil, nil
	}
	ctx, cancel := context.WithTimeoutCause(context.Background(), getentTimeout, errors.New("getent did not answer in two minutes"))
	defer cancel()
	output, err := m.Query(ctx, Command{Argv: append([]string{program}, args...)})
	return parseEntries(output.Stdout, width, ""), err
}

// localEntries reads the lines of the database's file that hold the text.
func localEntries(database string, width int, holding string) ([][]string, error) {
	content, err := os.ReadFile("/etc/" + database)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return parseEntries(string(content), width, holding), err
}

// parseEntries skips comments, NIS's + and - lines, and lines without a number, as the C library does.
func parseEntries(text string, width int, holding string) (entries [][]string) {
	for line := range strings.Lines(text) {
		if !strings.Contains(line, holding) {
			continue
		}
		fields := strings.SplitN(strings.TrimLeft(strings.TrimSuffix(line, "\n"), " \t"), ":", width)
		if len(fields) < 3 || fields[0] == "" || strings.Contains("#+-", fields[0][:1]) {
			continue
		}
		if _, err := strconv.ParseUint(fields[2], 10, 32); err == nil {
			entries = append(entries, append(fields, make([]string, width-len(fields))...))
		}
	}
	return entries
}

// HasOtherSource reports whether nsswitch.conf gives the database a source besides those named.
func HasOtherSource(database string, known ...string) bool {
	content, _ := os.ReadFile("/etc/nsswitch.conf") // without it, the C library reads only the files
	for line := range strings.Lines(string(content)) {
		line, _, _ = strings.Cut(line, "#")
		if name, sources, _ := strings.Cut(line, ":"); strings.TrimSpace(name) == database {
			return slices.ContainsFunc(strings.Fields(sources), func(source string) bool {
				return !strings.ContainsAny(source, "[=]") && !slices.Contains(known, source)
			})
		}
	}
	return false
}
