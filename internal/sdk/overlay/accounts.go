package overlay

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"goplay/internal/sdk/host"
)

// The account databases. Planned accounts are lines of them, so that whatever reads the files sees them too.
const (
	PasswdFile = "/etc/passwd"
	GroupFile  = "/etc/group"
	ShadowFile = "/etc/shadow"
)

// Columns of those files.
const (
	nameColumn, passwordColumn, idColumn = 0, 1, 2
	primaryColumn, membersColumn         = 3, 3
)

// Table is the lines of an account database.
type Table [][]string

// ParseTable splits a database into lines and fields.
func ParseTable(content []byte) (t Table) {
	for line := range strings.Lines(string(content)) {
		t = append(t, strings.Split(strings.TrimSuffix(line, "\n"), ":"))
	}
	return t
}

// Row returns the first entry with that text in a column, or nil.
func (t Table) Row(column int, text string) []string {
	for _, row := range t {
		if len(row) > membersColumn && row[column] == text {
			return row
		}
	}
	return nil
}

// WithID returns the first entry with that number, or nil.
func (t Table) WithID(id int) []string { return t.Row(idColumn, strconv.Itoa(id)) }

func (t Table) without(name string) Table {
	return slices.DeleteFunc(t, func(row []string) bool { return row[nameColumn] == name })
}

func (t Table) String() string {
	var text strings.Builder
	for _, row := range t {
		text.WriteString(strings.Join(row, ":") + "\n")
	}
	return text.String()
}

func members(row []string) []string {
	return strings.FieldsFunc(row[membersColumn], func(r rune) bool { return r == ',' })
}

// planned returns a database whose content the plan has changed, and what is on the disk.
func (h *Host) planned(file string) (now, onDisk Table, changed bool) {
	n := h.plannedNode(file)
	if n == nil || n.OnDisk {
		return nil, nil, false
	}
	if n.Digest != "" {
		_ = h.giveUp("%s is too large to simulate", file)
	}
	content, _ := h.disk.ReadFile(file) // a missing database is an empty one
	return ParseTable(n.Content), ParseTable(content), true
}

// entry looks in the planned database. What was never in its file is left to the machine's other sources.
func (h *Host) entry(file, key string) (row []string, settled bool) {
	now, onDisk, changed := h.planned(file)
	if !changed {
		return nil, false
	}
	for _, column := range []int{nameColumn, idColumn} {
		if row := now.Row(column, key); row != nil {
			return row, true
		}
	}
	return nil, onDisk.Row(nameColumn, key) != nil || onDisk.Row(idColumn, key) != nil
}

func number(text string) int {
	n, _ := strconv.Atoi(text) // as the C library reads it
	return n
}

// User implements host.Accounts.
func (h *Host) User(nameOrID string) (*host.User, error) {
	row, settled := h.entry(PasswdFile, nameOrID)
	if !settled {
		return h.disk.User(nameOrID)
	} else if len(row) < 7 {
		return nil, nil
	}
	return &host.User{Name: row[0], Password: row[1], UID: number(row[2]), GID: number(row[3]), Comment: row[4], Home: row[5], Shell: row[6]}, nil
}

func groupOf(row []string) host.Group {
	return host.Group{Name: row[nameColumn], Password: row[passwordColumn], GID: number(row[idColumn]), Members: members(row)}
}

// Group implements host.Accounts.
func (h *Host) Group(nameOrID string) (*host.Group, error) {
	row, settled := h.entry(GroupFile, nameOrID)
	if !settled {
		return h.disk.Group(nameOrID)
	} else if row == nil {
		return nil, nil
	}
	return new(groupOf(row)), nil
}

// Groups implements host.Accounts.
func (h *Host) Groups() ([]host.Group, error) {
	groups, err := h.disk.Groups()
	now, onDisk, _ := h.planned(GroupFile)
	groups = slices.DeleteFunc(groups, func(g host.Group) bool { return onDisk.Row(nameColumn, g.Name) != nil })
	for _, row := range now {
		if len(row) > membersColumn {
			groups = append(groups, groupOf(row))
		}
	}
	return groups, err
}

// getent answers that program's questions about a database that the plan has changed.
func (h *Host) getent(argv []string) (out host.Output, answered bool) {
	const notFound = 2
	if path.Base(argv[0]) != "getent" {
		return out, false
	}
	args := slices.DeleteFunc(slices.Clone(argv[1:]), func(word string) bool { return word == "--" })
	if len(args) == 0 || h.plannedNode("/etc/"+args[0]) == nil {
		return out, false
	}
	if file := "/etc/" + args[0]; len(args) == 2 && (file == PasswdFile || file == GroupFile) {
		row, settled := h.entry(file, args[1])
		if row == nil {
			return host.Output{Code: notFound}, settled
		}
		return host.Output{Stdout: Table{row}.String()}, true
	}
	_ = h.giveUp("getent would have to read a file that is only planned")
	return host.Output{Code: notFound}, true
}

// nameOwners notes whose the file is by name, which is the same on hosts that number their accounts differently.
func nameOwners(n *Node, accounts host.Accounts) {
	if n.Gone {
		return
	}
	n.Owner, n.Group = strconv.Itoa(n.UID), strconv.Itoa(n.GID)
	if user, _ := accounts.User(n.Owner); user != nil {
		n.Owner = user.Name
	}
	if group, _ := accounts.Group(n.Group); group != nil {
		n.Group = group.Name
	}
}
