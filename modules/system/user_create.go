package system

import (
	"cmp"
	"strconv"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/pypath"
	"goplay/internal/sdk/host"
	"goplay/modules/internal/hostfs"
	"goplay/modules/internal/inspect"
	"goplay/modules/internal/tool"
)

func (u *userTask) create() error {
	primary, err := u.primaryGroup()
	if err != nil {
		return err
	}
	groups, err := u.wantedGroups()
	if err != nil {
		return err
	}
	// The tools make a home but not its parents, and libuser isn't asked to make one at all.
	home := u.Args.String("home")
	homeFirst := home != "" && u.Args.Bool("create_home") && !hostfs.IsDir(u.Host, pypath.Dir(home))
	if homeFirst {
		if err := u.makeHome(home); err != nil {
			return err
		}
	}
	change := u.addition(primary, groups)
	if u.busyBox {
		err = u.addWithBusyBox(change)
	} else {
		err = u.add(change)
	}
	// useradd may fail after it has written the account, for which no later run would be the one that creates it.
	if u.Args.Given("password") && (err == nil || u.exists()) {
		err = cmp.Or(err, u.setPassword())
	}
	if err != nil || !homeFirst {
		return err
	}
	user, err := u.find()
	if user == nil {
		return err
	}
	return u.ownHome(home, user)
}

func (u *userTask) exists() bool {
	user, _ := u.find() // an account that can't be looked up can't be changed either
	return user != nil
}

func (u *userTask) addition(primary *host.Group, groups []string) host.UserAddition {
	namesake, _ := u.Host.Group(u.name)
	change := host.UserAddition{
		User: u.likelyUser(primary), Groups: groups,
		OwnGroup: primary == nil && namesake == nil,
		SharedID: u.Args.Given("uid") && u.Args.Bool("non_unique"),
		System:   u.Args.Bool("system"),
	}
	if u.Args.Bool("create_home") {
		change.Skeleton = cmp.Or(u.Args.String("skeleton"), "/etc/skel")
	}
	return change
}

// describedAddition is the change, unless the task gives useradd an option that the change doesn't hold.
func (u *userTask) describedAddition(change host.UserAddition) host.Change {
	for _, param := range []string{"expires", "seuser", "umask", "uid_min", "uid_max"} {
		if u.Args.Given(param) {
			return host.OtherAccountChange{What: "a new user's " + param}
		}
	}
	return change
}

// likelyUser is the entry that useradd will make.
func (u *userTask) likelyUser(primary *host.Group) host.User {
	defaults := inspect.Files{Host: u.Host}.Assignments("/etc/default/useradd")
	user := host.User{
		Name: u.name, Password: "x", UID: u.Args.Int("uid"), Comment: u.Args.String("comment"),
		Home:  cmp.Or(u.Args.String("home"), cmp.Or(defaults["HOME"], "/home")+"/"+u.name),
		Shell: cmp.Or(u.Args.String("shell"), defaults["SHELL"], "/bin/sh"),
	}
	if !u.Args.Given("uid") {
		user.UID = likelyID(u.Host, "/etc/passwd", "UID", u.Args.Bool("system"))
	}
	switch {
	case primary != nil:
		user.GID = primary.GID
	case localEntry(u.Host, "/etc/group", u.name) != nil:
		user.GID, _ = strconv.Atoi(cmp.Or(defaults["GROUP"], "100"))
	default:
		user.GID = user.UID
		if taken, _ := u.Host.Group(strconv.Itoa(user.UID)); taken != nil {
			user.GID = likelyID(u.Host, "/etc/group", "GID", u.Args.Bool("system"))
		}
	}
	return user
}

// option adds a flag with a parameter's value, if the task gives one.
func (u *userTask) option(program tool.Tool, flag, param string) tool.Tool {
	return program.WithIf(u.Args.Given(param), flag, value.Str(u.Args.Raw(param)))
}

func (u *userTask) add(change host.UserAddition) error {
	add, err := u.tool("useradd")
	if err != nil {
		return err
	}
	add = u.option(add, "-u", "uid").WithIf(change.SharedID, "-o")
	add = u.option(u.option(add, "-Z", "seuser"), "-g", "group")
	if !change.OwnGroup && !u.Args.Given("group") {
		// useradd would fail on making the user's own group.
		add = add.WithIf(u.local, "-n").WithIf(!u.local, "-N")
	}
	add = add.WithIf(len(change.Groups) > 0 && !u.local, "-G", strings.Join(change.Groups, ","))
	add = u.option(u.option(u.option(add, "-c", "comment"), "-d", "home"), "-s", "shell")
	add = add.WithIf(u.Args.Given("expires") && !u.local, "-e", u.expiryDate())
	if u.Args.Bool("create_home") {
		add = u.option(add.WithIf(!u.local, "-m"), "-k", "skeleton").WithIf(u.Args.Given("umask"), "-K", "UMASK="+u.Args.String("umask"))
	} else {
		add = add.With("-M")
	}
	add = add.WithIf(change.System, "-r")
	add = add.WithIf(u.Args.Given("uid_min"), "-K", "UID_MIN="+strconv.Itoa(u.Args.Int("uid_min")))
	add = add.WithIf(u.Args.Given("uid_max"), "-K", "UID_MAX="+strconv.Itoa(u.Args.Int("uid_max")))
	if err := u.do(add, u.describedAddition(change), u.name); err != nil || !u.local {
		return err
	}
	if u.Args.Given("expires") {
		if err := u.setLocalExpiry(); err != nil {
			return err
		}
	}
	return u.changeGroupsOneByOne(nil, change.Groups)
}

func (u *userTask) addWithBusyBox(change host.UserAddition) error {
	add, err := tool.Require(u.ctx, u.Call, "adduser")
	if err != nil {
		return err
	}
	add = add.With("-D")
	for _, option := range [][2]string{{"-u", "uid"}, {"-G", "group"}, {"-g", "comment"}, {"-h", "home"}, {"-s", "shell"}, {"-k", "skeleton"}} {
		add = u.option(add, option[0], option[1])
	}
	add = add.WithIf(!u.Args.Bool("create_home"), "-H").WithIf(u.Args.Bool("system"), "-S")
	if err := u.do(add.WithIf(u.Args.Given("umask"), "-K", "UMASK="+u.Args.String("umask")), change, u.name); err != nil {
		return err
	}
	return u.changeGroupsOneByOne(nil, change.Groups)
}
