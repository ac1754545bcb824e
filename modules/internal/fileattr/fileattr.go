// Package fileattr is what the modules that leave a file share: the parameters for its owner, mode, label and flags,
// and writing it with a backup and a validation.
package fileattr

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/oserror"
	"goplay/internal/py/pypath"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/hostfs"
)

// Params returns a module's own parameters followed by the common ones.
func Params(own ...module.Param) []module.Param {
	return append(own,
		module.Param{Name: "mode", Type: module.Raw, Doc: "Permissions, in octal (`'0644'`) or symbolic (`u=rw,g=r`) form."},
		module.Param{Name: "owner", Doc: "The owning user, by name or number."},
		module.Param{Name: "group", Doc: "The owning group, by name or number."},
		module.Param{Name: "seuser", Doc: "The user in the SELinux label; `_default` takes the policy's."},
		module.Param{Name: "serole", Doc: "The role in the SELinux label; `_default` takes the policy's."},
		module.Param{Name: "setype", Doc: "The type in the SELinux label; `_default` takes the policy's."},
		module.Param{Name: "selevel", Doc: "The level in the SELinux label; `_default` takes the policy's."},
		module.Param{Name: "attributes", Aliases: []string{"attr"}, Doc: "Flags for `chattr`, optionally after `+`, `-` or `=`."},
		module.Param{Name: "unsafe_writes", Type: module.Bool, Default: false, FromEnv: "ANSIBLE_UNSAFE_WRITES",
			Doc: "Write in place where the file can't be replaced atomically, such as a bind mount."},
	)
}

// Attributes are what a file should have besides its content. Zero fields leave the file as it is.
type Attributes struct {
	Mode         value.Value // an int, or octal or symbolic text
	Owner, Group string
	Label        [4]string // SELinux user, role, type and level
	Flags        string
	// Validation is what the `validate` command said of the last file that was written.
	Validation *host.Output

	// Owner and Group count even when they are empty, if the task gave them. No account has that name.
	ownerGiven, groupGiven bool
	uid, gid               *int // looked up once, however many files follow
}

// From reads the common parameters.
func From(args module.Args) *Attributes {
	return &Attributes{
		Mode: args.Raw("mode"), Owner: args.String("owner"), Group: args.String("group"), Flags: args.String("attributes"),
		Label:      [4]string{args.String("seuser"), args.String("serole"), args.String("setype"), args.String("selevel")},
		ownerGiven: args.Given("owner"), groupGiven: args.Given("group"),
	}
}

// WithMode returns a copy that has another mode.
func (a *Attributes) WithMode(mode value.Value) *Attributes {
	other := *a
	other.Mode = mode
	return &other
}

// Owners returns a copy that has only the owner and the group.
func (a *Attributes) Owners() *Attributes {
	return &Attributes{Owner: a.Owner, Group: a.Group, ownerGiven: a.ownerGiven, groupGiven: a.groupGiven}
}

// HasOwners reports whether there is an owner or a group to set.
func (a *Attributes) HasOwners() bool { return a.hasOwner() || a.hasGroup() }

func (a *Attributes) hasOwner() bool { return a.Owner != "" || a.ownerGiven }
func (a *Attributes) hasGroup() bool { return a.Group != "" || a.groupGiven }

// Apply gives path the attributes, without following a link. In check mode it only reports, and a missing file counts
// as changed. Differences go under `before` and `after` in diff, which may be nil.
func (a *Attributes) Apply(ctx context.Context, call *module.Call, path string, diff *value.Dict) (changed bool, err error) {
	labelled := a.Label != [4]string{} && selinuxEnabled(call.Host)
	if a.Mode == nil && !a.HasOwners() && a.Flags == "" && !labelled {
		return false, nil
	}
	if call.Check && !hostfs.Exists(call.Host, path) {
		return true, nil
	}
	file := &target{call: call, path: path, diff: diff}
	if labelled {
		if err := file.setLabel(ctx, a.Label); err != nil {
			return false, err
		}
	}
	if err := file.setOwners(a); err != nil {
		return false, err
	}
	if a.Mode != nil {
		if err := file.setMode(a.Mode); err != nil {
			return false, err
		}
	}
	if a.Flags != "" {
		err = file.setFlags(ctx, a.Flags)
	}
	return file.changed, err
}

// target is one file that is being given its attributes.
type target struct {
	call    *module.Call
	path    string
	diff    *value.Dict
	changed bool
}

func (t *target) differs(name string, before, after any) {
	if t.diff == nil {
		return
	}
	for _, side := range []string{"before", "after"} {
		if t.diff.Dict(side) == nil {
			t.diff.Set(side, value.NewDict(1))
		}
	}
	t.diff.Dict("before").Set(name, before)
	t.diff.Dict("after").Set(name, after)
}

func (t *target) failf(format string, args ...any) *module.Failure {
	return Failf(format, args...).With("path", t.path)
}

func (t *target) lstat() (*host.FileInfo, error) {
	info, err := t.call.Host.Lstat(t.path)
	if err != nil {
		return nil, t.failf("%s", oserror.DescribeBytes(err))
	}
	return info, nil
}

func (t *target) setOwners(a *Attributes) error {
	if !a.HasOwners() {
		return nil
	}
	h := t.call.Host
	info, err := t.lstat()
	if err != nil {
		return err
	}
	if a.hasOwner() {
		uid, found := a.UID(h)
		if !found {
			return t.failf("chown failed: failed to look up user %s", a.Owner)
		}
		if uid != info.UID {
			t.differs("owner", info.UID, uid)
			if err := t.change(func() error { return h.Lchown(t.path, uid, -1) }); err != nil {
				return t.failf("chown failed: %s", oserror.DescribeBytes(err))
			}
		}
	}
	if a.hasGroup() {
		gid, found := a.GID(h)
		if !found {
			return t.failf("chgrp failed: failed to look up group %s", a.Group)
		}
		if gid != info.GID {
			t.differs("group", info.GID, gid)
			if err := t.change(func() error { return h.Lchown(t.path, -1, gid) }); err != nil {
				return t.failf("chgrp failed")
			}
		}
	}
	return nil
}

func (t *target) change(do func() error) error {
	t.changed = true
	if t.call.Check {
		return nil
	}
	return do()
}

// UID resolves Owner.
func (a *Attributes) UID(h host.Accounts) (uid int, found bool) {
	if a.uid == nil {
		if n, err := strconv.Atoi(strings.TrimSpace(a.Owner)); err == nil {
			a.uid = &n
		} else if user, _ := h.User(a.Owner); user != nil {
			a.uid = &user.UID
		} else {
			return 0, false
		}
	}
	return *a.uid, true
}

// GID resolves Group.
func (a *Attributes) GID(h host.Accounts) (gid int, found bool) {
	if a.gid == nil {
		if n, err := strconv.Atoi(strings.TrimSpace(a.Group)); err == nil {
			a.gid = &n
		} else if group, _ := h.Group(a.Group); group != nil {
			a.gid = &group.GID
		} else {
			return 0, false
		}
	}
	return *a.gid, true
}

// Octal writes permissions as results show them: 0644, 01777.
func Octal(perm uint32) string { return fmt.Sprintf("0%03o", perm) }

func (t *target) setMode(mode value.Value) error {
	info, err := t.lstat()
	if err != nil {
		return err
	}
	perm, failure := ResolveMode(mode, info, t.call.Host.Umask())
	if failure != nil {
		return failure.With("path", t.path)
	}
	if perm == info.Perm {
		return nil
	}
	t.differs("mode", Octal(info.Perm), Octal(perm))
	if t.call.Check {
		t.changed = true
		return nil
	}
	if info.IsLink() { // Linux gives a link no mode of its own
		return nil
	}
	if err := t.call.Host.Chmod(t.path, perm&0o7777); err != nil {
		return t.failf("chmod failed").With("details", oserror.DescribeBytes(err))
	}
	// Some file systems accept a mode and keep their own.
	now, err := t.lstat()
	t.changed = t.changed || err == nil && now.Perm != info.Perm
	return err
}

// Flags returns a file's version and flags as lsattr gives them. Found is false if lsattr is missing or fails.
func Flags(ctx context.Context, h host.Host, path string, withVersion bool) (version, flags string, found bool) {
	lsattr, found := h.LookPath("lsattr")
	if !found {
		return "", "", false
	}
	options := "-d"
	if withVersion {
		options = "-vd"
	}
	output, err := h.Query(ctx, host.Command{Argv: []string{lsattr, options, "--", path}})
	fields := strings.Fields(output.Stdout)
	if err != nil || output.Code != 0 || len(fields) < 2 {
		return "", "", false
	}
	if withVersion {
		version, fields = fields[0], fields[1:]
	}
	return version, strings.ReplaceAll(fields[0], "-", ""), true
}

func (t *target) setFlags(ctx context.Context, wanted string) error {
	h := t.call.Host
	operator := "="
	if strings.ContainsAny(wanted[:1], "+-") {
		operator, wanted = wanted[:1], wanted[1:]
	}
	_, current, _ := Flags(ctx, h, t.path, false)
	chattr, found := h.LookPath("chattr")
	if !found || current == wanted && operator != "-" {
		return nil
	}
	t.differs("attributes", current, operator+wanted)
	return t.change(func() error {
		output, err := h.Run(ctx, host.Command{Argv: []string{chattr, operator + wanted, pypath.Abs(t.path)}})
		if err == nil && (output.Code != 0 || output.Stderr != "") {
			return t.failf("chattr failed").With("details", "Error while setting attributes: "+output.Stdout+output.Stderr)
		}
		return err
	})
}
