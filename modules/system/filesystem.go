package system

import (
	"context"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/shlex"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/hostfs"
	"goplay/modules/internal/tool"
)

func filesystemModule() *module.Module {
	return &module.Module{Run: runFilesystem, Spec: module.Spec{
		Name: "community.general.filesystem", Summary: "Make, grow or wipe a file system", CheckMode: true,
		Params: []module.Param{
			{Name: "dev", Type: module.Path, Aliases: []string{"device"}, Required: true, Doc: "The block device or image."},
			{Name: "state", Default: "present", Choices: []any{"present", "absent"}, Doc: "Whether it should hold a file system."},
			{Name: "fstype", Aliases: []string{"type"}, Doc: "The type.", Choices: []any{
				"bcachefs", "btrfs", "ext2", "ext3", "ext4", "ext4dev", "f2fs", "lvm", "ocfs2", "reiserfs", "xfs", "vfat", "swap", "ufs",
			}},
			{Name: "opts", Doc: "Further arguments for the program that makes it."},
			{Name: "force", Type: module.Bool, Default: false, Doc: "Make it anew over whatever the device holds."},
			{Name: "resizefs", Type: module.Bool, Default: false, Doc: "Grow it to fill the device."},
			{Name: "uuid", Doc: "Give it this UUID, on every run."},
		},
		Rules: module.Rules{
			RequiredIf:        []module.RequiredIf{{Param: "state", Is: "present", Need: []string{"fstype"}}},
			MutuallyExclusive: [][]string{{"resizefs", "uuid"}},
		},
		Uninterruptible: true,
	}}
}

// fileSystemKind is how one type of file system is made and changed.
type fileSystemKind struct {
	// title names it in messages, and signature is blkid's name for it.
	title, signature string
	// make and relabel are commands. The UUID follows relabel, and one of uuidFlags in make.
	make, relabel, uuidFlags []string
}

func kindOf(fstype string) fileSystemKind {
	words := strings.Fields
	kind := fileSystemKind{title: strings.ToUpper(fstype[:1]) + fstype[1:], signature: fstype, make: []string{"mkfs." + fstype, "-f"}}
	switch fstype {
	case "ext2", "ext3", "ext4", "ext4dev":
		kind.title, kind.make = kind.title[:4], []string{"mkfs." + fstype[:4], "-F"}
		kind.relabel, kind.uuidFlags = words("tune2fs -U"), words("-U")
	case "xfs":
		kind.title, kind.relabel = "XFS", words("xfs_admin -U")
	case "bcachefs":
		kind.make, kind.uuidFlags = words("mkfs.bcachefs --force"), words("-U --uuid")
	case "lvm":
		kind = fileSystemKind{"LVM", "LVM2_member", words("pvcreate -f"), words("pvchange -u"), words("-u --uuid")}
	case "ocfs2":
		kind.make = words("mkfs.ocfs2 -Fx")
	case "reiserfs":
		kind.make = words("mkfs.reiserfs -q")
	case "vfat":
		kind.title, kind.make = "VFAT", words("mkfs.vfat")
	case "swap":
		kind.make = words("mkswap -f")
	case "ufs":
		kind.title, kind.make = "UFS", words("newfs -E")
	}
	return kind
}

type volume struct {
	*module.Call
	ctx            context.Context
	device, fstype string
	kind           fileSystemKind
}

func runFilesystem(ctx context.Context, call *module.Call) (*value.Dict, error) {
	v := &volume{Call: call, ctx: ctx, device: call.Args.String("dev"), fstype: call.Args.String("fstype")}
	present := call.Args.String("state") == "present"
	if !hostfs.Exists(call.Host, v.device) {
		if present {
			return nil, module.Failf(nil, "Device %s not found.", v.device)
		}
		return value.DictOf("changed", false, "msg", "Device "+v.device+" not found."), nil
	}
	blkid, err := tool.Require(ctx, call, "blkid")
	if err != nil {
		return nil, err
	}
	// An unreadable device looks empty to blkid, and an empty one gets formatted.
	probe := blkid.Ask("-c", "/dev/null", "-o", "value", "-s", "TYPE", v.device)
	if probe.Code != 0 && probe.Code != 2 || !call.Host.Access(v.device, hostfs.Readable) {
		return nil, module.Failf(value.DictOf("rc", probe.Code, "err", probe.Stderr), "Could not tell what '%s' holds", v.device)
	}
	held := strings.TrimSpace(probe.Stdout)
	if !present {
		if held != "" {
			_, err = v.change("wipefs", "--all", v.device)
		}
		return value.DictOf("changed", held != "" && err == nil), err
	}
	v.kind = kindOf(v.fstype)
	uuid, force := call.Args.String("uuid"), call.Args.Bool("force")
	same := held != "" && (held == v.kind.signature || strings.HasPrefix(held, "ext4") && strings.HasPrefix(v.fstype, "ext4"))
	switch {
	case uuid != "" && v.kind.relabel == nil && v.kind.uuidFlags == nil:
		return nil, module.Failf(nil, "module does not support UUID option for this filesystem (%s) yet.", v.fstype)
	case same && call.Args.Bool("resizefs"):
		return v.grow()
	case same && uuid != "" && !force:
		return v.relabel(uuid)
	case same && !force:
		return value.DictOf("changed", false), nil
	case held != "" && !force:
		return nil, module.Failf(value.DictOf("rc", probe.Code, "err", probe.Stderr),
			"'%s' is already used as %s, use force=true to overwrite", v.device, held)
	}
	if err := v.create(uuid); err != nil {
		return nil, err
	}
	return value.DictOf("changed", true), nil
}

// change runs a command that alters the device, and returns what it printed.
func (v *volume) change(argv ...string) (string, error) {
	if v.Check {
		return "", nil
	}
	program, err := tool.Require(v.ctx, v.Call, argv[0])
	if err != nil {
		return "", err
	}
	program = program.With(argv[1:]...)
	out := program.Do(nil)
	if out.Code != 0 {
		return "", module.CommandFailed(program.Argv(), out)
	}
	return out.Stdout, nil
}

func (v *volume) create(uuid string) error {
	options, err := shlex.Split(v.Args.String("opts"))
	if err != nil {
		return err
	}
	if uuid != "" && v.kind.uuidFlags != nil && len(without(v.kind.uuidFlags, options)) == len(v.kind.uuidFlags) {
		if options = append(options, v.kind.uuidFlags[0], uuid); v.fstype == "lvm" {
			options = append(options, "--norestorefile")
		}
	}
	if _, err = v.change(slices.Concat(v.kind.make, options, []string{v.device})...); err == nil && uuid != "" && v.kind.uuidFlags == nil {
		_, err = v.relabel(uuid)
	}
	return err
}

func (v *volume) relabel(uuid string) (*value.Dict, error) {
	if v.kind.relabel == nil {
		return nil, module.Failf(nil, "The UUID of an existing %s file system cannot be changed.", v.fstype)
	}
	argv := append(slices.Clone(v.kind.relabel), uuid, v.device)
	if v.fstype == "lvm" { // pvchange only makes up a new one
		argv = slices.Delete(argv, 2, 3)
	}
	out, err := v.change(argv...)
	if err != nil {
		return nil, err
	} else if v.Check {
		out = "Changing " + v.kind.title + " filesystem UUID on device " + v.device
	}
	return value.DictOf("changed", true, "msg", out), nil
}
