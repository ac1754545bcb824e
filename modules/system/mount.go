package system

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"syscall"

	"goplay/internal/base/value"
	"goplay/internal/py/oserror"
	"goplay/internal/py/pypath"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/hostfs"
	"goplay/modules/internal/inspect"
	"goplay/modules/internal/tool"
)

func mountModule() *module.Module {
	needsSource := func(state string) module.RequiredIf {
		return module.RequiredIf{Param: "state", Is: state, Need: []string{"src", "fstype"}}
	}
	return &module.Module{Run: runMount, Spec: module.Spec{
		Name: "ansible.posix.mount", Summary: "Manage a mount and its line in fstab", CheckMode: true,
		Traits: module.Traits{
			Preview:      module.PreviewSetting,
			ChangesFacts: []string{"ansible_mounts"},
			SettingFiles: func(args module.Args) []string { return []string{cmp.Or(args.String("fstab"), "/etc/fstab")} },
		},
		Params: []module.Param{
			{Name: "path", Type: module.Path, Aliases: []string{"name"}, Required: true, Doc: "The mount point."},
			{Name: "state", Required: true,
				Choices: []any{"absent", "absent_from_fstab", "mounted", "present", "unmounted", "remounted", "ephemeral"},
				Doc: "`mounted` and `absent` change both fstab and the mount. `present` and `absent_from_fstab` change fstab alone, " +
					"and `ephemeral`, `remounted` and `unmounted` the mount alone."},
			{Name: "src", Type: module.Path, Doc: "The device or share."},
			{Name: "fstype", Doc: "The type of file system."},
			{Name: "opts", Doc: "The mount options."},
			{Name: "opts_no_log", Type: module.Bool, Default: false, Doc: "Hide `opts` in results."},
			{Name: "dump", Default: "0", Doc: "fstab's fifth field."},
			{Name: "passno", Default: "0", Doc: "fstab's sixth field: the order of checks at boot."},
			{Name: "boot", Type: module.Bool, Default: true, Doc: "Mount at boot. False adds `noauto`."},
			{Name: "fstab", Doc: "A file to use in place of /etc/fstab."},
			{Name: "backup", Type: module.Bool, Default: false, Doc: "Keep a dated copy of fstab before changing it."},
		},
		Rules: module.Rules{RequiredIf: []module.RequiredIf{needsSource("mounted"), needsSource("present"), needsSource("ephemeral")}},
	}}
}

type mountTask struct {
	*module.Call
	ctx   context.Context
	point string
	// entry is what the result reports: the fields of the line, and fstab's name.
	entry   *value.Dict
	changed bool
}

func runMount(ctx context.Context, call *module.Call) (*value.Dict, error) {
	args := call.Args
	m := &mountTask{Call: call, ctx: ctx, point: args.String("path")}
	m.entry = value.DictOf("name", m.point, "opts", "defaults", "dump", "0", "passno", "0", "fstab", systemFstab, "boot", "yes", "backup_file", "")
	for _, name := range []string{"src", "fstype", "passno", "opts", "dump", "fstab"} {
		if args.Given(name) {
			m.entry.Set(name, args.String(name))
		}
	}
	// The binder takes null for given, and a line without these fields would stop the next boot.
	describes := slices.Contains([]string{"mounted", "present", "ephemeral"}, args.String("state"))
	if describes && (!args.Given("src") || !args.Given("fstype")) {
		return nil, module.Failf(nil, "src and fstype must not be null with state %s", args.String("state"))
	}
	if !args.Bool("boot") {
		m.entry.Set("boot", "no").Set("opts", m.entry.Text("opts")+",noauto")
	}
	if args.Bool("opts_no_log") {
		call.Hide(args.String("opts"))
	}
	if err := m.ensureFstab(); err != nil {
		return nil, err
	}
	if call.Check {
		m.previewMounted()
	}
	err := map[string]func() error{
		"present":           func() error { return m.editFstab(true) },
		"absent_from_fstab": func() error { return m.editFstab(false) },
		"absent":            m.ensureAbsent,
		"unmounted":         m.ensureUnmounted,
		"mounted":           m.ensureMounted,
		"ephemeral":         m.ensureEphemeral,
		"remounted":         func() error { return m.wrap("remounting", m.remount()) },
	}[args.String("state")]()
	if err != nil {
		return nil, err
	}
	if args.Bool("boot") && slices.Contains(m.options(), "noauto") {
		m.Warnf("Ignore the 'boot' due to 'opts' contains 'noauto'.")
	}
	return m.entry.Set("changed", m.changed), nil
}

func (m *mountTask) previewMounted() {
	mounted := m.current() != nil
	switch m.Args.String("state") {
	case "mounted", "ephemeral", "remounted":
		host.Preview(m.Host, host.Switch(m.point, "running", "mounted", mounted, true))
	case "unmounted":
		host.Preview(m.Host, host.Switch(m.point, "running", "mounted", mounted, false))
	}
}

func (m *mountTask) options() []string { return strings.Split(m.entry.Text("opts"), ",") }
func (m *mountTask) ephemeral() bool   { return m.Args.String("state") == "ephemeral" }

// current returns what is mounted on the point, or nil.
func (m *mountTask) current() *inspect.Mount {
	point := pypath.Real(m.Host, m.point)
	for _, mount := range slices.Backward(inspect.Mounts(m.Host)) {
		if mount.Point == point {
			return &mount
		}
	}
	return nil
}

// wrap says what a command failed at. A Failure is worded already.
func (m *mountTask) wrap(doing string, err error) error {
	if _, worded := errors.AsType[*module.Failure](err); err == nil || worded {
		return err
	}
	return module.Failf(nil, "Error %s %s: %s", doing, m.point, err)
}

func (m *mountTask) run(name string, args ...string) error {
	program, err := tool.Require(m.ctx, m.Call, name)
	if err != nil {
		return err
	}
	m.changed = true
	if out := program.With(args...).Do(nil, m.point); out.Code != 0 {
		return errors.New(out.Stdout + out.Stderr)
	}
	return nil
}

// description tells mount what to mount: in so many words, or by naming the fstab that says it.
func (m *mountTask) description(withOptions bool) []string {
	switch {
	case m.ephemeral() && withOptions && m.entry.Text("opts") != "defaults":
		return []string{"-t", m.entry.Text("fstype"), "-o", m.entry.Text("opts"), m.entry.Text("src")}
	case m.ephemeral():
		return []string{"-t", m.entry.Text("fstype"), m.entry.Text("src")}
	case m.entry.Text("fstab") != systemFstab:
		return []string{"-T", m.entry.Text("fstab")}
	}
	return nil
}

func (m *mountTask) mount() error { return m.run("mount", m.description(true)...) }

func (m *mountTask) remount() error {
	options, state := "remount", m.Args.String("state")
	explicit := state != "mounted" && m.entry.Text("opts") != "defaults"
	if explicit {
		options += "," + m.entry.Text("opts")
	}
	if m.run("mount", append([]string{"-o", options}, m.description(false)...)...) == nil {
		return nil
	} else if explicit && state == "remounted" {
		return module.Failf(nil, "Options were specified with remounted, but the remount command failed. Failing in order to prevent "+
			"an unexpected mount result. Try replacing this command with a \"state: unmounted\" followed by a \"state: mounted\" "+
			"using the full desired mount options instead.")
	}
	// Not every file system can be remounted.
	if err := m.run("umount"); err != nil {
		return err
	}
	return m.mount()
}

func (m *mountTask) ensureUnmounted() error {
	// As in Ansible, a link to a mount point is not that mount.
	if m.current() == nil || hostfs.IsLink(m.Host, m.point) {
		return nil
	}
	return m.wrap("unmounting", m.run("umount"))
}

func (m *mountTask) ensureAbsent() error {
	if err := m.editFstab(false); err != nil || !m.changed {
		return err
	}
	if m.Check {
		host.Preview(m.Host, host.Switch(m.point, "running", "mounted", m.current() != nil, false))
		return nil
	}
	if err := m.ensureUnmounted(); err != nil || !hostfs.Exists(m.Host, m.point) {
		return err
	}
	var err error = &fs.PathError{Path: m.point, Err: syscall.ENOTDIR}
	if hostfs.IsDir(m.Host, m.point) && !hostfs.IsLink(m.Host, m.point) {
		err = m.Host.Remove(m.point)
	}
	if err != nil {
		return module.Failf(nil, "Error rmdir %s: %s", m.point, oserror.Describe(err))
	}
	return nil
}

// makePoint returns a function that removes the folders that it made.
func (m *mountTask) makePoint() (undo func(), err error) {
	var made []string
	for dir := path.Clean(m.point); !m.Check && !hostfs.Lexists(m.Host, dir) && dir != path.Dir(dir); dir = path.Dir(dir) {
		made = append(made, dir)
	}
	if !m.Check && !hostfs.Exists(m.Host, m.point) {
		err := hostfs.MkdirAll(m.Host, m.point)
		if m.point == "" {
			err = &fs.PathError{Err: syscall.ENOENT}
		}
		if err != nil {
			return nil, module.Failf(nil, "Error making dir %s: %s", m.point, oserror.DescribeBytes(err))
		}
	}
	return func() {
		for _, dir := range made {
			_ = m.Host.Remove(dir) // the failure to mount is the one to report
		}
	}, nil
}

// ensureMounted puts fstab back if the mount fails, since a bad line there can stop the next boot.
func (m *mountTask) ensureMounted() error {
	removePoint, err := m.makePoint()
	if err != nil {
		return err
	}
	before, err := readIfExists(m.Host, m.entry.Text("fstab"))
	if err == nil {
		err = m.editFstab(true)
	}
	if err != nil {
		removePoint()
		return err
	}
	edited := m.changed
	if current := m.current(); current == nil || m.bindsOtherFolder(current) {
		err = m.mount()
	} else if edited {
		err = m.remount()
	}
	if err != nil {
		if removePoint(); edited && !m.Check {
			err = errors.Join(err, writeThrough(m.Host, m.entry.Text("fstab"), endLine(before)))
		}
	}
	return m.wrap("mounting", err)
}

// bindsOtherFolder reports whether the point shows a folder of its own file system, and not the task's source. A remount
// would leave that folder in place.
func (m *mountTask) bindsOtherFolder(current *inspect.Mount) bool {
	point, pointErr := m.Host.Stat(current.Point)
	parent, parentErr := m.Host.Stat(path.Dir(current.Point))
	bound := pointErr == nil && parentErr == nil && point.Device == parent.Device && point.Inode != parent.Inode
	return bound && !isMountOf(m.Host, current, m.entry.Text("src"))
}

func (m *mountTask) ensureEphemeral() error {
	removePoint, err := m.makePoint()
	if err != nil {
		return err
	}
	switch current := m.current(); {
	case current == nil:
		err = m.mount()
	case isMountOf(m.Host, current, m.entry.Text("src")):
		err = m.remount()
	default:
		return module.Failf(nil, "Ephemeral mount point is already mounted with a different source than the specified one. "+
			"Failing in order to prevent an unwanted unmount or override operation. Try replacing this command with "+
			"a \"state: unmounted\" followed by a \"state: ephemeral\", or use a different destination path.")
	}
	if err != nil {
		removePoint()
	}
	return m.wrap("mounting", err)
}

// isMountOf recognises a source by its name, as the folder of a bind mount, or as the image behind a loop device.
func isMountOf(h host.Host, mount *inspect.Mount, source string) bool {
	for tag, dir := range map[string]string{"UUID=": "by-uuid", "LABEL=": "by-label", "PARTUUID=": "by-partuuid"} {
		if name, found := strings.CutPrefix(source, tag); found {
			source = "/dev/disk/" + dir + "/" + name
		}
	}
	real := pypath.Real(h, source)
	if mount.Source == source || pypath.Real(h, mount.Source) == real ||
		(inspect.Files{Host: h}).Text("/sys/dev/block/"+mount.Device+"/loop/backing_file") == real {
		return true
	}
	from, fromErr := h.Stat(source)
	to, toErr := h.Stat(mount.Point)
	return fromErr == nil && toErr == nil && from.Device == to.Device && from.Inode == to.Inode
}
