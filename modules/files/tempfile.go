package files

import (
	"context"
	"errors"
	"io/fs"
	"math/rand/v2"
	"strings"
	"syscall"

	"goplay/internal/base/value"
	"goplay/internal/py/oserror"
	"goplay/internal/py/pypath"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/fileattr"
	"goplay/modules/internal/hostfs"
)

func tempfileModule() *module.Module {
	return &module.Module{Run: fileattr.Reporting(runTempfile), Spec: module.Spec{
		Name: "ansible.builtin.tempfile", Summary: "Make a private file or folder with a new name.",
		Traits: module.Traits{Reach: module.ReachPaths},
		Params: []module.Param{
			{Name: "state", Default: "file", Choices: []any{"file", "directory"}, Doc: "What to make."},
			{Name: "path", Type: module.Path, Doc: "The folder to make it in. The default is the system's temporary one."},
			{Name: "prefix", Default: "ansible.", Doc: "How the name starts."},
			{Name: "suffix", Default: "", Doc: "How the name ends."},
		},
	}}
}

func runTempfile(_ context.Context, call *module.Call) (*value.Dict, error) {
	h, folder := call.Host, call.Args.String("path")
	if !call.Args.Given("path") {
		folder = temporaryFolder(h)
	}
	var path string
	for path == "" || hostfs.Lexists(h, path) {
		path = pypath.Abs(pypath.Join(folder, call.Args.String("prefix")+randomName()+call.Args.String("suffix")))
	}
	var err error
	if call.Args.String("state") == "directory" {
		err = h.Mkdir(path, 0o700)
	} else {
		err = h.WriteFile(path, strings.NewReader(""), host.WriteOptions{Prepare: func(temporary string) error { return h.Chmod(temporary, 0o600) }})
	}
	if errno, isErrno := errors.AsType[syscall.Errno](err); isErrno {
		err = &fs.PathError{Path: path, Err: errno} // and not the name under which the file was staged
	}
	if err != nil {
		return nil, errors.New(oserror.Describe(err))
	}
	return value.DictOf("changed", true, "path", path), nil
}

func temporaryFolder(h host.Host) string {
	for _, candidate := range []string{h.Getenv("TMPDIR"), h.Getenv("TEMP"), h.Getenv("TMP"), "/tmp", "/var/tmp"} {
		if hostfs.IsDir(h, candidate) && h.Access(candidate, hostfs.Writable) {
			return candidate
		}
	}
	return "."
}

// randomName has the look of Python's, which playbooks may match on. The runtime seeds the generator securely.
func randomName() string {
	const alphabet = "abcdefghijklmnopqrstuvwxyz0123456789_"
	var name [8]byte
	for i := range name {
		name[i] = alphabet[rand.IntN(len(alphabet))]
	}
	return string(name[:])
}
