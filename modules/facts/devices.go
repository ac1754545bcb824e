package facts

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"goplay/internal/base/value"
	"goplay/internal/py/fnmatch"
	"goplay/modules/internal/inspect"
)

// deviceLinks maps a kind of link (ids, uuids, labels, masters) and a device to the names that lead to that device.
type deviceLinks map[string]map[string][]string

func linkKinds() []string { return []string{"ids", "uuids", "labels", "masters"} }

func (s *survey) linksIn(dir string) map[string][]string {
	links := map[string][]string{}
	for _, name := range s.Names(dir) {
		device := path.Base(s.Link(dir + "/" + name))
		links[device] = append(links[device], name)
	}
	return links
}

func (l deviceLinks) of(device string) *value.Dict {
	links := value.NewDict(4)
	for _, kind := range linkKinds() {
		links.Set(kind, l[kind][device])
	}
	return links
}

func deviceFacts(s *survey) *value.Dict {
	names := s.Names("/sys/block")
	links := deviceLinks{"ids": s.linksIn("/dev/disk/by-id"), "uuids": s.linksIn("/dev/disk/by-uuid"),
		"labels": s.linksIn("/dev/disk/by-label"), "masters": {}}
	for _, name := range names {
		for _, slave := range s.Names("/sys/block/" + name + "/slaves") {
			links["masters"][slave] = append(links["masters"][slave], name)
		}
	}
	controllers := sync.OnceValue(func() string {
		out, _ := s.output("lspci", "-D")
		return out
	})
	canInquire := s.Has("sg_inq")
	devices := value.NewDict(len(names))
	for _, name := range names {
		device := s.blockDevice(name, links, controllers)
		if canInquire {
			out, _ := s.output("sg_inq", "/dev/"+name)
			if serial, found := inspect.After(out, "Unit serial number:"); found && serial != "" {
				device.Set("serial", inspect.Field(serial, 0))
			}
		}
		devices.Set(name, device)
	}
	byKind := value.NewDict(4)
	for _, kind := range linkKinds() {
		byDevice := value.NewDict(0)
		for _, device := range slices.Sorted(maps.Keys(links[kind])) {
			byDevice.Set(device, links[kind][device])
		}
		byKind.Set(kind, byDevice)
	}
	return value.DictOf("devices", devices, "device_links", byKind)
}

func (s *survey) blockDevice(name string, links deviceLinks, controllers func() string) *value.Dict {
	dir := "/sys/block/" + name
	entries := s.Names(dir)
	device := value.DictOf("virtual", 1, "links", links.of(name))
	physical := slices.Contains(entries, "device")
	for _, key := range []string{"vendor", "model", "sas_address", "sas_device_handle"} {
		device.Set(key, nil)
		if physical {
			device.Set(key, s.textOrNone(dir+"/device/"+key))
		}
	}
	if serial := s.Text(dir + "/device/serial"); serial != "" {
		device.Set("serial", serial)
	}
	device.Set("removable", s.textOrNone(dir+"/removable")).Set("support_discard", s.textOrNone(dir+"/queue/discard_granularity"))
	for _, id := range links["ids"][name] {
		if wwn, ok := strings.CutPrefix(id, "wwn-"); ok && !device.Has("wwn") {
			device.Set("wwn", wwn)
		}
	}
	partitions := value.NewDict(0)
	for _, entry := range entries {
		if strings.HasPrefix(entry, name) {
			partitions.Set(entry, s.partition(dir+"/"+entry, links))
		}
	}
	_, scheduler, _ := strings.Cut(s.Text(dir+"/queue/scheduler"), "[")
	scheduler, _, _ = strings.Cut(scheduler, "]")
	device.Set("partitions", partitions).Set("rotational", s.textOrNone(dir+"/queue/rotational")).Set("scheduler_mode", scheduler)
	sectors := s.Text(dir + "/size")
	device.Set("sectors", s.sectors(sectors)).Set("sectorsize", s.sectorSize(dir)).Set("size", humanSize(sectors))

	controller := ""
	for part := range strings.SplitSeq(s.Link(dir), "/") {
		if fnmatch.Match("????:??:??.?", part) {
			controller, _ = inspect.After(controllers(), part)
		}
	}
	return device.Set("host", controller).Set("holders", s.holders(dir))
}

func (s *survey) partition(dir string, links deviceLinks) *value.Dict {
	name, sectors := path.Base(dir), s.Text(dir+"/size")
	var uuid value.Value
	if uuids := links["uuids"][name]; len(uuids) > 0 {
		uuid = uuids[0]
	}
	return value.DictOf("links", links.of(name), "start", s.Text(dir+"/start"), "sectors", s.sectors(sectors),
		"sectorsize", s.sectorSize(dir), "size", humanSize(sectors), "uuid", uuid, "holders", s.holders(dir))
}

func (s *survey) sectors(count string) value.Value {
	if s.call.Dialect.NumericSectors {
		return number(count)
	}
	return count
}

// sectorSize is text where the kernel states it, and a number where it is assumed.
func (s *survey) sectorSize(dir string) value.Value {
	if size := s.Text(dir + "/queue/logical_block_size"); size != "" {
		return size
	}
	return 512
}

func (s *survey) holders(dir string) []string {
	var holders []string
	for _, name := range s.Names(dir + "/holders") {
		if strings.HasPrefix(name, "dm-") {
			holders = append(holders, cmp.Or(s.Text(dir+"/holders/"+name+"/dm/name"), name))
		}
	}
	return holders
}

// humanSize takes the kernel's count, which is in sectors of 512 bytes on any device.
func humanSize(sectors string) string {
	size, unit := float64(number(sectors))*512, "Bytes"
	for _, larger := range []string{"KB", "MB", "GB", "TB", "PB", "EB"} {
		if size >= 1024 {
			size, unit = size/1024, larger
		}
	}
	return fmt.Sprintf("%.2f %s", size, unit)
}

func lvmFacts(s *survey) *value.Dict {
	if s.Host.Process().UID != 0 || !s.Has("vgs") {
		return value.DictOf("lvm", "N/A")
	}
	report := func(program, columns string, keys ...string) *value.Dict {
		out, _ := s.output(program, "--noheadings", "--nosuffix", "--units", "g", "--separator", ",", "-o", columns)
		rows := value.NewDict(0)
		for _, line := range inspect.Lines(out) {
			if fields := strings.Split(line, ","); len(fields) == 1+len(keys) {
				row := value.NewDict(len(keys))
				for i, key := range keys {
					row.Set(key, fields[1+i])
				}
				rows.Set(s.mapperName(fields[0]), row)
			}
		}
		return rows
	}
	return value.DictOf("lvm", value.DictOf(
		"lvs", report("lvs", "lv_name,lv_size,vg_name", "size_g", "vg"),
		"vgs", report("vgs", "vg_name,vg_size,vg_free,lv_count,pv_count", "size_g", "free_g", "num_lvs", "num_pvs"),
		"pvs", report("pvs", "pv_name,pv_size,pv_free,vg_name", "size_g", "free_g", "vg")))
}

// mapperName turns /dev/dm-3 into its name under /dev/mapper.
func (s *survey) mapperName(device string) string {
	if strings.HasPrefix(device, "/dev/dm-") {
		if name := s.Text("/sys/block/" + path.Base(device) + "/dm/name"); name != "" {
			return "/dev/mapper/" + name
		}
	}
	return device
}

func fibreChannelFacts(s *survey) *value.Dict {
	var names []string
	for _, adapter := range s.Names("/sys/class/fc_host") {
		names = append(names, strings.TrimPrefix(s.Text("/sys/class/fc_host/"+adapter+"/port_name"), "0x"))
	}
	return value.DictOf("fibre_channel_wwn", names)
}

func iscsiFacts(s *survey) *value.Dict {
	name, _ := inspect.After(s.Text("/etc/iscsi/initiatorname.iscsi"), "InitiatorName=")
	return value.DictOf("iscsi_iqn", name)
}

func nvmeFacts(s *survey) *value.Dict {
	name, found := inspect.After(s.Text("/etc/nvme/hostnqn"), "nqn.")
	if found {
		name = "nqn." + name
	}
	return value.DictOf("hostnqn", name)
}
