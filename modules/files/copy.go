package files

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/oserror"
	"goplay/internal/py/pypath"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/fileattr"
	"goplay/modules/internal/hostfs"
	"goplay/modules/internal/upload"
)

func backupParam() module.Param {
	return module.Param{Name: "backup", Type: module.Bool, Default: false, Doc: "Keep a dated copy of the file before changing it."}
}

func validateParam() module.Param {
	return module.Param{Name: "validate", Doc: "A command that must accept the new file, named by `%s`, before it moves into place."}
}

func copyModule() *module.Module {
	return &module.Module{Run: fileattr.Reporting(runCopy), Spec: module.Spec{
		Name: "ansible.builtin.copy", Summary: "Copy a file, a folder or some text to the host.", CheckMode: true,
		Traits: module.Traits{
			Preview: module.PreviewWrite, Reach: module.ReachPaths, Batchable: true,
			KeepsContent: func(args module.Args) bool { return !args.Bool("force") },
		},
		Params: fileattr.Params(
			module.Param{Name: "src", Type: module.Path, Doc: "A file or folder. With a trailing slash, only the folder's contents."},
			module.Param{Name: "content", Secret: true, Doc: "Text to write, instead of `src`."},
			module.Param{Name: "dest", Type: module.Path, Required: true, Doc: "Where it goes. A trailing slash means a folder, which is made if need be."},
			module.Param{Name: "force", Type: module.Bool, Default: true, Doc: "Replace a file that differs. If false, only a missing file is written."},
			module.Param{Name: "remote_src", Type: module.Bool, Default: false, Doc: "`src` is on the host."},
			module.Param{Name: "directory_mode", Type: module.Raw, Doc: "The mode of the folders that are copied or made."},
			module.Param{Name: "follow", Type: module.Bool, Default: false, Doc: "Write through a link at `dest` rather than replace it."},
			module.Param{Name: "local_follow", Type: module.Bool, Doc: "Copy what the links under `src` point to, rather than the links."},
			module.Param{Name: "checksum", Doc: "The SHA-1 that the content must have."},
			module.Param{Name: "decrypt", Type: module.Bool, Default: true, Hidden: true, Doc: "Decrypt a source that is a vault."},
			backupParam(), validateParam(),
			module.Param{Name: "_original_basename"},
			module.Param{Name: upload.Param, Type: module.Dict, Hidden: true},
		),
	}}
}

// copier puts files in place for one task.
type copier struct {
	*module.Call
	attributes *fileattr.Attributes
	follow     bool
	original   *host.FileInfo // of a source on the host
}

// source is one file to be copied, from the controller or from the host itself.
type source struct {
	path     string // as results show it
	name     string // what it is called inside a folder
	checksum string // "" if not yet known
	size     int64
	open     func() (io.ReadCloser, error)
}

func runCopy(ctx context.Context, call *module.Call) (*value.Dict, error) {
	c := &copier{Call: call, attributes: fileattr.From(call.Args), follow: call.Args.Bool("follow")}
	sent := call.Args.Dict(upload.Param)
	switch {
	case sent == nil:
		return c.copyWithinHost(ctx)
	case call.Payload == nil:
		return nil, errors.New("the request carries no content")
	case sent.True(upload.Folder):
		return c.receiveFolder(ctx, sent)
	}
	return c.receiveFile(ctx, sent)
}

func withFolder(dest string) string {
	if !strings.Contains(dest, "/") {
		return "./" + dest
	}
	return dest
}

// place copies one file to dest, or into it if that is a folder.
func (c *copier) place(ctx context.Context, from *source, dest string, attributes *fileattr.Attributes) (*value.Dict, error) {
	h := c.Host
	if expected := c.Args.String("checksum"); expected != "" && from.checksum != "" && expected != from.checksum {
		return nil, mismatch(from.checksum, expected)
	}
	if dest = withFolder(dest); strings.HasSuffix(dest, "/") {
		if c.original == nil {
			dest = pypath.Join(dest, from.name)
		}
		if folder := pypath.Dir(dest); !hostfs.Exists(h, folder) {
			if c.Check {
				return value.DictOf("msg", "dest directory "+folder+" would be created", "changed", true, "src", from.path), nil
			}
			if err := c.makeFolders(ctx, folder); err != nil {
				return nil, err
			}
		}
	}
	if hostfs.IsDir(h, dest) {
		dest = pypath.Join(dest, from.name)
	}
	exists := hostfs.Exists(h, dest)
	if exists && c.follow && hostfs.IsLink(h, dest) {
		dest = pypath.Real(h, dest)
	}
	if exists && !c.Args.Bool("force") {
		return value.DictOf("msg", "file already exists", "src", from.path, "dest", dest, "changed", false), nil
	}
	if err := c.checkFolder(pypath.Dir(dest)); err != nil {
		return nil, err
	}
	result := value.DictOf("dest", dest, "src", from.path, "md5sum", nil, "checksum", from.checksum, "changed", false)
	if differs := !c.holds(dest, from); differs && c.Check {
		sum, err := hostfs.Digest(h, from.path, "md5") // only a source on the host gets here in check mode
		if err != nil {
			return nil, err
		}
		result.Set("changed", true).Set("md5sum", sum)
	} else if differs {
		if err := c.write(ctx, from, dest, attributes, result); err != nil {
			return nil, err
		}
	} else if sum, err := hostfs.Digest(h, dest, "md5"); err == nil {
		result.Set("md5sum", sum)
	}
	changed, err := attributes.Apply(ctx, c.Call, dest, nil)
	if err != nil {
		return nil, err
	}
	return result.Set("changed", changed || result.True("changed")), nil
}

// holds reports whether path is an ordinary file with the source's content.
func (c *copier) holds(path string, from *source) bool {
	info, err := c.Host.Lstat(path)
	// Files in /proc and /sys have content but no true size.
	if err != nil || !info.IsRegular() || info.Size != from.size && info.Blocks > 0 || from.checksum == "" {
		return false
	}
	sum, err := hostfs.Digest(c.Host, path, "sha1")
	return err == nil && sum == from.checksum
}

func (c *copier) checkFolder(folder string) error {
	if _, err := c.Host.Stat(folder); errors.Is(err, fs.ErrPermission) {
		return fileattr.Failf("Destination directory %s is not accessible", folder)
	} else if err != nil {
		return fileattr.Failf("Destination directory %s does not exist", folder)
	}
	if !c.Host.Access(folder, hostfs.Writable) && !c.Args.Bool("unsafe_writes") {
		return fileattr.Failf("Destination %s not writable", folder)
	}
	return nil
}

// makeFolders makes a folder and its parents, and gives those that are new the task's owner and directory_mode.
func (c *copier) makeFolders(ctx context.Context, folder string) error {
	attributes := c.attributes.WithMode(c.Args.Raw("directory_mode"))
	var missing []string
	for ; folder != "" && !hostfs.Exists(c.Host, folder); folder = pypath.Dir(folder) {
		missing = append(missing, folder)
	}
	if err := hostfs.MkdirAll(c.Host, missing[0]); err != nil {
		return fileattr.Failf("Could not create directory %s: %s", missing[0], oserror.DescribeBytes(err))
	}
	for _, made := range slices.Backward(missing) {
		if _, err := attributes.Apply(ctx, c.Call, made, nil); err != nil {
			return err
		}
	}
	return nil
}

func (c *copier) write(ctx context.Context, from *source, dest string, attributes *fileattr.Attributes, result *value.Dict) error {
	content, err := from.open()
	if err != nil {
		return err
	}
	defer content.Close()
	if err := fileattr.BackupIfAsked(c.Call, dest, result); err != nil {
		return err
	}
	verified := newVerifier(content, from.size, cmp.Or(c.Args.String("checksum"), from.checksum))
	err = attributes.WriteWith(ctx, c.Call, dest, verified, c.freshAttributes(dest))
	if invalid, ok := errors.AsType[*fileattr.InvalidError](err); ok {
		return validationFailure(invalid.Output)
	} else if err != nil {
		return err
	}
	result.Set("checksum", hostfs.Hex(verified.sha1)).Set("md5sum", hostfs.Hex(verified.md5)).Set("changed", true)
	return nil
}

// freshAttributes handles the cases in which the new file takes nothing from the old one: a link's place, and a source on
// the host, which passes on its own mode and times.
func (c *copier) freshAttributes(dest string) func(temporary string) error {
	h := c.Host
	perm, fresh := 0o666&^h.Umask(), hostfs.IsLink(h, dest)
	if c.original != nil && hostfs.Exists(h, dest) {
		perm, fresh = c.original.Perm, true
	}
	return func(temporary string) error {
		if c.original != nil {
			_ = h.Chtimes(temporary, c.original.Accessed, c.original.Modified) // some file systems refuse
		}
		if !fresh {
			return nil
		}
		_ = h.Lchown(temporary, os.Geteuid(), os.Getegid()) // some file systems have no owners
		return h.Chmod(temporary, perm)
	}
}

func validationFailure(output host.Output) error {
	return fileattr.Failf("failed to validate").With("exit_status", output.Code).
		With("stdout", output.Stdout).With("stderr", output.Stderr)
}

func mismatch(actual value.Value, expected string) error {
	return fileattr.Failf("Copied file does not match the expected checksum. Transfer failed.").
		With("checksum", actual).With("expected_checksum", expected)
}
