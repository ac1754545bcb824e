//go:build !noextras

package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/oserror"
	"goplay/internal/py/pypath"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/fileattr"
	"goplay/modules/internal/hostfs"
)

func archiveModule() *module.Module {
	return &module.Module{Run: fileattr.Reporting(runArchive), Spec: module.Spec{
		Name: "community.general.archive", Summary: "Compress a file, or pack several into an archive, on the host.", CheckMode: true,
		Traits: module.Traits{Reach: module.ReachPaths},
		Params: fileattr.Params(
			module.Param{Name: "path", Type: module.List, Elements: module.Path, Required: true, Doc: "Files, folders or shell patterns."},
			module.Param{Name: "dest", Type: module.Path, Doc: "The archive. For one file, the default is its name and the format."},
			module.Param{Name: "format", Default: "gz", Choices: []any{"bz2", "gz", "tar", "xz", "zip"}, Doc: "The compression."},
			module.Param{Name: "exclude_path", Type: module.List, Elements: module.Path, Default: value.NewList(), Doc: "What to take out of `path`."},
			module.Param{Name: "exclusion_patterns", Type: module.List, Elements: module.Path, Doc: "Shell patterns of members to leave out."},
			boolParam("force_archive", false, "Make an archive even of one file, rather than only compress it."),
			boolParam("remove", false, "Remove the originals afterwards."),
		),
	}}
}

// packing is one archive task.
type packing struct {
	*module.Call
	dest, format string
	root         string // what the members' names leave out
	several      bool
	paths        []string // of everything that goes in
	listed       []string // those of them that the result names
}

func expandPaths(call *module.Call, param string) (paths []string, anyPattern bool) {
	for _, path := range call.Args.Strings(param) {
		if strings.ContainsAny(path, "*?") {
			paths, anyPattern = append(paths, pypath.Glob(call.Host, path)...), true
		} else {
			paths = append(paths, path)
		}
	}
	return paths, anyPattern
}

func runArchive(ctx context.Context, call *module.Call) (*value.Dict, error) {
	h := call.Host
	expanded, anyPattern := expandPaths(call, "path")
	excluded, _ := expandPaths(call, "exclude_path")
	sources := slices.Compact(slices.Sorted(slices.Values(expanded)))
	if sources = slices.DeleteFunc(sources, func(path string) bool { return slices.Contains(excluded, path) }); len(sources) == 0 {
		return nil, fileattr.Failf("Error, no source paths were found").With("path", strings.Join(call.Args.Strings("path"), ", ")).
			With("expanded_paths", strings.Join(expanded, ", ")).With("expanded_exclude_paths", strings.Join(excluded, ", "))
	}
	p := &packing{Call: call, dest: call.Args.String("dest"), format: call.Args.String("format"), root: commonFolder(sources)}
	p.several = call.Args.Bool("force_archive") || anyPattern || len(sources) > 1 || hostfs.IsDir(h, sources[0])
	if err := p.chooseDest(sources); err != nil {
		return nil, err
	}
	if p.format == "tar" && isOtherThanTar(h, p.dest) {
		return nil, errors.New("tar is not a valid format")
	}
	missing := slices.DeleteFunc(slices.Clone(sources), func(path string) bool { return hostfs.Lexists(h, path) })
	state, changed := "absent", false
	switch exists := hostfs.Exists(h, p.dest); {
	case len(missing) == len(sources) && exists:
		state = map[bool]string{true: "archive", false: "compress"}[looksLikeArchive(p.dest)]
	case len(missing) == len(sources):
	case call.Check:
		changed = p.several || !exists
	default:
		var err error
		if changed, err = p.pack(ctx, sources); err != nil {
			return nil, err
		}
		if state = "compress"; len(missing) > 0 {
			state = "incomplete"
		} else if !p.onlyCompresses() {
			state = "archive"
		}
	}
	if hostfs.Exists(h, p.dest) {
		adjusted, err := fileattr.From(call.Args).Apply(ctx, call, p.dest, nil)
		if changed = changed || adjusted; err != nil {
			return nil, err
		}
	}
	return value.DictOf("archived", p.listed, "dest", p.dest, "dest_state", state, "changed", changed, "arcroot", p.root,
		"missing", missing, "expanded_paths", expanded, "expanded_exclude_paths", excluded), nil
}

// isListed reports whether Ansible finds a path in the archive again. It misses a member whose name has lost a leading
// slash, and a zip's folders.
func (p *packing) isListed(path string) bool {
	isRenamed := strings.HasPrefix(strings.TrimPrefix(path, p.root), "/") || p.format == "zip" && hostfs.IsDir(p.Host, path)
	return p.onlyCompresses() || !isRenamed
}

func (p *packing) onlyCompresses() bool { return !p.several && p.format != "tar" && p.format != "zip" }

func looksLikeArchive(name string) bool {
	return slices.ContainsFunc([]string{".tar", ".tar.gz", ".tar.bz2", ".tar.xz", ".tgz", ".tbz2", ".zip"},
		func(suffix string) bool { return strings.HasSuffix(strings.ToLower(name), suffix) })
}

// commonFolder ends in a slash, unless it is empty.
func commonFolder(paths []string) string {
	common := pypath.Join(pypath.Dir(paths[0]), "")
	for _, path := range paths {
		for !strings.HasPrefix(path, common) {
			common = common[:strings.LastIndex(common[:len(common)-1], "/")+1]
		}
	}
	return common
}

func (p *packing) chooseDest(sources []string) error {
	if p.dest == "" && p.several {
		return fileattr.Failf(`Error, must specify "dest" when archiving multiple files or trees`).
			With("dest", "None").With("path", strings.Join(p.Args.Strings("path"), ", "))
	} else if p.dest == "" {
		p.dest = sources[0] + "." + p.format
	}
	for _, source := range sources {
		if p.Args.Bool("remove") && strings.HasPrefix(pypath.Abs(p.dest)+"/", strings.TrimSuffix(pypath.Abs(source), "/")+"/") {
			return fileattr.Failf("Error, created archive can not be contained in source paths when remove=true").With("path", strings.Join(sources, ", "))
		}
	}
	return nil
}

func (p *packing) collect(source string) {
	add := func(path string) {
		if pypath.Abs(path) == pypath.Abs(p.dest) || p.leavesOut(path) {
			return
		}
		p.paths = append(p.paths, path)
		if p.isListed(path) {
			p.listed = append(p.listed, path)
		}
	}
	if !hostfs.IsDir(p.Host, source) {
		add(source)
		return
	}
	_ = hostfs.Walk(p.Host, source, func(folder string, folders, files []string) error {
		for _, name := range append(folders, files...) {
			add(pypath.Join(folder, name))
		}
		return nil
	})
}

// pack keeps an old archive that has the same members, and removes nothing until the new one is whole.
func (p *packing) pack(ctx context.Context, sources []string) (changed bool, err error) {
	for _, source := range sources {
		if hostfs.Lexists(p.Host, source) {
			p.collect(source)
		}
	}
	old, _ := p.fingerprints(p.dest)
	reader, writer := io.Pipe()
	defer reader.Close()
	go func() { writer.CloseWithError(p.sourceFailure(p.write(writer))) }()
	same := fileattr.Failf("the archive is unchanged")
	err = fileattr.From(p.Args).WriteWith(ctx, p.Call, pypath.Real(p.Host, p.dest), reader, func(temporary string) error {
		if old != nil {
			if fresh, _ := p.fingerprints(temporary); maps.Equal(old, fresh) {
				return same
			}
		}
		return nil
	})
	if err != nil && !errors.Is(err, same) {
		return false, err
	}
	if p.Args.Bool("remove") {
		return err == nil, p.removeSources(sources)
	}
	return err == nil, nil
}

// sourceFailure keeps an error in reading a source from being taken for one in writing the archive.
func (p *packing) sourceFailure(err error) error {
	unread, isOfFile := errors.AsType[*fs.PathError](err)
	switch {
	case !isOfFile:
		return err
	case p.onlyCompresses():
		return fileattr.Failf("Unable to write to compressed file: %s", oserror.DescribeBytes(err)).With("path", unread.Path).With("dest", p.dest)
	}
	return fileattr.Failf("Errors when writing archive at %s: %s: %s", p.dest, unread.Path, oserror.Describe(err))
}

// removeSources leaves a file that a pattern kept out of the archive and, as Ansible does, a link that is broken by then.
func (p *packing) removeSources(sources []string) error {
	for _, source := range sources {
		isPacked := slices.Contains(p.listed, source) && hostfs.Exists(p.Host, source)
		if !p.several || isPacked || hostfs.IsDir(p.Host, source) {
			if err := p.Host.RemoveAll(source); err != nil {
				return fmt.Errorf("Error deleting some source files: %s", oserror.Describe(err))
			}
		}
	}
	return nil
}
