package files

import (
	"context"
	"errors"
	"fmt"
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
)

func findModule() *module.Module {
	return &module.Module{Run: runFind, Spec: module.Spec{
		Name: "ansible.builtin.find", Summary: "List the files that meet some conditions.", CheckMode: true,
		Traits: module.Traits{Preview: module.PreviewList, Reach: module.ReachNothing, Batchable: true},
		Params: []module.Param{
			{Name: "paths", Type: module.List, Elements: module.Path, Required: true, Aliases: []string{"name", "path"}, Doc: "The folders to search."},
			{Name: "patterns", Type: module.List, Elements: module.Str, Default: value.NewList(), Aliases: []string{"pattern"}, Doc: "A name must match one of these."},
			{Name: "excludes", Type: module.List, Elements: module.Str, Aliases: []string{"exclude"}, Doc: "A name must match none of these."},
			{Name: "use_regex", Type: module.Bool, Default: false, Doc: "`patterns` and `excludes` are regular expressions, not shell patterns."},
			{Name: "contains", Doc: "A regular expression that must match at the start of one of the file's lines."},
			{Name: "read_whole_file", Type: module.Bool, Default: false, Doc: "Search for `contains` anywhere in the whole content."},
			{Name: "encoding", NeedsExtras: module.IsOtherEncoding, Doc: "The encoding of the files that `contains` reads."},
			{Name: "file_type", Default: "file", Choices: []any{"any", "directory", "file", "link"}, Doc: "The kind of file."},
			{Name: "age", Doc: "At least this old, or at most if negative. Seconds, or with `m`, `h`, `d` or `w`."},
			{Name: "age_stamp", Default: "mtime", Choices: []any{"atime", "ctime", "mtime"}, Doc: "The time that `age` looks at."},
			{Name: "size", Doc: "At least this large, or at most if negative. Bytes, or with `k`, `m`, `g` or `t`."},
			{Name: "mode", Type: module.Raw, Doc: "The permissions, in octal or symbolic form."},
			{Name: "exact_mode", Type: module.Bool, Default: true, Doc: "If false, any one of the bits of `mode` is enough."},
			{Name: "recurse", Type: module.Bool, Default: false, Doc: "Search the folders below too."},
			{Name: "depth", Type: module.Int, Doc: "How many levels `recurse` goes down."},
			{Name: "hidden", Type: module.Bool, Default: false, Doc: "Include names that start with a dot."},
			{Name: "follow", Type: module.Bool, Default: false, Doc: "Enter links to folders."},
			{Name: "limit", Type: module.Int, Doc: "Stop after this many matches."},
			{Name: "get_checksum", Type: module.Bool, Default: false, Doc: "Return each file's `checksum`."},
			checksumAlgorithmParam(),
		},
	}}
}

type finder struct {
	*module.Call
	criteria *criteria
	found    []*value.Dict
	skipped  *value.Dict
	warned   bool
	examined int
	names    map[[2]int][2]string // user and group, by their ids
}

func runFind(_ context.Context, call *module.Call) (*value.Dict, error) {
	if call.Args.Given("limit") && call.Args.Int("limit") <= 0 {
		return nil, fmt.Errorf("limit cannot be %d (use None for unlimited)", call.Args.Int("limit"))
	}
	criteria, err := parseCriteria(call.Args)
	if err != nil {
		return nil, err
	}
	f := &finder{Call: call, criteria: criteria, skipped: value.NewDict(0), names: map[[2]int][2]string{}}
	for _, root := range call.Args.Strings("paths") {
		err := errors.New("'" + root + "' is not a directory")
		if hostfs.IsDir(call.Host, root) {
			err = f.search(root, 1)
		}
		if err != nil { // as in Ansible, this ends the search of one path, and not the task
			call.Warnf("Skipped '%s' path due to this access issue: %s\n", root, err)
			f.skipped.Set(root, err.Error())
			f.warned = true
		}
	}
	message := "All paths examined"
	if f.full() {
		message = "Limit of matches reached"
	}
	if f.warned {
		message = "Not all paths examined, check warnings for details"
	}
	return value.DictOf("files", f.found, "changed", false, "msg", message, "matched", len(f.found),
		"examined", f.examined, "skipped_paths", f.skipped), nil
}

func (f *finder) full() bool { return f.Args.Given("limit") && len(f.found) >= f.Args.Int("limit") }

func (f *finder) skip(path string, err error) {
	reason := oserror.Describe(err)
	f.Warnf("Skipped entry '%s' due to this access issue: %s\n", path, reason)
	f.skipped.Set(path, reason)
	f.warned = true
}

// search looks at a folder's files, then its folders, and then enters those.
func (f *finder) search(folder string, depth int) error {
	h := f.Host
	names, err := h.ReadDir(folder)
	if errors.Is(err, fs.ErrPermission) { // Ansible lists such a folder, and gives no warning
		f.skipped.Set(folder, oserror.Describe(err))
		return nil
	} else if err != nil {
		f.skip(folder, err)
		return nil
	}
	var files, folders []string
	for _, name := range names {
		if path := pypath.Join(folder, name); hostfs.IsDir(h, path) {
			folders = append(folders, path)
		} else {
			files = append(files, path)
		}
	}
	if limit := f.Args.Int("depth"); limit != 0 && depth > limit {
		f.examined += len(names) // Ansible counts the first level that is too deep
		return nil
	}
	if !f.Args.Given("limit") {
		f.examined += len(names)
	}
	for _, path := range append(files, folders...) {
		if f.full() {
			return nil
		}
		if f.Args.Given("limit") {
			f.examined++
		}
		if err := f.consider(filepath.Clean(path)); err != nil {
			return err
		}
	}
	for _, path := range folders {
		if f.Args.Bool("recurse") && !f.full() && (f.Args.Bool("follow") || !hostfs.IsLink(h, path)) {
			if err := f.search(path, depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *finder) consider(path string) error {
	name := pypath.Base(path)
	if strings.HasPrefix(name, ".") && !f.Args.Bool("hidden") {
		return nil
	}
	matches, badPattern := f.criteria.matchesName(name)
	if !matches && badPattern == nil {
		return nil
	}
	info, err := f.Host.Lstat(path)
	if err != nil {
		f.skip(path, err)
		return nil
	}
	if !f.criteria.matchesKind(info) {
		return nil
	}
	if badPattern != nil { // Ansible tries the patterns only on a file of the right kind
		return badPattern
	}
	if matches, err := f.criteria.matchesFile(f.Host, path, info); !matches {
		return err
	}
	entry := value.DictOf("path", path).Update(describe(info))
	owner, group := f.owners(info)
	entry.Set("gr_name", group).Set("pw_name", owner)
	if f.Args.Bool("get_checksum") && info.IsRegular() {
		sum, err := hostfs.Digest(f.Host, path, f.Args.String("checksum_algorithm"))
		if err != nil {
			f.skip(path, err)
			return nil
		}
		entry.Set("checksum", sum)
	}
	f.found = append(f.found, entry)
	return nil
}

func (f *finder) owners(info *host.FileInfo) (owner, group string) {
	ids := [2]int{info.UID, info.GID}
	names, known := f.names[ids]
	if !known {
		names[0], names[1] = fileattr.OwnerNames(f.Host, info)
		f.names[ids] = names
	}
	return names[0], names[1]
}
