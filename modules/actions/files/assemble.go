package files

import (
	"bytes"
	"context"
	"crypto/md5"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
	"goplay/modules/internal/upload"
)

func runAssemble(ctx context.Context, call *action.Call) (*value.Dict, error) {
	if call.Check && !call.Settings.Dialect.AssembleChecks {
		return declined(call, "This action (assemble) does not support check mode."), nil
	}
	args := call.Args
	if err := checkPlacement(args); err != nil {
		return nil, err
	}
	if args.Value("src") == nil || args.Value("dest") == nil {
		return nil, errors.New("src and dest are required")
	}
	if flag(args, "remote_src", true) {
		return call.RunModule(ctx, "ansible.legacy.assemble", args, nil)
	}
	folder, err := call.FindFile("files", text(args, "src"))
	if err != nil {
		return nil, err
	}
	children, err := os.ReadDir(folder)
	if err != nil {
		return nil, fmt.Errorf("Source (%s) is not a directory", folder)
	}
	names := make([]string, len(children))
	for i, child := range children {
		names[i] = child.Name()
	}
	content, err := upload.Assemble(names, args, true, func(name string) ([]byte, bool, error) {
		path := filepath.Join(folder, name)
		if info, _ := os.Stat(path); info == nil || !info.Mode().IsRegular() {
			return nil, false, nil
		}
		fragment, err := openSource(call, path)
		if err != nil {
			return nil, false, err
		}
		var content bytes.Buffer
		err = fragment.copyTo(&content)
		return content.Bytes(), true, err
	})
	if err != nil {
		return nil, err
	}
	from := heldSource(folder, content)
	from.name = "src" // what Ansible calls it inside a `dest` that is a folder
	result, err := send(ctx, call, from, uploadArgs(args, "regexp", "delimiter", "ignore_hidden"), false)
	if err != nil {
		return nil, err
	}
	return asAssembled(result, content), nil
}

// asAssembled takes from copy's result what its action adds, since Ansible's assemble always goes straight to the module.
func asAssembled(result *value.Dict, content []byte) *value.Dict {
	diffs, _ := value.AsItems(result.Value("diff"))
	result.Delete("diff")
	if len(diffs) > 0 {
		result.Set("diff", diffs[0])
	}
	switch {
	case result.True("failed"):
		result.Delete("checksum")
	case result.Has("path"): // the file had the content
		result.Delete("path")
		result.Set("md5sum", fmt.Sprintf("%x", md5.Sum(content)))
	}
	return result
}
