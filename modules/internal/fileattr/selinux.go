package fileattr

import (
	"context"
	"errors"
	"slices"
	"strings"
	"syscall"

	"goplay/internal/py/oserror"
	"goplay/internal/py/pypath"
	"goplay/internal/sdk/host"
	"goplay/modules/internal/hostfs"
)

const (
	labelAttribute = "security.selinux"
	policyDefault  = "_default"
)

func selinuxEnabled(h host.FileQueries) bool {
	return hostfs.Exists(h, "/sys/fs/selinux/enforce") && hostfs.Exists(h, "/etc/selinux/config")
}

// Label returns a file's SELinux label, or "" where SELinux is off.
func Label(h host.FileQueries, path string) string {
	if !selinuxEnabled(h) {
		return ""
	}
	attributes, _ := h.Xattrs(path)
	return strings.TrimRight(attributes[labelAttribute], "\x00")
}

// policyLabel asks the policy what a path should be labelled. It gives nothing if the policy doesn't say.
func policyLabel(ctx context.Context, h host.Host, path string) []string {
	program, found := h.LookPath("matchpathcon")
	if !found {
		return nil
	}
	output, err := h.Query(ctx, host.Command{Argv: []string{program, "-n", pypath.Abs(path)}})
	if err != nil || output.Code != 0 || !strings.Contains(output.Stdout, ":") {
		return nil
	}
	return strings.SplitN(strings.TrimSpace(output.Stdout), ":", 4)
}

func (t *target) setLabel(ctx context.Context, wanted [4]string) error {
	h := t.call.Host
	current := strings.SplitN(Label(h, t.path), ":", 4)
	if len(current) < 3 {
		return t.failf("failed to retrieve selinux context")
	}
	var defaults []string
	if slices.Contains(wanted[:], policyDefault) {
		defaults = policyLabel(ctx, h, t.path)
	}
	label := slices.Clone(current)
	for i := range label {
		if wanted[i] == policyDefault && i < len(defaults) {
			label[i] = defaults[i]
		} else if wanted[i] != policyDefault && wanted[i] != "" {
			label[i] = wanted[i]
		}
	}
	if slices.Equal(label, current) {
		return nil
	}
	if !t.call.Check {
		err := h.SetXattr(t.path, labelAttribute, strings.Join(label, ":")+"\x00")
		if errors.Is(err, syscall.ENOTSUP) { // NFS, FAT and the like have one label for the whole mount
			return nil
		} else if err != nil {
			return t.failf("invalid selinux context: %s", oserror.Describe(err)).
				With("new_context", label).With("cur_context", current)
		}
	}
	t.differs("secontext", current, label)
	t.changed = true
	return nil
}
