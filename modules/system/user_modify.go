package system

import (
	"slices"
	"strconv"
	"strings"

	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
)

func (u *userTask) modify(user *host.User) error {
	change := host.UserChange{User: *user, SharedID: u.Args.Bool("non_unique")}
	options, err := u.entryOptions(&change.User)
	if err != nil {
		return err
	}
	current, err := u.currentGroups()
	if err != nil {
		return err
	}
	wanted, err := u.wantedGroups()
	if err != nil {
		return err
	}
	change.Groups = current
	if u.Args.Bool("append") {
		change.Groups = append(without(current, wanted), wanted...)
	} else if u.Args.Given("groups") {
		change.Groups = wanted
	}
	regroup := len(without(change.Groups, current))+len(without(current, change.Groups)) > 0
	if regroup && !u.local && !u.busyBox {
		if u.Args.Bool("append") {
			options = append(options, "-a")
		}
		options, regroup = append(options, "-G", strings.Join(wanted, ",")), false
	}

	shadow := u.shadow()
	redate := u.Args.Given("expires") && (len(shadow) <= expiryField || u.expiryDay() != shadow.days(expiryField))
	if redate && !u.local {
		options = append(options, "-e", u.expiryDate())
	}
	newPassword := u.Args.Given("password") && u.Args.String("update_password") == "always" &&
		strings.TrimLeft(shadow.hash(user), "!") != strings.TrimLeft(u.Args.String("password"), "!")
	lock := u.Args.Bool("password_lock")
	if !newPassword && u.Args.Given("password_lock") && lock != strings.HasPrefix(shadow.hash(user), "!") {
		change.Lock, change.Unlock = lock, !lock
	}
	switch {
	case change.Lock:
		options = append(options, "-L")
	case change.Unlock:
		options = append(options, "-U")
	}

	var effect host.Change = change
	switch {
	case redate:
		effect = host.OtherAccountChange{What: "a user's expiry"}
	case change.User.Home != user.Home && u.Args.Bool("move_home"):
		effect = host.OtherAccountChange{What: "the move of a home folder"}
	}
	err = u.runUsermod(effect, options)
	if err == nil && newPassword {
		err = u.setPassword()
	}
	if err == nil && redate && u.local {
		err = u.setLocalExpiry()
	}
	if err == nil && regroup {
		err = u.changeGroupsOneByOne(current, change.Groups)
	}
	return err
}

func (u *userTask) runUsermod(change host.Change, options []string) error {
	if len(options) == 0 {
		return nil
	}
	// BusyBox has no usermod, so there it comes from the shadow package or the task fails for want of it.
	modify, err := u.tool("usermod")
	if err != nil {
		return err
	}
	return u.do(modify.With(options...), change, u.name)
}

// entryOptions brings the passwd entry up to date, and returns the options of usermod that do the same.
func (u *userTask) entryOptions(user *host.User) ([]string, error) {
	var options []string
	if u.Args.Given("uid") && u.Args.Int("uid") != user.UID {
		user.UID = u.Args.Int("uid")
		if options = append(options, "-u", strconv.Itoa(user.UID)); u.Args.Bool("non_unique") {
			options = append(options, "-o")
		}
	}
	primary, err := u.primaryGroup()
	if primary != nil && primary.GID != user.GID {
		user.GID = primary.GID
		options = append(options, "-g", strconv.Itoa(user.GID))
	}
	for _, field := range []struct {
		flag, param string
		text        *string
	}{{"-c", "comment", &user.Comment}, {"-d", "home", &user.Home}, {"-s", "shell", &user.Shell}} {
		if text := u.Args.String(field.param); u.Args.Given(field.param) && text != *field.text {
			*field.text = text
			if options = append(options, field.flag, text); field.param == "home" && u.Args.Bool("move_home") {
				options = append(options, "-m")
			}
		}
	}
	return options, err
}

func (u *userTask) existingGroup(nameOrID string) (*host.Group, error) {
	group, err := u.Host.Group(nameOrID)
	if group == nil && err == nil {
		err = module.Failf(nil, "Group %s does not exist", nameOrID)
	}
	return group, err
}

func (u *userTask) primaryGroup() (*host.Group, error) {
	if !u.Args.Given("group") {
		return nil, nil
	}
	return u.existingGroup(u.Args.String("group"))
}

// wantedGroups gives the names of `groups`, whose items may be numbers or hold commas.
func (u *userTask) wantedGroups() ([]string, error) {
	var names []string
	for item := range strings.SplitSeq(strings.Join(u.Args.Strings("groups"), ","), ",") {
		if item == "" {
			continue
		}
		group, err := u.existingGroup(strings.TrimSpace(item))
		if err != nil {
			return nil, err
		}
		if !slices.Contains(names, group.Name) {
			names = append(names, group.Name)
		}
	}
	return names, nil
}

func (u *userTask) currentGroups() ([]string, error) {
	groups, err := u.Host.Groups()
	var names []string
	for _, group := range groups {
		if slices.Contains(group.Members, u.name) {
			names = append(names, group.Name)
		}
	}
	return names, err
}

// changeGroupsOneByOne is for libuser and BusyBox, which can't set all of a user's groups at once.
func (u *userTask) changeGroupsOneByOne(current, wanted []string) error {
	change := host.OtherAccountChange{What: "joining or leaving one group"}
	for _, group := range slices.Concat(without(wanted, current), without(current, wanted)) {
		var err error
		switch joins := slices.Contains(wanted, group); {
		case u.busyBox && joins:
			err = u.doWith("adduser", change, u.name, group)
		case u.busyBox:
			err = u.doWith("delgroup", change, u.name, group)
		case joins:
			err = u.doWith("lgroupmod", change, "-M", u.name, group)
		default:
			err = u.doWith("lgroupmod", change, "-m", u.name, group)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func without(items, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool { return slices.Contains(unwanted, item) })
}
