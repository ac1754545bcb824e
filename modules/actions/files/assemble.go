package files

import (
	"bytes"
	"context"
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
	content, err := upload.Assemble(names, args, func(name string) ([]byte, bool, error) {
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
	result, err := send(ctx, call, heldSource(folder, content), uploadArgs(args, "regexp", "delimiter", "ignore_hidden"), false)
	if err != nil {
		return nil, err
	}
	// Unlike copy, assemble gives its one diff without a list around it.
	if diffs, isList := value.AsItems(result.Value("diff")); isList && len(diffs) == 0 {
		result.Delete("diff")
	} else if isList {
		result.Set("diff", diffs[0])
	}
	return result, nil
}
