package files

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"syscall"

	"goplay/internal/base/value"
	"goplay/internal/py/oserror"
	"goplay/internal/sdk/module"
)

func slurpModule() *module.Module {
	return &module.Module{Run: runSlurp, Spec: module.Spec{
		Name: "ansible.builtin.slurp", Summary: "Read a file, as base64.", CheckMode: true,
		Traits: module.Traits{
			Preview: module.PreviewRead, Reach: module.ReachNothing, Batchable: true,
			PathParams: []string{"src"},
		},
		Params: []module.Param{{Name: "src", Type: module.Path, Required: true, Aliases: []string{"path"}, Doc: "The file."}},
	}}
}

func runSlurp(_ context.Context, call *module.Call) (*value.Dict, error) {
	src := call.Args.String("src")
	content, err := call.Host.ReadFile(src)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("file not found: %s", src)
	case errors.Is(err, syscall.EACCES):
		return nil, fmt.Errorf("file is not readable: %s", src)
	case errors.Is(err, syscall.EISDIR):
		return nil, fmt.Errorf("source is a directory and must be a file: %s", src)
	case err != nil:
		return nil, fmt.Errorf("unable to slurp file: %s", oserror.Describe(err))
	}
	return value.DictOf("content", base64.StdEncoding.EncodeToString(content), "source", src, "encoding", "base64"), nil
}
