package system

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/oserror"
	"goplay/internal/py/pypath"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/hostfs"
	"goplay/modules/internal/inspect"
	"goplay/modules/internal/tool"
)

const defaultKeyComment = "ansible-generated on $HOSTNAME"

func (u *userTask) ensureKey(user *host.User, result *value.Dict) error {
	key := cmp.Or(u.Args.String("ssh_key_file"), ".ssh/id_"+u.Args.String("ssh_key_type"))
	if !path.IsAbs(key) && !u.Check && !hostfs.Exists(u.Host, user.Home) {
		return module.Failf(value.DictOf("name", u.name, "rc", 1), "User %s home directory does not exist", u.name)
	}
	key = pypath.Join(user.Home, key)
	keygen, err := tool.Require(u.ctx, u.Call, "ssh-keygen")
	if err != nil {
		return err
	}
	force, wanted := u.Args.Bool("force"), true
	for _, half := range [][2]string{{"private", key}, {"public", key + ".pub"}} {
		switch {
		case !wanted || !hostfs.Exists(u.Host, half[1]):
		case force:
			u.Warnf("Overwriting existing ssh key %s file \"%s\"", half[0], half[1])
		default:
			u.Warnf("Found existing ssh key %s file \"%s\", no force, so skipping ssh-keygen generation", half[0], half[1])
			wanted = false
		}
	}
	if u.changed = u.changed || wanted; wanted && !u.Check {
		if err := u.generateKey(keygen, user, key); err != nil {
			return err
		}
	}
	fingerprint := ""
	if hostfs.Exists(u.Host, key) {
		out := keygen.Ask("-l", "-f", key)
		fingerprint = strings.TrimSpace(cmp.Or(out.Stdout, out.Stderr))
	}
	result.Set("ssh_fingerprint", fingerprint).Set("ssh_key_file", key).Set("ssh_public_key", nil)
	if public := (inspect.Files{Host: u.Host}).Text(key + ".pub"); public != "" {
		result.Set("ssh_public_key", public)
	}
	return nil
}

// generateKey makes the pair in a private folder, so that an old key outlives a failure.
func (u *userTask) generateKey(keygen tool.Tool, user *host.User, key string) error {
	scratch, err := u.Host.Scratch()
	if err != nil {
		return err
	}
	comment := u.Args.String("ssh_key_comment")
	if uname, _ := u.Host.Uname(); comment == defaultKeyComment {
		comment = strings.Replace(comment, "$HOSTNAME", uname.Node, 1)
	}
	keygen = keygen.With("-t", u.Args.String("ssh_key_type"), "-C", comment, "-f", scratch+"/key")
	keygen = keygen.WithIf(u.Args.Int("ssh_key_bits") > 0, "-b", strconv.Itoa(u.Args.Int("ssh_key_bits")))
	command := host.Command{Argv: keygen.With("-N", "").Argv()}
	if passphrase := u.Args.String("ssh_key_passphrase"); passphrase != "" {
		// Without -N, which other users could read, ssh-keygen asks twice. It turns to its input when it has no terminal.
		command = host.Command{Argv: keygen.Argv(), Stdin: strings.NewReader(strings.Repeat(passphrase+"\n", 2)),
			Env: []string{"SSH_ASKPASS_REQUIRE=never", "DISPLAY="}}
	}
	out, err := u.Host.Query(u.ctx, command)
	if err != nil {
		return err
	} else if out.Code != 0 {
		return module.Failf(value.DictOf("name", u.name, "rc", out.Code), "%s", out.Stderr)
	}
	if dir := path.Dir(key); !hostfs.Exists(u.Host, dir) {
		if err := u.Host.Mkdir(dir, 0o700); err != nil {
			return module.Failf(value.DictOf("name", u.name, "rc", 1), "Failed to create %s: %s", dir, oserror.Describe(err))
		}
		if err := u.Host.Lchown(dir, user.UID, user.GID); err != nil {
			return err
		}
	}
	for _, suffix := range []string{"", ".pub"} {
		content, err := u.Host.ReadFile(scratch + "/key" + suffix)
		if err != nil {
			return err
		}
		perm := map[string]uint32{"": 0o600, ".pub": 0o644}[suffix]
		if err := writeOwned(u.Host, key+suffix, string(content), user, perm); err != nil {
			return err
		}
	}
	return nil
}

// writeOwned gives a file its owner and mode before it appears under its name.
func writeOwned(h host.Host, file, content string, owner *host.User, perm uint32) error {
	return h.WriteFile(file, strings.NewReader(content), host.WriteOptions{Prepare: func(temporary string) error {
		if err := h.Chmod(temporary, perm); err != nil {
			return err
		}
		if err := h.Lchown(temporary, owner.UID, owner.GID); !errors.Is(err, fs.ErrPermission) {
			return err
		}
		return nil // whoever may write the file needn't be allowed to give it away
	}})
}
