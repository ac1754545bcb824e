package files

import (
	"context"
	"errors"
	"io/fs"
	"strconv"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/oserror"
	"goplay/internal/py/pypath"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/fileattr"
	"goplay/modules/internal/hostfs"
)

func fileModule() *module.Module {
	const timeFormat = "%Y%m%d%H%M.%S"
	return &module.Module{Run: fileattr.Reporting(runFile), Spec: module.Spec{
		Name: "ansible.builtin.file", Summary: "Make, remove or adjust a file, a folder or a link.", CheckMode: true,
		Traits: module.Traits{
			Preview: module.PreviewWrite, Reach: module.ReachPaths, Batchable: true,
			KeepsContent: func(args module.Args) bool { return args.String("state") == "touch" },
		},
		Params: fileattr.Params(
			module.Param{Name: "path", Type: module.Path, Required: true, Aliases: []string{"dest", "name"}, Doc: "What to manage."},
			module.Param{Name: "state", Choices: []any{"absent", "directory", "file", "hard", "link", "touch"},
				Doc: "What the path should be. `file` makes nothing; the default is what it is now."},
			module.Param{Name: "src", Type: module.Path, Doc: "A link's target."},
			module.Param{Name: "recurse", Type: module.Bool, Default: false, Doc: "Apply the attributes to everything in the folder."},
			module.Param{Name: "force", Type: module.Bool, Default: false, Doc: "Make a link over a file or an empty folder, or to a missing target."},
			module.Param{Name: "follow", Type: module.Bool, Default: true, Doc: "Apply the attributes to what a link points to."},
			module.Param{Name: "modification_time", Doc: "`now`, `preserve` or a time. The default is `now` for `touch`, else `preserve`."},
			module.Param{Name: "modification_time_format", Default: timeFormat, Doc: "How to read `modification_time`, as for strptime."},
			module.Param{Name: "access_time", Doc: "`now`, `preserve` or a time. The default is `now` for `touch`, else `preserve`."},
			module.Param{Name: "access_time_format", Default: timeFormat, Doc: "How to read `access_time`, as for strptime."},
			module.Param{Name: "_original_basename"},
			module.Param{Name: "_diff_peek", Type: module.Bool},
		),
	}}
}

// fileTask brings one path to a state.
type fileTask struct {
	*module.Call
	path                   string
	attributes             *fileattr.Attributes
	times                  fileTimes
	follow, force, recurse bool
}

func runFile(ctx context.Context, call *module.Call) (*value.Dict, error) {
	args := call.Args
	t := &fileTask{
		Call: call, path: args.String("path"), attributes: fileattr.From(args),
		follow: args.Bool("follow"), force: args.Bool("force"), recurse: args.Bool("recurse"),
	}
	state, src := args.String("state"), args.String("src")
	if state != "link" && state != "absent" && hostfs.IsDir(call.Host, t.path) {
		if name := args.String("_original_basename"); name != "" {
			t.path = pypath.Join(t.path, name)
		} else if name := pypath.Base(src); name != "" {
			t.path = pypath.Join(t.path, name)
		}
	}
	if state == "" {
		if state = t.state(); state == "absent" && t.recurse {
			state = "directory"
		} else if state == "absent" {
			state = "file"
		}
	}
	if t.recurse && state != "directory" {
		return nil, t.failf("recurse option requires state to be 'directory'")
	}
	if src != "" && state != "link" && state != "hard" && !call.Dialect.FileIgnoresSrc {
		return nil, t.failf("src option requires state to be 'link' or 'hard'")
	}
	if args.Given("_diff_peek") { // what action plugins ask before they show a diff
		return value.DictOf("path", t.path, "changed", false, "appears_binary", beforeDiff(call.Host, t.path, t.path, 1).Has("dst_binary")), nil
	}
	if state == "absent" {
		return t.remove()
	}
	if call.Check {
		t.warnOfMissingOwners()
	}
	var err error
	if t.times, err = parseFileTimes(call, state == "touch"); err != nil {
		return nil, err
	}
	switch state {
	case "directory":
		return t.directory(ctx)
	case "link":
		return t.symlink(ctx, src)
	case "hard":
		return t.hardLink(ctx, src)
	case "touch":
		return t.touch(ctx)
	}
	return t.existing(ctx)
}

func (t *fileTask) failf(format string, args ...any) *module.Failure {
	return fileattr.Failf(format, args...).With("path", t.path)
}

func (t *fileTask) state() string {
	info, err := t.Host.Lstat(t.path)
	if err != nil {
		return "absent"
	}
	return fileattr.State(info)
}

func (t *fileTask) warnOfMissingOwners() {
	if owner := t.attributes.Owner; owner != "" {
		if user, _ := t.Host.User(owner); user == nil {
			t.Warnf("failed to look up user %s. Create user up to this point in real play", numbered("uid", owner))
		}
	}
	if name := t.attributes.Group; name != "" {
		if group, _ := t.Host.Group(name); group == nil {
			t.Warnf("failed to look up group %s. Create group up to this point in real play", numbered("gid", name))
		}
	}
}

func numbered(kind, name string) string {
	if _, err := strconv.Atoi(name); err == nil {
		return "with " + kind + " " + name
	}
	return name
}

func pathDiff(path string) *value.Dict {
	return value.DictOf("before", value.DictOf("path", path), "after", value.DictOf("path", path))
}

func addToDiff(diff *value.Dict, name string, before, after any) {
	if diff != nil {
		diff.Dict("before").Set(name, before)
		diff.Dict("after").Set(name, after)
	}
}

func stateDiff(path, before, after string) *value.Dict {
	diff := pathDiff(path)
	if before != after {
		addToDiff(diff, "state", before, after)
	}
	return diff
}

// adjust sets the attributes and times of path.
func (t *fileTask) adjust(ctx context.Context, path string, diff *value.Dict) (bool, error) {
	changed, err := t.attributes.Apply(ctx, t.Call, path, diff)
	if err != nil {
		return false, err
	}
	touched, err := t.times.apply(t.Call, path, diff)
	return changed || touched, err
}

// subject is the file that gets the attributes: the path, or what it points to.
func (t *fileTask) subject() string {
	if t.follow && hostfs.IsLink(t.Host, t.path) {
		return pypath.Real(t.Host, t.path)
	}
	return t.path
}

func (t *fileTask) existing(ctx context.Context) (*value.Dict, error) {
	t.path = t.subject()
	state := t.state()
	if state != "file" && state != "hard" {
		return nil, t.failf("file (%s) is %s, cannot continue", t.path, state).With("state", state)
	}
	diff := stateDiff(t.path, state, "file")
	changed, err := t.adjust(ctx, t.path, diff)
	if err != nil {
		return nil, err
	}
	return value.DictOf("path", t.path, "changed", changed, "diff", diff), nil
}

func (t *fileTask) remove() (*value.Dict, error) {
	state := t.state()
	if state == "absent" {
		return value.DictOf("path", t.path, "changed", false, "state", "absent"), nil
	}
	diff := stateDiff(t.path, state, "absent")
	if state == "directory" {
		diff.Dict("before").Set("path_content", folderContent(t.Host, t.path))
	}
	if !t.Check && state == "directory" {
		if err := t.Host.RemoveAll(t.path); err != nil {
			return nil, fileattr.Failf("rmtree failed: %s", oserror.DescribeBytes(err))
		}
	} else if !t.Check {
		if err := t.Host.Remove(t.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, t.failf("unlinking failed: %s ", oserror.DescribeBytes(err))
		}
	}
	return value.DictOf("path", t.path, "changed", true, "diff", diff, "state", "absent"), nil
}

func folderContent(h host.Host, root string) *value.Dict {
	var allFolders, allFiles []string
	_ = hostfs.Walk(h, root, func(folder string, folders, files []string) error {
		for _, name := range folders {
			allFolders = append(allFolders, pypath.Join(folder, name))
		}
		for _, name := range files {
			allFiles = append(allFiles, pypath.Join(folder, name))
		}
		return nil
	})
	return value.DictOf("directories", allFolders, "files", allFiles)
}

func (t *fileTask) touch(ctx context.Context) (*value.Dict, error) {
	state := t.state()
	created := state == "absent"
	if created && t.Check {
		return value.DictOf("dest", t.path, "changed", true), nil
	}
	if created {
		if err := t.Host.WriteFile(t.path, strings.NewReader(""), host.WriteOptions{}); err != nil {
			if failed, ok := errors.AsType[*fs.PathError](err); ok {
				failed.Path = t.path
			}
			return nil, t.failf("Error, could not touch target: %s", oserror.DescribeBytes(err))
		}
	}
	diff := stateDiff(t.path, state, "touch")
	changed, err := t.adjust(ctx, t.subject(), diff)
	if err != nil {
		failed := value.DictOf("path", t.subject(), fileattr.Undescribed, true)
		if fileattr.AddPathInfo(t.Host, failed); created {
			_ = t.Host.Remove(t.path) // the first error is the one to report
		}
		return failed, err
	}
	return value.DictOf("dest", t.path, "changed", changed || created, "diff", diff), nil
}

func (t *fileTask) directory(ctx context.Context) (*value.Dict, error) {
	t.path = t.subject()
	state := t.state()
	diff := stateDiff(t.path, state, "directory")
	var changed bool
	var err error
	switch {
	case state == "absent" && t.Check:
		changed = true
	case state == "absent":
		changed, err = t.makeEachFolder(ctx, diff)
	case state != "directory":
		err = t.failf("%s already exists as a %s", t.path, state)
	default:
		if changed, err = t.adjust(ctx, t.path, diff); err == nil && t.recurse {
			var below bool
			below, err = t.adjustBelow(ctx, t.path, map[string]bool{})
			changed = changed || below
		}
	}
	if err != nil {
		return nil, err
	}
	return value.DictOf("path", t.path, "changed", changed, "diff", diff), nil
}

// makeEachFolder gives every missing part of the path the task's attributes.
func (t *fileTask) makeEachFolder(ctx context.Context, diff *value.Dict) (changed bool, err error) {
	current := ""
	if strings.HasPrefix(t.path, "/") {
		current = "/"
	}
	for part := range strings.SplitSeq(strings.Trim(t.path, "/"), "/") {
		if current = pypath.Join(current, part); hostfs.Exists(t.Host, current) {
			continue
		}
		err := t.Host.Mkdir(current, 0o777)
		if err != nil && (!errors.Is(err, fs.ErrExist) || !hostfs.IsDir(t.Host, current)) {
			return false, t.failf("There was an issue creating %s as requested: %s", current, oserror.DescribeBytes(err))
		}
		changed = changed || err == nil
		adjusted, err := t.adjust(ctx, current, diff)
		if err != nil {
			return false, err
		}
		changed = changed || adjusted
	}
	return changed, nil
}

// adjustBelow adjusts everything under root. Entered holds the folders that links have led to on the way here.
func (t *fileTask) adjustBelow(ctx context.Context, root string, entered map[string]bool) (changed bool, err error) {
	note := func(did bool, err error) error {
		changed = changed || did
		return err
	}
	err = hostfs.Walk(t.Host, root, func(folder string, folders, files []string) error {
		for _, name := range append(folders, files...) {
			path := pypath.Join(folder, name)
			isLink := hostfs.IsLink(t.Host, path)
			if err := note(t.adjust(ctx, path, nil)); err != nil {
				return err
			}
			if !isLink || !t.follow || !hostfs.Exists(t.Host, path) {
				continue
			}
			target := pypath.Real(t.Host, path)
			if entered[target] {
				return fileattr.Failf("Could not recursively set attributes on %s. Original error was: 'the link %s leads in a circle'", t.path, path)
			}
			if hostfs.IsDir(t.Host, target) {
				entered[target] = true
				if err := note(t.adjustBelow(ctx, target, entered)); err != nil {
					return err
				}
				delete(entered, target)
			}
			if err := note(t.adjust(ctx, target, nil)); err != nil {
				return err
			}
		}
		return nil
	})
	return changed, err
}
