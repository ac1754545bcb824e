package fileattr

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"
	"time"

	"goplay/internal/base/value"
	"goplay/internal/py/oserror"
	"goplay/internal/py/pypath"
	"goplay/internal/py/pytime"
	"goplay/internal/py/shlex"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/hostfs"
)

// Write replaces a file atomically, honouring the module's `validate` and `unsafe_writes` if it has them.
// A link at dest is replaced, not followed. Follow it with Apply.
func Write(ctx context.Context, call *module.Call, dest string, content io.Reader) error {
	return (&Attributes{}).Write(ctx, call, dest, content)
}

// Write is the function Write, but a numeric mode is in force from the start, so that a secret is never readable.
func (a *Attributes) Write(ctx context.Context, call *module.Call, dest string, content io.Reader) error {
	return a.WriteWith(ctx, call, dest, content, nil)
}

// WriteWith is Write, with a step that sees the complete file before it moves into place.
func (a *Attributes) WriteWith(ctx context.Context, call *module.Call, dest string, content io.Reader, prepare func(temporary string) error) error {
	h := call.Host
	if call.Args.String("validate") != "" {
		validated, err := a.validated(ctx, call, dest, content)
		if err != nil {
			return err
		}
		defer validated.Close()
		content = validated
	}
	options := host.WriteOptions{Unsafe: call.Args.Bool("unsafe_writes"), Prepare: func(temporary string) (err error) {
		if prepare != nil {
			err = prepare(temporary)
		}
		if perm, ok := numericMode(a.Mode); ok {
			_ = h.Chmod(temporary, perm&0o777) // Apply reports a failure, with the file's real name
		}
		return err
	}}
	relabel := selinuxEnabled(h) && !hostfs.Exists(h, dest)
	if err := h.WriteFile(dest, content, options); err != nil {
		return WriteFailure(dest, err)
	}
	if relabel {
		file := &target{call: call, path: dest}
		return file.setLabel(ctx, [4]string{policyDefault, policyDefault, policyDefault, policyDefault})
	}
	return nil
}

// WriteFailure words an error of Host.WriteFile as Ansible would.
func WriteFailure(dest string, err error) error {
	if _, ok := errors.AsType[*module.Failure](err); ok {
		return err
	}
	if rename := impossibleRename(dest, err); rename != nil {
		return Failf("Could not replace file: %s to %s: %s", rename.Old, dest, oserror.DescribeBytes(rename))
	}
	if _, ok := errors.AsType[*host.FolderError](err); ok {
		return Failf("The destination directory (%s) is not writable by the current user. Error was: %s",
			pypath.Dir(dest), oserror.DescribeBytes(err))
	}
	if rename, ok := errors.AsType[*os.LinkError](err); ok {
		return Failf("Unable to make %s into to %s, failed final rename from %s: %s",
			rename.Old, dest, rename.Old, oserror.DescribeBytes(err))
	}
	return Failf("Could not write data to file (%s): %s", dest, oserror.DescribeBytes(err))
}

// impossibleRename returns the rename that no file could make to dest, whoever tried it, or nil.
func impossibleRename(dest string, err error) *os.LinkError {
	errno, _ := errors.AsType[syscall.Errno](err)
	if !slices.Contains([]syscall.Errno{syscall.ENOENT, syscall.ENOTDIR, syscall.EISDIR, syscall.ELOOP}, errno) {
		return nil
	}
	if rename, ok := errors.AsType[*os.LinkError](err); ok {
		return rename
	}
	if staging, ok := errors.AsType[*fs.PathError](err); ok {
		if errno == syscall.ENOENT && strings.HasSuffix(dest, "/") { // no file can get such a name
			errno = syscall.ENOTDIR
		}
		return &os.LinkError{Old: staging.Path, New: dest, Err: errno}
	}
	return nil
}

// validated runs the `validate` command on content. That happens away from dest, where no service can pick it up.
func (a *Attributes) validated(ctx context.Context, call *module.Call, dest string, content io.Reader) (host.File, error) {
	h, template := call.Host, call.Args.String("validate")
	if !strings.Contains(template, "%s") {
		return nil, Failf("validate must contain %%s: %s", template)
	}
	scratch, err := h.Scratch()
	if err != nil {
		return nil, err
	}
	candidate := path.Join(scratch, ".source"+path.Ext(dest))
	if err := h.WriteFile(candidate, content, host.WriteOptions{}); err != nil {
		return nil, WriteFailure(candidate, err)
	}
	// Some validators, such as visudo, look at the owner and mode too.
	owned := a.Owners().WithMode(a.Mode)
	if _, err := owned.Apply(ctx, call, candidate, nil); err != nil {
		return nil, err
	}
	argv, err := shlex.Split(template)
	if err != nil {
		return nil, Failf("validate is not a command: %v", err)
	}
	fill := strings.NewReplacer("%%", "%", "%s", candidate)
	for i, word := range argv {
		argv[i] = fill.Replace(word)
	}
	output, err := h.Query(ctx, host.Command{Argv: argv})
	if err != nil {
		return nil, Failf("%s", oserror.DescribeBytes(err)).With("rc", 2).With("cmd", shlex.Join(argv)).
			With("stdout", "").With("stderr", "")
	}
	if output.Code != 0 {
		return nil, &InvalidError{output}
	}
	a.Validation = &output
	return h.Open(candidate)
}

// InvalidError says that the `validate` command refused a file.
type InvalidError struct{ host.Output }

func (e *InvalidError) Error() string {
	return fmt.Sprintf("failed to validate: rc:%d error:%s", e.Code, e.Stderr)
}

// Backup copies a file, with its attributes, to a dated name beside it. It gives "" if there is no such file.
func Backup(h host.Host, name string) (string, error) {
	if !hostfs.Exists(h, name) {
		return "", nil
	}
	// Ansible's number is a process id that is new for each task. The agent's isn't, so count on from it.
	var backup string
	for number := os.Getpid(); backup == "" || hostfs.Lexists(h, backup); number++ {
		backup = fmt.Sprintf("%s.%d.%s", name, number, time.Now().In(pytime.ZoneOf(h)).Format("2006-01-02@15:04:05~"))
	}
	if err := Clone(h, name, backup); err != nil {
		return "", Failf("Could not make backup of %s to %s: %s", name, backup, oserror.Describe(err))
	}
	return backup, nil
}

// Clone copies a file with its mode and times and, as far as the user may, its owner and extended attributes.
func Clone(h host.Host, from, to string) error {
	info, err := h.Stat(from)
	if err != nil {
		return err
	}
	file, err := h.Open(from)
	if err != nil {
		return err
	}
	defer file.Close()
	return h.WriteFile(to, file, host.WriteOptions{Prepare: func(temporary string) error {
		_ = h.Lchown(temporary, info.UID, info.GID)
		attributes, _ := h.Xattrs(pypath.Real(h, from))
		for name, content := range attributes {
			_ = h.SetXattr(temporary, name, content)
		}
		return errors.Join(h.Chmod(temporary, clonedMode(info)), h.Chtimes(temporary, info.Accessed, info.Modified))
	}})
}

// clonedMode is what Ansible's chown leaves of the mode: a copy of somebody else's program doesn't lend their rights.
func clonedMode(info *host.FileInfo) uint32 {
	switch {
	case info.UID == os.Geteuid() && info.GID == os.Getegid():
		return info.Perm
	case info.Perm&syscall.S_IXGRP != 0:
		return info.Perm &^ (syscall.S_ISUID | syscall.S_ISGID)
	}
	return info.Perm &^ syscall.S_ISUID
}

// BackupIfAsked makes a backup if the module's `backup` is set, and names it in result as `backup_file`.
func BackupIfAsked(call *module.Call, name string, result *value.Dict) error {
	if !call.Args.Bool("backup") || call.Check {
		return nil
	}
	backup, err := Backup(call.Host, name)
	if backup != "" {
		result.Set("backup_file", backup)
	}
	return err
}
