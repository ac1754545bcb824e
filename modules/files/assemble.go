package files

import (
	"bytes"
	"context"
	"crypto/md5"
	"crypto/sha1"
	"fmt"

	"goplay/internal/base/value"
	"goplay/internal/py/pypath"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/fileattr"
	"goplay/modules/internal/hostfs"
	"goplay/modules/internal/upload"
)

func assembleModule() *module.Module {
	return &module.Module{Run: fileattr.Reporting(runAssemble), Spec: module.Spec{
		Name: "ansible.builtin.assemble", Summary: "Join the files of a folder, in order of name, into one.", CheckMode: true,
		Traits: module.Traits{Preview: module.PreviewEdit, Reach: module.ReachPaths, PathParams: []string{"src"}},
		Params: fileattr.Params(
			module.Param{Name: "src", Type: module.Path, Required: true, Doc: "The folder of fragments."},
			module.Param{Name: "dest", Type: module.Path, Required: true, Doc: "The file to make."},
			module.Param{Name: "remote_src", Type: module.Bool, Default: true, Doc: "`src` is on the host."},
			module.Param{Name: "delimiter", Doc: "A line to put between fragments."},
			module.Param{Name: "regexp", Doc: "Take only the fragments whose name matches."},
			module.Param{Name: "ignore_hidden", Type: module.Bool, Default: false, Doc: "Leave out names that start with a dot."},
			module.Param{Name: "decrypt", Type: module.Bool, Default: true, Doc: "Decrypt fragments on the controller that are vaults."},
			backupParam(), validateParam(),
		),
	}}
}

func runAssemble(ctx context.Context, call *module.Call) (*value.Dict, error) {
	h, src, dest := call.Host, call.Args.String("src"), call.Args.String("dest")
	if !hostfs.Exists(h, src) {
		return nil, fmt.Errorf("Source (%s) does not exist", src)
	} else if !hostfs.IsDir(h, src) {
		return nil, fmt.Errorf("Source (%s) is not a directory", src)
	}
	names, err := h.ReadDir(src)
	if err != nil {
		return nil, err
	}
	content, err := upload.Assemble(names, call.Args.Values, false, func(name string) ([]byte, bool, error) {
		if !hostfs.IsFile(h, pypath.Join(src, name)) {
			return nil, false, nil
		}
		fragment, err := h.ReadFile(pypath.Join(src, name))
		return fragment, true, err
	})
	if err != nil {
		return nil, err
	}
	result := value.DictOf("src", src, "dest", dest, "checksum", fmt.Sprintf("%x", sha1.Sum(content)), "md5sum", fmt.Sprintf("%x", md5.Sum(content)))
	if hostfs.IsDir(h, dest) {
		return nil, fmt.Errorf("attempted to take checksum of directory: %s", dest)
	}
	attributes := fileattr.From(call.Args)
	old, err := h.ReadFile(dest)
	differs := err != nil || !bytes.Equal(old, content)
	if differs && !call.Check {
		backUp := func(string) error { return fileattr.BackupIfAsked(call, dest, result) }
		if err := attributes.WriteWith(ctx, call, dest, bytes.NewReader(content), backUp); err != nil {
			return nil, err
		}
		if said := attributes.Validation; said != nil {
			result.Set("validation", value.DictOf("rc", said.Code, "stdout", said.Stdout, "stderr", said.Stderr))
		}
	}
	changed, err := attributes.Apply(ctx, call, dest, nil)
	if err != nil {
		return nil, err
	}
	return result.Set("changed", changed || differs).Set("msg", "OK"), nil
}
