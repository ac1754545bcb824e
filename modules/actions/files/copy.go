package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/fileattr"
	"goplay/modules/internal/upload"
)

const copyModule = "ansible.legacy.copy"

func runCopy(ctx context.Context, call *action.Call) (*value.Dict, error) {
	args := call.Args
	if err := checkPlacement(args); err != nil {
		return nil, err
	}
	src, dest, content := text(args, "src"), text(args, "dest"), args.Value("content")
	switch {
	case !args.True("src") && content == nil:
		return nil, errors.New("src (or content) is required")
	case !args.True("dest"):
		return nil, errors.New("dest is required")
	case args.True("src") && content != nil:
		return nil, errors.New("src and content are mutually exclusive")
	case content != nil && strings.HasSuffix(dest, "/"):
		return nil, errors.New("can not use content with a dir as dest")
	case content == nil && flag(args, "remote_src", false):
		return call.RunModule(ctx, copyModule, args, nil)
	}
	if err := requireText(args, "dest"); err != nil {
		return nil, err
	}
	if content != nil {
		return copyContent(ctx, call, content)
	}
	if err := requireText(args, "src"); err != nil {
		return nil, err
	}
	path, err := call.FindFile("files", src)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		if path = strings.TrimRight(path, "/"); strings.HasSuffix(src, "/") || path == "" {
			path += "/"
		}
		return copyFolder(ctx, call, path)
	}
	from, err := openSource(call, path)
	if err != nil {
		return nil, err
	}
	return send(ctx, call, from, uploadArgs(args), false)
}

func copyContent(ctx context.Context, call *action.Call, content value.Value) (*value.Dict, error) {
	var body string
	var err error
	switch content := content.(type) {
	case *value.Dict, *value.List:
		body, err = value.JSON(content, value.JSONOptions{ASCII: true, RefuseVault: true})
	case value.Bytes:
		body = string(content)
	default:
		body = value.Str(content)
	}
	if err != nil {
		return nil, fmt.Errorf("could not write content temp file: %w", err)
	}
	from := heldSource("content", []byte(body))
	from.perm = 0o600
	return send(ctx, call, from, uploadArgs(call.Args), true)
}

// uploadArgs drops the arguments that only the controller reads.
func uploadArgs(args *value.Dict, others ...string) *value.Dict {
	args = args.Copy()
	for _, name := range append(others, "src", "content", "decrypt", "remote_src") {
		args.Delete(name)
	}
	return args
}

// runUpload makes one request of the host's copy module.
func runUpload(ctx context.Context, call *action.Call, args *value.Dict, payload *module.Payload) (*value.Dict, error) {
	if err := checkHomePath(call, text(args, "dest")); err != nil {
		return nil, err
	}
	result, err := call.RunModule(ctx, copyModule, args, payload)
	if err == nil && result.True(upload.Abort) {
		return nil, &action.AbortError{Cause: errors.New(result.Text("msg"))}
	}
	return result, err
}

// send has the host's copy module judge and place one file, in one request. A large file is hashed only if the host
// has one of the same size.
func send(ctx context.Context, call *action.Call, from *source, args *value.Dict, inline bool) (*value.Dict, error) {
	if text(args, "mode") == "preserve" {
		args.Set("mode", fileattr.Octal(from.perm))
	}
	args.Set("_original_basename", cmp.Or(from.name, filepath.Base(from.path)))
	request := func(withChecksum bool) (*value.Dict, error) {
		sent := value.DictOf(upload.Source, from.path, upload.Inline, inline, upload.MaxDiff, call.Settings.MaxDiffSize)
		if withChecksum {
			sum, err := from.checksum()
			if err != nil {
				return nil, err
			}
			sent.Set(upload.Checksum, sum)
		}
		return runUpload(ctx, call, args.Copy().Set(upload.Param, sent), from.payload())
	}
	result, err := request(from.held)
	if err == nil && result.True(upload.WantChecksum) {
		result, err = request(true)
	}
	if err != nil {
		return nil, err
	}
	header := from.path
	if inline && from.size > 0 {
		header = text(args, "dest")
	}
	return result, from.addToDiff(result, header, call.Settings.MaxDiffSize)
}
