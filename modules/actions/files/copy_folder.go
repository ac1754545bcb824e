package files

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/upload"
)

// eagerLimit is the size up to which a folder's content travels with the first request, needed or not.
const eagerLimit = 256 << 10

// folder is a folder on the controller, listed for the host. Its files come first, and sources has one for each.
type folder struct {
	call    *action.Call
	entries []upload.Entry
	others  []upload.Entry
	sources []string
	size    int64
}

// copyFolder takes one request if the folder is small or the host has it already, and otherwise a second that carries
// what the host asked for.
func copyFolder(ctx context.Context, call *action.Call, root string) (*value.Dict, error) {
	f := &folder{call: call}
	prefix := ""
	if !strings.HasSuffix(root, "/") {
		prefix = filepath.Base(root) + "/"
	}
	if err := f.list(root, prefix); err != nil {
		return nil, err
	}
	for i := range f.entries {
		f.entries[i].Sent = f.size <= eagerLimit && !call.Check
	}
	slices.SortStableFunc(f.others, func(a, b upload.Entry) int { return int(a.Kind - b.Kind) })
	f.entries = append(f.entries, f.others...)
	args := uploadArgs(call.Args).Set(upload.Param,
		value.DictOf(upload.Source, root, upload.Folder, true, upload.MaxDiff, call.Settings.MaxDiffSize))
	for {
		result, err := runUpload(ctx, call, args, f.payload())
		if err != nil {
			return nil, err
		}
		if !result.Has(upload.WantEntries) {
			return result, f.addToDiff(result)
		}
		if !f.markWanted(value.Listed(result.Value(upload.WantEntries))) {
			return nil, errors.New("the host asked for files that it was already sent")
		}
	}
}

func (f *folder) markWanted(indexes []value.Value) (anyNew bool) {
	for _, index := range indexes {
		if i, ok := index.(int); ok && i >= 0 && i < len(f.sources) && !f.entries[i].Sent {
			f.entries[i].Sent, anyNew = true, true
		}
	}
	return anyNew
}

func (f *folder) addToDiff(result *value.Dict) error {
	if len(f.sources) != 1 || !f.call.Diff {
		return nil
	}
	only, err := openSource(f.call, f.sources[0])
	if err != nil {
		return err
	}
	return only.addToDiff(result, only.path, f.call.Settings.MaxDiffSize)
}

func (f *folder) list(path, prefix string) error {
	children, err := os.ReadDir(path)
	if err != nil {
		return err
	}
	// A folder's own files come before its folders, so that the first to fail is the one that Ansible names.
	slices.SortStableFunc(children, func(a, b os.DirEntry) int { return cmp.Compare(a.Type()&os.ModeDir, b.Type()&os.ModeDir) })
	for _, child := range children {
		childPath, name := strings.TrimSuffix(path, "/")+"/"+child.Name(), prefix+child.Name()
		isDir := child.IsDir()
		if child.Type()&os.ModeSymlink != 0 {
			info, broken := os.Stat(childPath)
			isDir = broken == nil && info.IsDir()
			if broken != nil || !flag(f.call.Args, "local_follow", true) || isDir && isAncestor(info, childPath) {
				target, err := os.Readlink(childPath)
				if err != nil {
					return err
				}
				f.others = append(f.others, upload.Entry{Kind: upload.Link, Name: name, Target: target})
				continue
			}
		}
		if isDir {
			f.others = append(f.others, upload.Entry{Kind: upload.Directory, Name: name})
			err = f.list(childPath, name+"/")
		} else {
			err = f.addFile(childPath, name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// isAncestor reports whether a folder is one of those on the way to path, so that a link to it would lead in a circle.
func isAncestor(folder os.FileInfo, path string) bool {
	for parent := filepath.Dir(path); parent != path; path, parent = parent, filepath.Dir(parent) {
		if info, err := os.Stat(parent); err == nil && os.SameFile(info, folder) {
			return true
		}
	}
	return false
}

func (f *folder) addFile(path, name string) error {
	file, err := openSource(f.call, path)
	if err != nil {
		return err
	}
	sum, err := file.checksum()
	f.entries = append(f.entries, upload.Entry{Name: name, Checksum: sum, Perm: file.perm, Size: file.size})
	f.sources, f.size = append(f.sources, path), f.size+file.size
	return err
}

func (f *folder) payload() *module.Payload {
	manifest := upload.Manifest(f.entries)
	size := int64(len(manifest))
	var sent []string
	for i, path := range f.sources {
		if f.entries[i].Sent {
			sent, size = append(sent, path), size+f.entries[i].Size
		}
	}
	return &module.Payload{Size: size, Open: func() (io.ReadCloser, error) {
		reader, writer := io.Pipe()
		go func() { writer.CloseWithError(f.stream(writer, manifest, sent)) }()
		return reader, nil
	}}
}

func (f *folder) stream(to io.Writer, manifest []byte, paths []string) error {
	buffered := bufio.NewWriterSize(to, 1<<16)
	if _, err := buffered.Write(manifest); err != nil {
		return err
	}
	for _, path := range paths {
		file, err := openSource(f.call, path)
		if err != nil {
			return err
		}
		if err := file.copyTo(buffered); err != nil {
			return err
		}
	}
	return buffered.Flush()
}
