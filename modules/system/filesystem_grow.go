package system

import (
	"cmp"
	"io"
	"strconv"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/pypath"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/inspect"
	"goplay/modules/internal/tool"
)

// measurement says how to learn a file system's size: a command, and the labels in its output whose numbers multiply
// to that size. Where there are two, the last is the block size.
type measurement struct {
	command, labels []string
	grow            []string
}

func (v *volume) measurement() (measurement, error) {
	words, device, point := strings.Fields, v.device, v.mountPoint()
	switch strings.TrimSuffix(v.fstype, "dev") {
	case "ext2", "ext3", "ext4":
		return measurement{[]string{"tune2fs", "-l", device}, []string{"Block count:", "Block size:"}, []string{"resize2fs", device}}, nil
	case "xfs":
		return measurement{[]string{"xfs_info", cmp.Or(point, device)}, words("blocks= bsize="), []string{"xfs_growfs", cmp.Or(point, device)}}, nil
	case "btrfs":
		if point == "" {
			return measurement{}, module.Failf(nil, "%s needs to be mounted for %s operations", device, v.kind.title)
		}
		return measurement{append(words("btrfs filesystem usage -b"), point), []string{"Device size:"},
			append(words("btrfs filesystem resize max"), point)}, nil
	case "lvm":
		return measurement{append(words("pvs --noheadings --nosuffix --units b -o pv_size"), device), []string{""}, []string{"pvresize", device}}, nil
	case "f2fs":
		return measurement{[]string{"dump.f2fs", device}, []string{"total FS sectors =", "sector size ="}, []string{"resize.f2fs", device}}, nil
	case "vfat":
		return measurement{[]string{"fatresize", "--info", device}, []string{"ize:"}, append(words("fatresize -s max"), device)}, nil
	case "bcachefs":
		return measurement{nil, nil, append(words("bcachefs device resize"), device)}, nil
	}
	return measurement{}, module.Failf(nil, "module does not support resizing %s filesystem yet.", v.fstype)
}

func (v *volume) mountPoint() string {
	device := pypath.Real(v.Host, v.device)
	for _, mount := range inspect.Mounts(v.Host) {
		if isMountOf(v.Host, &mount, device) {
			return mount.Point
		}
	}
	return ""
}

// size returns the file system's bytes and the size of its last unit, by less than which it can't grow.
func (v *volume) size(m measurement) (bytes, unit int64, err error) {
	if m.command == nil {
		return v.bcachefsSize()
	}
	program, err := tool.Require(v.ctx, v.Call, m.command[0])
	if err != nil {
		return 0, 0, err
	}
	report, err := program.Untranslated().Answer(m.command[1:]...)
	bytes, unit = 1, 1
	for i, label := range m.labels {
		_, rest, _ := strings.Cut(report, label)
		n, parseErr := strconv.ParseInt(strings.TrimSuffix(inspect.Field(rest, 0), ","), 10, 64)
		if err == nil && parseErr != nil {
			err = module.Failf(nil, "Could not find the size of %s in the output of %s", v.device, m.command[0])
		}
		if bytes *= n; i > 0 {
			unit = n
		}
	}
	return bytes, unit, err
}

// bcachefsSize multiplies the first member's buckets by their size, which the tool gives in binary units.
func (v *volume) bcachefsSize() (bytes, unit int64, err error) {
	program, err := tool.Require(v.ctx, v.Call, "bcachefs")
	if err != nil {
		return 0, 0, err
	}
	report, err := program.Untranslated().Answer("show-super", v.device)
	buckets, _ := inspect.After(report, "Buckets:")
	size, _ := inspect.After(report, "Bucket size:")
	count, countErr := strconv.ParseInt(buckets, 10, 64)
	amount, amountErr := strconv.ParseFloat(inspect.Field(size, 0), 64)
	unit = int64(amount * map[string]float64{"B": 1, "KiB": 1 << 10, "MiB": 1 << 20}[inspect.Field(size, 1)])
	return count * unit, unit, cmp.Or(err, countErr, amountErr)
}

func (v *volume) deviceSize() (int64, error) {
	device, err := v.Host.Open(v.device)
	if err != nil {
		return 0, err
	}
	defer func() { _ = device.Close() }()
	return device.Seek(0, io.SeekEnd)
}

func (v *volume) grow() (*value.Dict, error) {
	m, err := v.measurement()
	if err != nil {
		return nil, err
	}
	room, err := v.deviceSize()
	if err != nil {
		return nil, err
	}
	before, unit, err := v.size(m)
	switch {
	case err != nil:
		return nil, err
	case room-before < unit:
		return value.DictOf("changed", false, "msg", v.kind.title+" filesystem is using the whole device "+v.device), nil
	case v.Check:
		return value.DictOf("changed", true, "msg", "resizing filesystem "+v.kind.title+" on device "+v.device), nil
	}
	out, err := v.change(m.grow...)
	if err != nil {
		return nil, err
	}
	// Some room is never used, as for LVM's metadata, so only measuring again tells whether anything grew.
	after, _, err := v.size(m)
	return value.DictOf("changed", after != before, "msg", out), err
}
