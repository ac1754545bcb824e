package files

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/oserror"
	"goplay/internal/py/pycodec"
	"goplay/internal/py/pypath"
	"goplay/internal/py/pyregex"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/fileattr"
	"goplay/modules/internal/hostfs"
)

// editParams are the parameters of a module that edits a text file.
func editParams(own ...module.Param) []module.Param {
	return fileattr.Params(append(own,
		module.Param{Name: "path", Type: module.Path, Required: true, Aliases: []string{"dest", "destfile", "name"}, Doc: "The file to edit."},
		module.Param{Name: "encoding", NeedsExtras: module.IsOtherEncoding, Default: "utf-8", Doc: "The file's encoding."},
		backupParam(), validateParam(),
	)...)
}

func createParam(byDefault bool) module.Param {
	return module.Param{Name: "create", Type: module.Bool, Default: byDefault, Doc: "Make the file, and its folders, if it is missing."}
}

func presenceParam(doc string) module.Param {
	return module.Param{Name: "state", Default: "present", Choices: []any{"absent", "present"}, Doc: doc}
}

// textFile is a file that a module edits.
type textFile struct {
	*module.Call
	path, text string
	exists     bool
}

func openText(call *module.Call) (*textFile, error) {
	f := &textFile{Call: call, path: call.Args.String("path")}
	info, err := call.Host.Stat(f.path)
	if f.exists = err == nil; !f.exists {
		return f, nil
	}
	if info.IsDir() {
		return nil, fileattr.Failf("Path %s is a directory !", f.path).With("rc", 256)
	}
	content, err := call.Host.ReadFile(f.path)
	if err != nil {
		return nil, fmt.Errorf("Unable to read the contents of %s: %s", f.path, oserror.DescribeBytes(err))
	}
	f.text, err = pycodec.Decode(string(content), f.encoding(), pycodec.SurrogateEscape)
	return f, err
}

// encoding takes ASCII for UTF-8, so that the bytes of a file that isn't quite ASCII are written back as they were.
func (f *textFile) encoding() string {
	name := f.Args.String("encoding")
	if name == "" || pycodec.Canonical(name) == "ascii" {
		return "utf-8"
	}
	return name
}

// ensureCreatable fails if the file is missing and may not be made. Each module has its own wording.
func (f *textFile) ensureCreatable(complaint string) error {
	if f.exists {
		return nil
	}
	if !f.Args.Bool("create") {
		return fileattr.Failf(complaint, f.path).With("rc", 257)
	}
	if folder := pypath.Dir(f.path); !f.Check && !hostfs.Exists(f.Host, folder) {
		if err := hostfs.MkdirAll(f.Host, folder); err != nil {
			return fmt.Errorf("Error creating %s (%s)", folder, oserror.DescribeBytes(err))
		}
	}
	return nil
}

// save writes text through any link, after a backup whose name it returns.
func (f *textFile) save(ctx context.Context, text string) (backup string, err error) {
	if f.Check {
		return "", nil
	}
	if text, err = pycodec.Encode(text, f.encoding(), pycodec.SurrogateEscape); err != nil {
		return "", err
	}
	target := pypath.Real(f.Host, f.path)
	if err := f.checkWasRead(target); err != nil {
		return "", err
	}
	if f.Args.Bool("backup") {
		if backup, err = fileattr.Backup(f.Host, f.path); err != nil {
			return "", err
		}
	}
	return backup, fileattr.Write(ctx, f.Call, target, strings.NewReader(text))
}

// checkWasRead protects the file that a path such as "file/" resolves to. It seemed to be missing, and was never read.
func (f *textFile) checkWasRead(target string) error {
	if !f.exists && hostfs.IsFile(f.Host, target) {
		return fmt.Errorf("Path %s is not a directory", target)
	}
	return nil
}

// applyAttributes adds to the result's `changed` and `msg`.
func (f *textFile) applyAttributes(ctx context.Context, result, diff *value.Dict) error {
	changed, err := fileattr.From(f.Args).Apply(ctx, f.Call, f.path, diff)
	if changed {
		message := result.Text("msg")
		if result.True("changed") {
			message += " and "
		}
		result.Set("changed", true).Set("msg", message+"ownership, perms or SE linux context changed")
	}
	return err
}

// finish applies the attributes, and completes the result with the diffs of content and attributes.
func (f *textFile) finish(ctx context.Context, text string, result *value.Dict) (*value.Dict, error) {
	content := fileattr.ContentDiff(f.Call, f.path, f.text, text)
	if f.Check && !f.exists {
		return result.Set("diff", content), nil
	}
	attributes := value.NewDict(4)
	if err := f.applyAttributes(ctx, result, attributes); err != nil {
		return nil, err
	}
	header := f.path + " (file attributes)"
	return result.Set("diff", value.NewList(content, attributes.Set("before_header", header).Set("after_header", header))), nil
}

func splitLines(text string) []string { return slices.Collect(strings.Lines(text)) }

func withoutEnding(line string) string { return strings.TrimRight(line, "\r\n") }

func compilePattern(param, pattern string, flags pyregex.Flags) (*pyregex.Regexp, error) {
	re, err := pyregex.Compile(pattern, flags)
	if err != nil {
		return nil, fmt.Errorf("%s is not a valid regular expression: %w", param, err)
	}
	return re, nil
}

// findLine gives the index and the match of the last line that matches, or of the first. The index is -1 if none does.
func findLine(lines []string, re *pyregex.Regexp, first bool) (int, *pyregex.Match, error) {
	order := slices.Backward(lines)
	if first {
		order = slices.All(lines)
	}
	for i, line := range order {
		if match, err := re.Search(line); match != nil || err != nil {
			return i, match, err
		}
	}
	return -1, nil, nil
}
