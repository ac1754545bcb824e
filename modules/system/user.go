package system

import (
	"context"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/hostfs"
	"goplay/modules/internal/tool"
)

func userModule() *module.Module {
	flag := func(name, doc string) module.Param {
		return module.Param{Name: name, Type: module.Bool, Default: false, Doc: doc}
	}
	return &module.Module{Run: runUser, Spec: module.Spec{
		Name: "ansible.builtin.user", Summary: "Add, change or remove a user", CheckMode: true,
		Traits: module.Traits{Preview: module.PreviewAccount, Batchable: true},
		Params: []module.Param{
			{Name: "name", Aliases: []string{"user"}, Required: true, Doc: "The user's name."},
			{Name: "state", Default: "present", Choices: []any{"absent", "present"}, Doc: "Whether the user should exist."},
			{Name: "uid", Type: module.Int, Doc: "The user's number."},
			flag("non_unique", "Allow a uid that another user has."),
			{Name: "uid_min", Type: module.Int, Doc: "The lowest number for a new user, in place of UID_MIN."},
			{Name: "uid_max", Type: module.Int, Doc: "The highest number for a new user, in place of UID_MAX."},
			{Name: "group", Doc: "The primary group."},
			{Name: "groups", Type: module.List, Elements: module.Str, Doc: "The supplementary groups. Empty text means none."},
			flag("append", "Keep the user in groups that `groups` doesn't list."),
			{Name: "comment", Doc: "The description (GECOS)."},
			{Name: "home", Type: module.Path, Doc: "The home folder."},
			{Name: "create_home", Type: module.Bool, Aliases: []string{"createhome"}, Default: true, Doc: "Make the home folder if it is missing."},
			flag("move_home", "Move the old home folder's content when `home` changes."),
			{Name: "skeleton", Doc: "The folder that a new home is copied from."},
			{Name: "umask", Doc: "The umask that a new home is made with."},
			{Name: "shell", Doc: "The login shell."},
			flag("system", "Make a new user a system account."),
			{Name: "seuser", Doc: "The SELinux user of a new account."},
			{Name: "password", Secret: true, Doc: "The password's hash."},
			{Name: "update_password", Default: "always", Choices: []any{"always", "on_create"}, Doc: "Whether `password` applies to an existing user."},
			{Name: "password_lock", Type: module.Bool, Doc: "Lock or unlock the password."},
			{Name: "password_expire_min", Type: module.Int, Doc: "Days before a password may be changed again."},
			{Name: "password_expire_max", Type: module.Int, Doc: "Days after which a password must be changed."},
			{Name: "password_expire_warn", Type: module.Int, Doc: "Days of warning before a password expires."},
			{Name: "password_expire_account_disable", Type: module.Int, Doc: "Days from a password's expiry until the account is disabled."},
			{Name: "expires", Type: module.Float, Doc: "When the account expires, in seconds since 1970. A negative number means never."},
			flag("force", "Remove the user even if logged in, or replace an existing SSH key."),
			flag("remove", "Remove the home folder and the mail spool with the user."),
			flag("local", "Look at /etc/passwd alone, and change it with libuser's tools."),
			{Name: "generate_ssh_key", Type: module.Bool, Default: false, Doc: "Make an SSH key if the user has none."},
			{Name: "ssh_key_type", Default: "rsa", Doc: "The key's algorithm."},
			{Name: "ssh_key_bits", Type: module.Int, Default: 0, Doc: "The key's size; 0 leaves it to ssh-keygen."},
			{Name: "ssh_key_file", Type: module.Path, Doc: "Where the key goes, from the home folder. By default .ssh/id_TYPE."},
			{Name: "ssh_key_comment", Default: defaultKeyComment, Doc: "The key's comment."},
			{Name: "ssh_key_passphrase", Secret: true, Doc: "The key's passphrase."},
			{Name: "hidden", Type: module.Bool, Doc: "For macOS. No effect on Linux."},
			{Name: "login_class", Doc: "For the BSDs. No effect on Linux."},
			{Name: "profile", Doc: "For Solaris. No effect on Linux."},
			{Name: "authorization", Doc: "For Solaris. No effect on Linux."},
			{Name: "role", Doc: "For Solaris. No effect on Linux."},
		},
		Uninterruptible: true,
	}}
}

type userTask struct {
	*module.Call
	ctx     context.Context
	name    string
	local   bool
	busyBox bool
	// changed and printed sum up the commands so far.
	changed bool
	printed host.Output
}

func runUser(ctx context.Context, call *module.Call) (*value.Dict, error) {
	u := &userTask{Call: call, ctx: ctx, name: call.Args.String("name"), local: call.Args.Bool("local"), busyBox: usesBusyBox(call.Host)}
	if err := u.checkArguments(); err != nil {
		return nil, err
	}
	user, err := u.find()
	if err != nil {
		return nil, err
	}
	result := value.DictOf("name", u.name, "state", u.Args.String("state"))
	report := func(names ...string) {
		for _, name := range names {
			result.Set(name, u.Args.Bool(name))
		}
	}
	absent := u.Args.String("state") == "absent"
	switch {
	case absent && user == nil:
	case u.Check && (absent || user == nil):
		return value.DictOf("changed", true), nil
	case absent:
		err = u.remove(user)
		report("force", "remove")
	case user == nil:
		err = u.create()
		report("system", "create_home")
	default:
		err = u.modify(user)
		report("append", "move_home")
	}
	if err != nil {
		return nil, err
	}
	if !absent && u.Args.Given("password") {
		result.Set("password", "NOT_LOGGING_PASSWORD")
	}
	result.Set("changed", u.changed)
	addOutput(result, u.printed)
	if !absent {
		if err := u.finish(result); err != nil {
			return nil, err
		}
	}
	return result.Set("changed", u.changed), nil
}

func (u *userTask) checkArguments() error {
	for _, name := range []string{"umask", "uid_min", "uid_max"} {
		if u.local && u.Args.Given(name) {
			return module.Failf(nil, "'%s' can not be used with 'local'", name)
		}
	}
	if u.Args.Bool("append") && !u.Args.Given("groups") {
		u.Warnf("'append' is set, but no 'groups' are specified. Use 'groups' for appending new groups." +
			"This will change to an error in Ansible 2.14.")
	}
	if password := u.Args.String("password"); password != "" && !looksHashed(password) {
		u.Warnf("The input password appears not to have been hashed. " +
			"The 'password' argument must be encrypted for this module to work properly.")
	}
	// These reach line-based files and chpasswd's input, where a line break would start another user's entry.
	for _, name := range []string{"name", "password"} {
		if strings.Contains(u.Args.String(name), "\n") {
			return module.Failf(value.DictOf("name", u.name), "The user's %s holds a line break.", name)
		}
	}
	return nil
}

func (u *userTask) find() (*host.User, error) {
	if u.local && localEntry(u.Host, "/etc/passwd", u.name) == nil {
		return nil, nil
	}
	return userNamed(u.Host, u.name)
}

// finish does what new and existing users share, and describes the user.
func (u *userTask) finish(result *value.Dict) error {
	user, err := u.find()
	if err != nil {
		return err
	} else if user == nil {
		return module.Failf(nil, "failed to look up user name: %s", u.name)
	}
	result.Set("uid", user.UID).Set("group", user.GID).Set("comment", user.Comment).Set("home", user.Home).Set("shell", user.Shell)
	if u.Args.Given("groups") {
		result.Set("groups", strings.Join(u.Args.Strings("groups"), ","))
	}
	home := user.Home
	if u.Args.Given("home") {
		home = u.Args.String("home")
	}
	if u.Args.Bool("create_home") && !hostfs.Exists(u.Host, home) {
		if u.changed = true; !u.Check {
			if err := u.makeHome(home); err != nil {
				return err
			}
			if err := u.ownHome(home, user); err != nil {
				return err
			}
		}
	}
	if u.Args.Bool("generate_ssh_key") {
		if err := u.ensureKey(user, result); err != nil {
			return err
		}
	}
	return u.agePassword()
}

// tool picks shadow's program or libuser's.
func (u *userTask) tool(name string) (tool.Tool, error) {
	if u.local {
		name = "l" + name
	}
	return tool.Require(u.ctx, u.Call, name)
}

// do runs a command that changes the account.
func (u *userTask) do(program tool.Tool, change host.Change, args ...string) error {
	out := program.Do(described(change, u.local, u.busyBox), args...)
	if out.Code != 0 {
		return module.Failf(value.DictOf("name", u.name, "rc", out.Code), "%s", out.Stderr)
	}
	u.changed = true
	u.printed.Stdout += out.Stdout
	u.printed.Stderr += out.Stderr
	return nil
}

// doWith is do for a program that has yet to be found.
func (u *userTask) doWith(name string, change host.Change, args ...string) error {
	program, err := tool.Require(u.ctx, u.Call, name)
	if err != nil {
		return err
	}
	return u.do(program, change, args...)
}

func (u *userTask) remove(user *host.User) error {
	change := host.UserRemoval{User: *user, Force: u.Args.Bool("force") && !u.local, RemoveHome: u.Args.Bool("remove")}
	if u.busyBox {
		if change.RemoveHome {
			return u.doWith("deluser", change, "--remove-home", u.name)
		}
		return u.doWith("deluser", change, u.name)
	}
	remove, err := u.tool("userdel")
	if err != nil {
		return err
	}
	return u.do(remove.WithIf(change.Force, "-f").WithIf(change.RemoveHome, "-r"), change, u.name)
}
