package fileattr

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"goplay/internal/base/value"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/hostfs"
)

// Failf makes a failure to which With adds details.
func Failf(format string, args ...any) *module.Failure {
	return &module.Failure{Message: fmt.Sprintf(format, args...), Details: value.NewDict(2)}
}

// Undescribed is a key that keeps Reporting from describing a result's file, for results that Ansible makes on the
// controller.
const Undescribed = "_undescribed"

// RunFunc is a module's Run.
type RunFunc = func(context.Context, *module.Call) (*value.Dict, error)

// Reporting wraps a module's Run so that its result holds what AddPathInfo adds, after a failure too.
func Reporting(run RunFunc) RunFunc {
	return func(ctx context.Context, call *module.Call) (*value.Dict, error) {
		result, err := run(ctx, call)
		if failure, ok := errors.AsType[*module.Failure](err); ok && failure.Details != nil {
			if result == nil {
				result = value.NewDict(0)
			}
			result.Update(failure.Details)
			err = errors.New(err.Error()) // the details are in the result now, where AddPathInfo may correct them
		}
		if result != nil {
			if _, plain := result.Delete(Undescribed); !plain {
				AddPathInfo(call.Host, result)
			}
		}
		return result, err
	}
}

// AddPathInfo describes the file that a result names as `path` or `dest`, as Ansible does for every module.
func AddPathInfo(h host.Host, result *value.Dict) {
	path := result.Text("dest")
	if result.Has("path") {
		path = result.Text("path")
	}
	if path == "" {
		return
	}
	info, err := h.Lstat(path)
	if err != nil || info.IsLink() && !hostfs.Exists(h, path) {
		return
	}
	owner, group := OwnerNames(h, info)
	if owner == "" {
		owner = strconv.Itoa(info.UID)
	}
	if group == "" {
		group = strconv.Itoa(info.GID)
	}
	result.Set("uid", info.UID).Set("gid", info.GID).Set("owner", owner).Set("group", group).
		Set("mode", Octal(info.Perm)).Set("state", State(info))
	if label := Label(h, path); label != "" {
		result.Set("secontext", label)
	}
	result.Set("size", info.Size)
}

// OwnerNames names a file's user and group, with "" for one that has no name.
func OwnerNames(h host.Accounts, info *host.FileInfo) (owner, group string) {
	if entry, _ := h.User(strconv.Itoa(info.UID)); entry != nil {
		owner = entry.Name
	}
	if entry, _ := h.Group(strconv.Itoa(info.GID)); entry != nil {
		group = entry.Name
	}
	return owner, group
}

// State is the file module's name for a kind of file.
func State(info *host.FileInfo) string {
	switch {
	case info.IsLink():
		return "link"
	case info.IsDir():
		return "directory"
	case info.Links > 1:
		return "hard"
	}
	return "file"
}

// ContentDiff is the diff of a file that a module edits. Without --diff its sides are empty.
func ContentDiff(call *module.Call, path, before, after string) *value.Dict {
	if !call.Diff {
		before, after = "", ""
	}
	header := path + " (content)"
	return value.DictOf("before", before, "after", after, "before_header", header, "after_header", header)
}
