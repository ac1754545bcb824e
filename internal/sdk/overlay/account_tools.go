package overlay

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"goplay/internal/sdk/host"
)

// accountEdit does to the databases what one run of useradd or one of its siblings would.
type accountEdit struct {
	*Host
	passwd, group, shadow Table
	// options holds the command's flags, with the value of those that take one.
	options map[string]string
}

// refusal is a tool's own complaint, which fails the task.
type refusal string

func (r refusal) Error() string { return string(r) }

func (h *Host) changeAccounts(program string, change host.Change, command host.Command) (host.Output, error) {
	e := &accountEdit{Host: h}
	if !h.isRoot() {
		return host.Output{Code: 1, Stderr: program + ": Permission denied.\n"}, nil
	}
	if err := e.readOptions(program, command.Argv[1:]); err != nil {
		return host.Output{}, err
	}
	tables := map[string]*Table{PasswdFile: &e.passwd, GroupFile: &e.group, ShadowFile: &e.shadow}
	was := map[string]string{}
	for file, table := range tables {
		content, err := h.ReadFile(file)
		if err != nil {
			return host.Output{}, h.giveUp("%s can't be read", file)
		}
		*table = ParseTable(content)
		was[file] = table.String()
	}
	err := e.run(program, change, command.Stdin)
	if complaint, refused := errors.AsType[refusal](err); refused {
		return host.Output{Code: 1, Stderr: fmt.Sprintf("%s: %s\n", program, complaint)}, nil
	} else if err != nil {
		return host.Output{}, h.giveUp("%s can't be simulated here", program)
	}
	for file, table := range tables {
		if n, missing := h.node(file); missing == nil && table.String() != was[file] {
			n.ByAccountTool, n.Xattrs = n.ByAccountTool || h.state.Nodes[file] == nil, h.attributesOf(file)
			err = errors.Join(err, n.fill(strings.NewReader(table.String())), h.put(file, n))
		}
	}
	return host.Output{}, err
}

// readOptions refuses every flag whose effect isn't simulated.
func (e *accountEdit) readOptions(program string, args []string) error {
	known := map[string][2]string{ // those without a value, and those with one
		"useradd": {"oNmMr", "ugGcdsk"}, "usermod": {"oaLU", "ugGcds"}, "userdel": {"fr"}, "chpasswd": {"e"},
		"groupadd": {"or", "g"}, "groupmod": {"o", "g"}, "groupdel": {"f"},
	}[program]
	e.options = map[string]string{}
	for ; len(args) > 0 && strings.HasPrefix(args[0], "-"); args = args[1:] {
		switch flag := args[0][1:]; {
		case len(flag) == 1 && strings.Contains(known[0], flag):
			e.options[flag] = ""
		case len(flag) == 1 && strings.Contains(known[1], flag) && len(args) > 1:
			args = args[1:]
			e.options[flag] = args[0]
		default:
			return e.giveUp("this use of %s is not simulated", program)
		}
	}
	return nil
}

func (e *accountEdit) has(flag string) bool {
	_, given := e.options[flag]
	return given
}

func (e *accountEdit) run(program string, change host.Change, stdin io.Reader) error {
	if group, ok := change.(host.GroupChange); ok {
		return e.changeGroup(program, group.Group)
	}
	user, _ := change.(host.UserChange)
	u := user.User
	entry := []string{u.Name, u.Password, strconv.Itoa(u.UID), strconv.Itoa(u.GID), u.Comment, u.Home, u.Shell}
	if slices.ContainsFunc(entry, func(field string) bool { return strings.ContainsAny(field, ":\n") }) {
		return refusal("invalid field")
	}
	if other := e.passwd.Row(idColumn, entry[idColumn]); other != nil && other[nameColumn] != u.Name && e.has("u") && !e.has("o") {
		return refusal("UID " + entry[idColumn] + " is not unique")
	}
	if program == "useradd" {
		return e.addUser(user, entry)
	}
	row, secret := e.passwd.Row(nameColumn, u.Name), e.shadow.Row(nameColumn, u.Name)
	if row == nil || secret == nil {
		return errUnknown
	}
	switch program {
	case "userdel":
		return e.removeUser(u)
	case "chpasswd":
		line, err := io.ReadAll(stdin)
		_, secret[passwordColumn], _ = strings.Cut(strings.TrimSpace(string(line)), ":")
		return err
	}
	if _, err := e.Stat(u.Home); err == nil && (e.has("u") || e.has("g")) {
		return e.giveUp("usermod would give the files of the home folder a new owner")
	}
	if hash := strings.TrimPrefix(secret[passwordColumn], "!"); e.has("L") {
		secret[passwordColumn] = "!" + hash
	} else if e.has("U") && hash != "" {
		secret[passwordColumn] = hash
	}
	copy(row, entry)
	e.setMemberships(u.Name, user.Groups)
	return nil
}

func (e *accountEdit) setMemberships(user string, groups []string) {
	for _, row := range e.group {
		if len(row) <= membersColumn {
			continue
		}
		list := members(row)
		if at, wanted := slices.Index(list, user), slices.Contains(groups, row[nameColumn]); wanted && at < 0 {
			row[membersColumn] = strings.Join(append(list, user), ",")
		} else if !wanted && at >= 0 {
			row[membersColumn] = strings.Join(slices.Delete(list, at, at+1), ",")
		}
	}
}

// setting reads login.defs.
func (e *accountEdit) setting(key string) string {
	content, _ := e.ReadFile("/etc/login.defs") // without it the tools' own defaults apply
	for line := range strings.Lines(string(content)) {
		if fields := strings.Fields(line); len(fields) > 1 && fields[0] == key {
			return fields[1]
		}
	}
	return ""
}

func (e *accountEdit) addUser(change host.UserChange, entry []string) error {
	u := change.User
	if !e.has("g") && !e.has("N") {
		if e.setting("USERGROUPS_ENAB") != "yes" {
			return errUnknown
		}
		e.group = append(e.group, []string{u.Name, "x", entry[primaryColumn], ""})
	}
	e.passwd = append(e.passwd, entry)
	secret := []string{u.Name, "!", strconv.FormatInt(time.Now().Unix()/(24*60*60), 10), "", "", "", "", "", ""}
	if !e.has("r") {
		copy(secret[3:], []string{e.setting("PASS_MIN_DAYS"), e.setting("PASS_MAX_DAYS"), e.setting("PASS_WARN_AGE")})
	}
	e.shadow = append(e.shadow, secret)
	e.setMemberships(u.Name, change.Groups)
	if _, err := e.Stat(u.Home); err == nil || !e.has("m") {
		return nil
	}
	mode, err := strconv.ParseUint(e.setting("HOME_MODE"), 8, 12)
	if err != nil {
		umask, _ := strconv.ParseUint(cmp.Or(e.setting("UMASK"), "022"), 8, 12)
		mode = 0o777 &^ umask
	}
	if err := e.copySkeleton(cmp.Or(e.options["k"], "/etc/skel"), u.Home, u); err != nil {
		return err
	}
	return e.Chmod(u.Home, uint32(mode))
}

func (e *accountEdit) copySkeleton(from, to string, owner host.User) error {
	source, n, err := e.find("stat", from, false)
	if err != nil {
		return err
	}
	dest, err := e.resolve(to, false)
	if err = errors.Join(err, e.load(source, n)); err != nil {
		return err
	}
	n.UID, n.GID, n.OnDisk, n.Links = owner.UID, owner.GID, false, 1
	if err := e.put(dest, n); err != nil || !n.IsDir() {
		return err
	}
	names, err := e.ReadDir(source)
	for i := 0; i < len(names) && err == nil; i++ {
		err = e.copySkeleton(path.Join(source, names[i]), path.Join(dest, names[i]), owner)
	}
	return err
}

func (e *accountEdit) removeUser(u host.User) error {
	e.passwd, e.shadow = e.passwd.without(u.Name), e.shadow.without(u.Name)
	e.setMemberships(u.Name, nil)
	gid := strconv.Itoa(u.GID)
	if own := e.group.Row(nameColumn, u.Name); own != nil && own[idColumn] == gid && own[membersColumn] == "" &&
		e.setting("USERGROUPS_ENAB") == "yes" && (e.has("f") || e.passwd.Row(primaryColumn, gid) == nil) {
		e.group = e.group.without(u.Name)
	}
	if !e.has("r") {
		return nil
	}
	if home, err := e.Stat(u.Home); err == nil && home.UID != u.UID {
		return errUnknown
	}
	return errors.Join(e.RemoveAll(path.Join(cmp.Or(e.setting("MAIL_DIR"), "/var/mail"), u.Name)), e.RemoveAll(u.Home))
}

func (e *accountEdit) changeGroup(program string, g host.Group) error {
	gid, row := strconv.Itoa(g.GID), e.group.Row(nameColumn, g.Name)
	switch {
	case e.has("g") && !e.has("o") && e.group.Row(idColumn, gid) != nil:
		return refusal("GID '" + gid + "' already exists")
	case program == "groupadd":
		e.group = append(e.group, []string{g.Name, g.Password, gid, ""})
	case row == nil:
		return errUnknown
	case program == "groupdel":
		if user := e.passwd.Row(primaryColumn, gid); user != nil && !e.has("f") {
			return refusal("cannot remove the primary group of user '" + user[nameColumn] + "'")
		}
		e.group = e.group.without(g.Name)
	default:
		for _, user := range e.passwd {
			if len(user) > primaryColumn && user[primaryColumn] == row[idColumn] {
				user[primaryColumn] = gid
			}
		}
		row[idColumn] = gid
	}
	return nil
}
