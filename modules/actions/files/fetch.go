package files

import (
	"context"
	"crypto/md5"
	"crypto/sha1"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"goplay/internal/base/value"
	"goplay/internal/py/oserror"
	"goplay/internal/py/pypath"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/hostfs"
)

func fetchSpec() module.Spec {
	return module.Spec{
		Name: "ansible.builtin.fetch", Summary: "Copy a file from the host to the controller.", CheckMode: true, OpenEnded: true,
		Traits: module.Traits{Reach: module.ReachController},
		Params: []module.Param{
			{Name: "src", Required: true, Doc: "The file on the host."},
			{Name: "dest", Required: true, Doc: "A folder on the controller, under which the file goes to `HOST/PATH`."},
			{Name: "flat", Type: module.Bool, Default: false, Doc: "`dest` is the file itself or, with a trailing slash, its folder."},
			{Name: "fail_on_missing", Type: module.Bool, Default: true, Doc: "Fail if the file can't be read."},
			{Name: "validate_checksum", Type: module.Bool, Default: true, Doc: "Fail if what arrives isn't what the host had."},
		},
	}
}

func runFetch(ctx context.Context, call *action.Call) (*value.Dict, error) {
	if call.Check {
		return declined(call, "check mode not (yet) supported for this module"), nil
	}
	src, srcIsText := value.AsString(call.Args.Value("src"))
	dest, destIsText := value.AsString(call.Args.Value("dest"))
	switch {
	case call.Args.Value("src") == nil || call.Args.Value("dest") == nil:
		return nil, refused(call, "src and dest are required")
	case !destIsText:
		return nil, refused(call, "Invalid type supplied for dest option, it must be a string")
	case !srcIsText:
		return nil, refused(call, "Invalid type supplied for source option, it must be a string")
	}
	if err := checkHomePath(call, src); err != nil {
		return nil, err
	}
	found, err := call.RunModule(ctx, "ansible.legacy.stat", value.DictOf(
		"path", src, "follow", true, "get_checksum", true, "checksum_algorithm", "sha1", "get_mime", false, "get_attributes", false), nil)
	if err != nil {
		return nil, err
	}
	stat := found.Dict("stat")
	if stat == nil || stat.Text("checksum") == "" {
		return unfetchable(call, src, found)
	}
	// Only a home folder is taken from the host, and localPath holds whatever it says inside dest.
	if strings.HasPrefix(src, "~") {
		src = stat.Text("path")
	}
	if dest, err = localPath(call, src, dest); err != nil {
		return nil, err
	}
	controller := host.Local(host.Options{})
	defer controller.Close()
	if hostfs.IsDir(controller, dest) && call.Args.True("dest") {
		return nil, fmt.Errorf("calculated dest '%s' is an existing directory, use another path that does not point to an existing directory", dest)
	}
	remoteSum := stat.Text("checksum")
	if sum, _ := hostfs.Digest(controller, dest, "sha1"); sum == remoteSum {
		md5sum, err := hostfs.Digest(controller, dest, "md5")
		return value.DictOf("changed", false, "md5sum", md5sum, "file", value.Unsafe(src), "dest", value.Unsafe(dest), "checksum", sum), err
	}
	return download(ctx, call, controller, stat.Text("path"), dest, remoteSum)
}

// unfetchable explains why a file has no checksum.
func unfetchable(call *action.Call, src string, found *value.Dict) (*value.Dict, error) {
	stat, strict := found.Dict("stat"), flag(call.Args, "fail_on_missing", true)
	result := value.DictOf("changed", false, "file", src)
	switch {
	case stat == nil && found.Text("msg") == "Permission denied" && strict && becomes(call):
		return result, fmt.Errorf("file is not readable: %s", src)
	case stat == nil && strict:
		return result, fmt.Errorf("Failed to get information on remote file (%s): %s", src, found.Text("msg"))
	case stat == nil:
		return result.Set("msg", value.Unsafe(fmt.Sprintf("Failed to get information on remote file (%s): %s, ignored", src, found.Text("msg")))), nil
	case stat.True("isdir") && strict:
		return nil, errors.New("remote file is a directory, fetch cannot work on directories")
	case stat.True("isdir"):
		return value.DictOf("msg", "remote file is a directory, fetch cannot work on directories, not transferring, ignored"), nil
	case !stat.True("exists") && !strict:
		return result.Set("msg", "the remote file does not exist, not transferring, ignored"), nil
	case !stat.True("exists"):
		return value.DictOf("changed", false), errors.New("the remote file does not exist, not transferring, ignored")
	case strict:
		return result, fmt.Errorf("file is not readable: %s", src)
	}
	return result, nil
}

func becomes(call *action.Call) bool {
	connection, err := call.Connection()
	return err == nil && connection.Endpoint().BecomeMethod != ""
}

func localPath(call *action.Call, src, dest string) (string, error) {
	wantsFolder := strings.HasSuffix(dest, "/")
	root := pypath.ExpandUser(pypath.Local, dest)
	if !filepath.IsAbs(root) {
		playbookDir, _, err := call.Templates().Variable("playbook_dir")
		if err != nil {
			return "", err
		}
		root = value.Str(playbookDir) + "/" + root
	}
	root = pypath.Expand(pypath.Local, root) // so a variable at the start doesn't make a path absolute
	inside := call.Host + "/" + src
	if flag(call.Args, "flat", false) {
		if !wantsFolder {
			if info, err := os.Stat(root); err == nil && info.IsDir() && dest != "" {
				return "", errors.New("dest is an existing directory, use a trailing slash if you want to fetch src into that directory")
			}
			return filepath.Clean(root), nil
		}
		inside = pypath.Base(src)
	}
	path := filepath.Join(root, inside)
	if !filepath.IsLocal(inside) {
		return "", fmt.Errorf("Detected directory traversal, expected to be contained in '%s' but got '%s'", dest, path)
	}
	return path, nil
}

// prepareLocalPath makes dest's folders, and fails if it can't be a file.
func prepareLocalPath(controller host.Host, dest string) error {
	if folder := pypath.Real(controller, filepath.Dir(dest)); !hostfs.Exists(controller, folder) {
		if err := hostfs.MkdirAll(controller, folder); err != nil {
			return fmt.Errorf("Unable to create local directories(%s): %s", filepath.Dir(dest), oserror.DescribeBytes(err))
		}
	}
	info, err := controller.Stat(dest)
	if err == nil && info.IsDir() {
		err = &fs.PathError{Path: dest, Err: syscall.EISDIR}
	}
	if errors.Is(err, syscall.EISDIR) || errors.Is(err, syscall.ENOTDIR) {
		return fmt.Errorf("failed to transfer file to %s: %s", dest, oserror.DescribeBytes(err))
	}
	return nil
}

// download keeps the old file unless the new one arrives whole.
func download(ctx context.Context, call *action.Call, controller host.Host, src, dest, remoteSum string) (*value.Dict, error) {
	connection, err := call.Connection()
	if err != nil {
		return nil, err
	}
	if err := prepareLocalPath(controller, dest); err != nil {
		return nil, &action.AbortError{Cause: err}
	}
	sha1sum, md5sum := sha1.New(), md5.New()
	reader, writer := io.Pipe()
	defer reader.Close()
	go func() { writer.CloseWithError(connection.Download(ctx, src, io.MultiWriter(writer, sha1sum, md5sum))) }()
	result := value.DictOf("dest", value.Unsafe(dest), "remote_md5sum", nil, "remote_checksum", value.Unsafe(remoteSum))
	err = controller.WriteFile(pypath.Real(controller, dest), reader, host.WriteOptions{Unsafe: true, Prepare: func(string) error {
		result.Set("md5sum", hostfs.Hex(md5sum)).Set("checksum", hostfs.Hex(sha1sum))
		if hostfs.Hex(sha1sum) != remoteSum && flag(call.Args, "validate_checksum", true) {
			result.Set("file", value.Unsafe(src))
			return errors.New("checksum mismatch")
		}
		return nil
	}})
	return result.Set("changed", err == nil), err
}
