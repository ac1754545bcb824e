package files

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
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

// verdict is what a file from the controller needs on the host.
type verdict int

const (
	needsContent verdict = iota
	needsAttributes
	needsNothing // it exists, and `force` is off
)

func (c *copier) destInfo(path string) (*host.FileInfo, error) {
	if c.follow {
		return c.Host.Stat(path)
	}
	return c.Host.Lstat(path)
}

// isUnexaminable reports whether a look at a path leaves it open whether the path exists.
func isUnexaminable(err error) bool { return err != nil && !errors.Is(err, fs.ErrNotExist) }

func unexaminableMessage(path string, err error) string {
	return fmt.Sprintf("Failed to get information on remote file (%s): %s", path, oserror.Reason(err))
}

// shownPath gives `dest`, or a path inside it, as Ansible's actions know it: they expand ~, but no variable.
func shownPath(call *module.Call, path string) string {
	inside, found := strings.CutPrefix(path, call.Args.String("dest"))
	written := call.Written.Text("dest")
	if !found || !strings.Contains(written, "$") {
		return path
	}
	return pypath.ExpandUser(call.Host, written) + inside
}

// unexaminable is an upload's result for such a path.
func unexaminable(path string, err error) *value.Dict {
	return value.DictOf("failed", true, "msg", unexaminableMessage(path, err), upload.Abort, true)
}

func (c *copier) judge(path string, from *source) verdict {
	if _, err := c.destInfo(path); err != nil {
		return needsContent
	}
	if !c.Args.Bool("force") {
		return needsNothing
	}
	if c.holds(c.followed(path), from) {
		return needsAttributes
	}
	return needsContent
}

func (c *copier) followed(path string) string {
	if c.follow && hostfs.IsLink(c.Host, path) {
		return pypath.Real(c.Host, path)
	}
	return path
}

func (c *copier) receiveFile(ctx context.Context, sent *value.Dict) (*value.Dict, error) {
	dest := c.Args.String("dest")
	from := &source{
		path: sent.Text(upload.Source), name: c.Args.String("_original_basename"),
		checksum: sent.Text(upload.Checksum), size: c.Payload.Size, open: c.Payload.Open,
	}
	path := dest
	if info, err := c.destInfo(dest); strings.HasSuffix(dest, "/") || err == nil && info.IsDir() {
		if sent.True(upload.Inline) {
			return value.DictOf("diff", value.NewList()), errors.New("can not use content with a dir as dest")
		}
		path = pypath.Join(dest, from.name)
	}
	if _, err := c.destInfo(path); isUnexaminable(err) {
		return unexaminable(shownPath(c.Call, path), err), nil
	}
	if info, err := c.destInfo(path); from.checksum == "" && err == nil && info.Size == from.size && c.Args.Bool("force") {
		return value.DictOf(upload.WantChecksum, true), nil
	}
	need := c.judge(path, from)
	if need == needsNothing {
		return value.DictOf("changed", false, "dest", dest, "src", from.path, fileattr.Undescribed, true), nil
	}
	return c.receive(ctx, from, need, dest, path, c.attributes)
}

// receive brings path, which is dest or a file inside it, up to date.
func (c *copier) receive(ctx context.Context, from *source, need verdict, dest, path string, attributes *fileattr.Attributes) (*value.Dict, error) {
	if need == needsAttributes {
		path = c.followed(path)
		diff := pathDiff(path)
		changed, err := attributes.Apply(ctx, c.Call, path, diff)
		if err != nil {
			return value.DictOf("diff", value.NewList(), "checksum", from.checksum), err
		}
		return value.DictOf("diff", diff, "path", path, "changed", changed, "checksum", from.checksum, "dest", path), nil
	}
	diffs := value.NewList()
	if c.Diff {
		limit, _ := c.Args.Dict(upload.Param).Value(upload.MaxDiff).(int)
		diffs = value.NewList(beforeDiff(c.Host, path, shownPath(c.Call, path), limit))
	}
	if c.Check {
		return value.DictOf("diff", diffs, "changed", true), nil
	}
	result, err := c.place(ctx, from, dest, attributes)
	if err != nil {
		return value.DictOf("diff", diffs, "checksum", from.checksum), err
	}
	// Ansible names its own upload, which is gone by then. Nobody may take the user's source for that.
	result.Set("src", pypath.ExpandUser(c.Host, "~/.ansible/tmp/.source")+filepath.Ext(path))
	return value.DictOf("diff", diffs).Update(result), nil
}

// beforeDiff is the host's half of a file's diff. The controller adds the other.
func beforeDiff(h host.Host, path, header string, limit int) *value.Dict {
	const sniffed = 8192
	if hostfs.Exists(h, path) && (hostfs.IsDir(h, path) || !h.Access(path, hostfs.Readable)) {
		return value.NewDict(2)
	}
	file, err := h.Open(path)
	if err != nil {
		return value.DictOf("before", "")
	}
	defer file.Close()
	var reader io.Reader = file
	if limit > 0 {
		reader = io.LimitReader(file, int64(max(limit+1, sniffed)))
	}
	content, _ := io.ReadAll(reader)
	switch {
	case bytes.IndexByte(content[:min(len(content), sniffed)], 0) >= 0:
		return value.DictOf("dst_binary", 1)
	case limit > 0 && len(content) > limit:
		return value.DictOf("dst_larger", limit)
	}
	return value.DictOf("before_header", header, "before", string(content))
}

// receiveFolder first judges every file. If the request lacks content that is needed, it asks and changes nothing.
func (c *copier) receiveFolder(ctx context.Context, sent *value.Dict) (*value.Dict, error) {
	payload, err := c.Payload.Open()
	if err != nil {
		return nil, err
	}
	defer payload.Close()
	stream := bufio.NewReaderSize(payload, 1<<16)
	entries, err := upload.ReadManifest(stream)
	if err != nil {
		return nil, err
	}
	dest := strings.TrimSuffix(c.Args.String("dest"), "/") + "/"
	var files []*source
	for _, entry := range entries {
		if entry.Kind == upload.File {
			files = append(files, &source{path: sent.Text(upload.Source), name: entry.Name, checksum: entry.Checksum, size: entry.Size})
		}
		c.follow = c.follow && entry.Kind != upload.Directory
	}
	needs := make([]verdict, len(files))
	var wanted []int
	complete := true
	for i, file := range files {
		if _, err := c.destInfo(dest + file.name); isUnexaminable(err) {
			return unexaminable(dest+file.name, err), nil
		}
		if needs[i] = c.judge(dest+file.name, file); needs[i] == needsContent && !c.Check {
			wanted, complete = append(wanted, i), complete && entries[i].Sent
		}
	}
	if !complete {
		return value.DictOf(upload.WantEntries, wanted), nil
	}
	c.Diff = c.Diff && len(files) == 1 // Ansible shows no diff for several files
	var last *value.Dict
	changed := false
	for i, entry := range entries {
		var result *value.Dict
		if entry.Kind == upload.File {
			result, err = c.receiveEntry(ctx, stream, entry, files[i], needs[i], dest)
		} else {
			result, err = c.makeEntry(ctx, entry, dest)
		}
		if err != nil {
			return result, err
		}
		if result != nil {
			last, changed = result, changed || result.True("changed")
		}
	}
	if len(files) == 1 && last != nil {
		if !last.Has("dest") && last.Has("path") {
			last.Set("dest", last.Value("path"))
		}
		return last.Set("changed", changed), nil
	}
	return value.DictOf("dest", dest, "src", sent.Text(upload.Source), "changed", changed, fileattr.Undescribed, true), nil
}

func (c *copier) receiveEntry(ctx context.Context, stream io.Reader, entry upload.Entry, from *source, need verdict, dest string) (result *value.Dict, err error) {
	content := &io.LimitedReader{R: stream}
	if entry.Sent {
		content.N = entry.Size
	}
	from.open = func() (io.ReadCloser, error) { return io.NopCloser(content), nil }
	attributes := c.attributes
	if attributes.Mode == "preserve" {
		attributes = attributes.WithMode(int(entry.Perm))
	}
	if need != needsNothing {
		if result, err = c.receive(ctx, from, need, dest, dest+from.name, attributes); err != nil {
			return result, err
		}
	}
	_, err = io.Copy(io.Discard, content)
	return result, err
}

func (c *copier) makeEntry(ctx context.Context, entry upload.Entry, dest string) (*value.Dict, error) {
	task := &fileTask{Call: c.Call, path: dest + entry.Name, attributes: c.attributes}
	if entry.Kind == upload.Directory {
		task.attributes = c.attributes.WithMode(c.Args.Raw("directory_mode"))
		task.follow = true
		return task.directory(ctx)
	}
	if c.attributes.Mode == "preserve" {
		task.attributes = c.attributes.WithMode(nil)
	}
	task.force, task.follow = true, c.follow
	if folder := pypath.Dir(task.path); !c.Check && !hostfs.Exists(c.Host, folder) {
		if err := c.makeFolders(ctx, folder); err != nil {
			return nil, err
		}
	}
	return task.symlink(ctx, entry.Target)
}
