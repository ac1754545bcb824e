package overlay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"goplay/internal/sdk/host"
)

// accountEdit does to the account databases what shadow's tools would.
type accountEdit struct {
	*Host
	passwd, group, shadow Table
}

// refusal is a complaint that the tool would make, which fails the task.
type refusal string

func (r refusal) Error() string { return string(r) }

// Apply records the change of an account. Packages and services go through Preview.
func (h *Host) Apply(ctx context.Context, change host.Change, command host.Command) (host.Output, error) {
	e := &accountEdit{Host: h}
	var edit func() error
	switch change := change.(type) {
	case host.UserAddition:
		edit = func() error { return e.addUser(change) }
	case host.UserChange:
		edit = func() error { return e.changeUser(change) }
	case host.PasswordChange:
		edit = func() error { return e.setPassword(change) }
	case host.UserRemoval:
		edit = func() error { return e.removeUser(change) }
	case host.GroupAddition:
		edit = func() error { return e.addGroup(change) }
	case host.GroupChange:
		edit = func() error { return e.renumberGroup(change) }
	case host.GroupRemoval:
		edit = func() error { return e.removeGroup(change) }
	case host.OtherAccountChange:
		edit = func() error { return h.giveUp("a plan doesn't simulate %s", change.What) }
	default:
		return h.Run(ctx, command)
	}
	program := path.Base(command.Argv[0])
	err := e.commit(edit)
	if complaint, refused := errors.AsType[refusal](err); refused {
		return host.Output{Code: 1, Stderr: fmt.Sprintf("%s: %s\n", program, complaint)}, nil
	}
	if err != nil {
		return host.Output{}, h.giveUp("%s can't be simulated here", program)
	}
	return host.Output{}, nil
}

// commit reads the databases, makes the edit, and records those that it changed.
func (e *accountEdit) commit(edit func() error) error {
	if !e.isRoot() {
		return refusal("Permission denied.")
	}
	tables := map[string]*Table{PasswdFile: &e.passwd, GroupFile: &e.group, ShadowFile: &e.shadow}
	before := map[string]string{}
	for file, table := range tables {
		content, err := e.ReadFile(file)
		if err != nil {
			return e.giveUp("%s can't be read", file)
		}
		*table = ParseTable(content)
		before[file] = table.String()
	}
	if err := edit(); err != nil {
		return err
	}
	for file, table := range tables {
		if content := table.String(); content != before[file] {
			if err := e.record(file, content); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *accountEdit) record(file, content string) error {
	n, err := e.node(file)
	if err != nil {
		return err
	}
	// A database that a task has also edited as a file is still shown as a file.
	n.ByAccountTool = n.ByAccountTool || e.plannedNode(file) == nil
	n.Xattrs = e.attributesOf(file)
	return errors.Join(n.fill(strings.NewReader(content)), e.put(file, n))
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

func (e *accountEdit) usersHaveOwnGroups() bool { return e.setting("USERGROUPS_ENAB") == "yes" }

// passwdEntry is the user's line of the passwd file, unless the tools would refuse it.
func (e *accountEdit) passwdEntry(u host.User, mayShareID bool) ([]string, error) {
	entry := []string{u.Name, u.Password, strconv.Itoa(u.UID), strconv.Itoa(u.GID), u.Comment, u.Home, u.Shell}
	if slices.ContainsFunc(entry, func(field string) bool { return strings.ContainsAny(field, ":\n") }) {
		return nil, refusal("invalid field")
	}
	if !mayShareID && e.passwd.WithID(u.UID) != nil {
		return nil, refusal(fmt.Sprintf("UID %d is not unique", u.UID))
	}
	return entry, nil
}

func (e *accountEdit) addUser(change host.UserAddition) error {
	u := change.User
	entry, err := e.passwdEntry(u, change.SharedID)
	if err != nil {
		return err
	}
	if change.OwnGroup {
		if !e.usersHaveOwnGroups() {
			return errUnknown
		}
		e.group = append(e.group, []string{u.Name, "x", strconv.Itoa(u.GID), ""})
	}
	e.passwd = append(e.passwd, entry)
	e.shadow = append(e.shadow, e.newShadowEntry(change))
	e.setMemberships(u.Name, change.Groups)
	if _, err := e.Stat(u.Home); err == nil || change.Skeleton == "" {
		return nil
	}
	if err := e.copySkeleton(change.Skeleton, u.Home, u); err != nil {
		return err
	}
	return e.Chmod(u.Home, e.homeMode())
}

func (e *accountEdit) newShadowEntry(change host.UserAddition) []string {
	today := strconv.FormatInt(time.Now().Unix()/(24*60*60), 10)
	var minimumAge, maximumAge, warning string
	if !change.System {
		minimumAge, maximumAge, warning = e.setting("PASS_MIN_DAYS"), e.setting("PASS_MAX_DAYS"), e.setting("PASS_WARN_AGE")
	}
	return []string{change.User.Name, "!", today, minimumAge, maximumAge, warning, "", "", ""}
}

func (e *accountEdit) homeMode() uint32 {
	if mode, err := strconv.ParseUint(e.setting("HOME_MODE"), 8, 12); err == nil {
		return uint32(mode)
	}
	umask, _ := strconv.ParseUint(cmp.Or(e.setting("UMASK"), "022"), 8, 12)
	return 0o777 &^ uint32(umask)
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
	if err != nil {
		return err
	}
	for _, name := range names {
		if err := e.copySkeleton(path.Join(source, name), path.Join(dest, name), owner); err != nil {
			return err
		}
	}
	return nil
}

// localUser finds the user's lines. What the tools make of a user of another source, such as LDAP, isn't known.
func (e *accountEdit) localUser(name string) (passwd, shadow []string, err error) {
	passwd, shadow = e.passwd.Row(nameColumn, name), e.shadow.Row(nameColumn, name)
	if passwd == nil || shadow == nil {
		return nil, nil, errUnknown
	}
	return passwd, shadow, nil
}

func (e *accountEdit) changeUser(change host.UserChange) error {
	u := change.User
	passwd, shadow, err := e.localUser(u.Name)
	if err != nil {
		return err
	}
	sameUID := number(passwd[idColumn]) == u.UID
	sameGID := number(passwd[primaryColumn]) == u.GID
	entry, err := e.passwdEntry(u, sameUID || change.SharedID)
	if err != nil {
		return err
	}
	if _, err := e.Stat(u.Home); err == nil && (!sameUID || !sameGID) {
		return e.giveUp("usermod would give the files of the home folder a new owner")
	}
	hash := strings.TrimPrefix(shadow[passwordColumn], "!")
	switch {
	case change.Lock:
		shadow[passwordColumn] = "!" + hash
	case change.Unlock && hash != "": // the tool won't leave an account without a password
		shadow[passwordColumn] = hash
	}
	copy(passwd, entry)
	e.setMemberships(u.Name, change.Groups)
	return nil
}

func (e *accountEdit) setPassword(change host.PasswordChange) error {
	_, shadow, err := e.localUser(change.User)
	if err != nil {
		return err
	}
	shadow[passwordColumn] = change.Hash
	return nil
}

func (e *accountEdit) setMemberships(user string, groups []string) {
	for _, row := range e.group {
		if len(row) <= membersColumn {
			continue
		}
		list := members(row)
		at := slices.Index(list, user)
		switch wanted := slices.Contains(groups, row[nameColumn]); {
		case wanted && at < 0:
			row[membersColumn] = strings.Join(append(list, user), ",")
		case !wanted && at >= 0:
			row[membersColumn] = strings.Join(slices.Delete(list, at, at+1), ",")
		}
	}
}

func (e *accountEdit) removeUser(change host.UserRemoval) error {
	u := change.User
	if _, _, err := e.localUser(u.Name); err != nil {
		return err
	}
	e.passwd = e.passwd.without(u.Name)
	e.shadow = e.shadow.without(u.Name)
	e.setMemberships(u.Name, nil)
	if e.ownGroupGoesToo(change) {
		e.group = e.group.without(u.Name)
	}
	if !change.RemoveHome {
		return nil
	}
	if home, err := e.Stat(u.Home); err == nil && home.UID != u.UID {
		return errUnknown
	}
	spool := path.Join(cmp.Or(e.setting("MAIL_DIR"), "/var/mail"), u.Name)
	return errors.Join(e.RemoveAll(spool), e.RemoveAll(u.Home))
}

func (e *accountEdit) ownGroupGoesToo(change host.UserRemoval) bool {
	gid := strconv.Itoa(change.User.GID)
	own := e.group.Row(nameColumn, change.User.Name)
	if own == nil || own[idColumn] != gid || own[membersColumn] != "" || !e.usersHaveOwnGroups() {
		return false
	}
	return change.Force || e.passwd.Row(primaryColumn, gid) == nil
}

func (e *accountEdit) refuseTakenGID(gid int, mayShare bool) error {
	if !mayShare && e.group.WithID(gid) != nil {
		return refusal(fmt.Sprintf("GID '%d' already exists", gid))
	}
	return nil
}

func (e *accountEdit) addGroup(change host.GroupAddition) error {
	g := change.Group
	if err := e.refuseTakenGID(g.GID, change.SharedID); err != nil {
		return err
	}
	e.group = append(e.group, []string{g.Name, g.Password, strconv.Itoa(g.GID), ""})
	return nil
}

func (e *accountEdit) renumberGroup(change host.GroupChange) error {
	if err := e.refuseTakenGID(change.Group.GID, change.SharedID); err != nil {
		return err
	}
	row := e.group.Row(nameColumn, change.Group.Name)
	if row == nil {
		return errUnknown
	}
	gid := strconv.Itoa(change.Group.GID)
	for _, user := range e.passwd {
		if len(user) > primaryColumn && user[primaryColumn] == row[idColumn] {
			user[primaryColumn] = gid
		}
	}
	row[idColumn] = gid
	return nil
}

func (e *accountEdit) removeGroup(change host.GroupRemoval) error {
	g := change.Group
	if e.group.Row(nameColumn, g.Name) == nil {
		return errUnknown
	}
	user := e.passwd.Row(primaryColumn, strconv.Itoa(g.GID))
	if user != nil && !change.Force {
		return refusal("cannot remove the primary group of user '" + user[nameColumn] + "'")
	}
	e.group = e.group.without(g.Name)
	return nil
}
