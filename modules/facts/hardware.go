package facts

import (
	"cmp"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/modules/internal/inspect"
)

func hardwareFacts(s *survey) *value.Dict {
	facts := value.NewDict(48)
	if s.uname.System != "Linux" {
		return facts
	}
	for _, part := range []func(*survey) *value.Dict{
		processorFacts, memoryFacts, firmwareFacts, deviceFacts, uptimeFacts, lvmFacts, mountFacts,
	} {
		facts.Update(part(s))
	}
	return facts
}

// processorTable is the gist of /proc/cpuinfo.
type processorTable struct {
	// descriptions holds each processor's number, vendor and model, one after the other.
	descriptions []string
	count        int
	// coresOf is keyed by socket and threadsOf by core. The lists keep the order in which those appear.
	coresOf, threadsOf map[string]int
	sockets, cores     []string
}

func readProcessors(lines []string) processorTable {
	t := processorTable{coresOf: map[string]int{}, threadsOf: map[string]int{}}
	socket, core, stated := "0", "0", 0
	note := func(order *[]string, counts map[string]int, id string, n int) {
		if _, seen := counts[id]; !seen {
			*order = append(*order, id)
		}
		counts[id] = max(counts[id], n)
	}
	for _, line := range lines {
		key, text, _ := strings.Cut(line, ":")
		switch key, text = strings.TrimSpace(key), strings.TrimSpace(text); key {
		case "processor":
			t.count++
			fallthrough
		case "vendor_id", "model name", "Processor", "cpu", "Vendor":
			t.descriptions = append(t.descriptions, text)
		case "physical id":
			socket = text
			note(&t.sockets, t.coresOf, socket, 1)
		case "core id":
			core = text
			note(&t.cores, t.threadsOf, core, 1)
		case "cpu cores":
			note(&t.sockets, t.coresOf, socket, number(text))
		case "siblings":
			note(&t.cores, t.threadsOf, core, number(text))
		case "# processors", "ncpus active":
			stated = number(text)
		}
	}
	t.count = cmp.Or(stated, t.count)
	return t
}

func processorFacts(s *survey) *value.Dict {
	lines := s.Lines("/proc/cpuinfo")
	t := readProcessors(lines)
	sockets, cores, threads := t.count, 1, 1
	paravirtual := (s.Exists("/proc/xen") || s.Text("/sys/hypervisor/type") == "xen") &&
		slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(line, "flags") && !strings.Contains(line, "vme") })
	if len(t.sockets) > 0 {
		sockets, cores = len(t.sockets), t.coresOf[t.sockets[0]]
	}
	if len(t.cores) > 0 {
		threads = t.threadsOf[t.cores[0]] / cores
	}
	vcpus := sockets * cores * threads
	if paravirtual {
		sockets, cores, threads, vcpus = t.count, t.count, 1, t.count
	}
	return value.DictOf("processor", t.descriptions, "processor_count", sockets, "processor_cores", cores,
		"processor_threads_per_core", threads, "processor_vcpus", vcpus, "processor_nproc", s.Host.Process().CPUs)
}

func memoryFacts(s *survey) *value.Dict {
	text := s.Text("/proc/meminfo")
	if text == "" {
		return nil
	}
	megabytes := func(key string) int {
		amount, _ := inspect.After(text, key+":")
		return number(inspect.Field(amount, 0)) / 1024
	}
	total, free := megabytes("MemTotal"), megabytes("MemFree")
	swapTotal, swapFree := megabytes("SwapTotal"), megabytes("SwapFree")
	reclaimable := free + megabytes("Cached") + megabytes("Buffers")
	return value.DictOf("memtotal_mb", total, "memfree_mb", free, "swaptotal_mb", swapTotal, "swapfree_mb", swapFree,
		"memory_mb", value.DictOf(
			"real", value.DictOf("total", total, "used", total-free, "free", free),
			"nocache", value.DictOf("free", reclaimable, "used", total-reclaimable),
			"swap", value.DictOf("total", swapTotal, "free", swapFree, "used", swapTotal-swapFree, "cached", megabytes("SwapCached"))))
}

// chassisTypes is the list of the SMBIOS specification, from 0.
const chassisTypes = "Unknown,Other,Unknown,Desktop,Low Profile Desktop,Pizza Box,Mini Tower,Tower,Portable,Laptop,Notebook," +
	"Hand Held,Docking Station,All In One,Sub Notebook,Space-saving,Lunch Box,Main Server Chassis,Expansion Chassis," +
	"Sub Chassis,Bus Expansion Chassis,Peripheral Chassis,RAID Chassis,Rack Mount Chassis,Sealed-case PC,Multi-system," +
	"CompactPCI,AdvancedTCA,Blade,Blade Enclosure,Tablet,Convertible,Detachable,IoT Gateway,Embedded PC,Mini PC,Stick PC"

const dmiFolder = "/sys/devices/virtual/dmi/id/"

func firmwareFacts(s *survey) *value.Dict {
	inSysfs := s.Exists(dmiFolder + "product_name")
	decodable := !inSysfs && s.Has("dmidecode")
	facts := value.NewDict(18)
	for _, item := range []struct{ fact, file, keyword string }{
		{"bios_date", "", "bios-release-date"}, {"bios_vendor", "", "bios-vendor"}, {"bios_version", "", "bios-version"},
		{"board_asset_tag", "", "baseboard-asset-tag"}, {"board_name", "", "baseboard-product-name"},
		{"board_serial", "", "baseboard-serial-number"}, {"board_vendor", "", "baseboard-manufacturer"},
		{"board_version", "", "baseboard-version"}, {"chassis_asset_tag", "", "chassis-asset-tag"},
		{"chassis_serial", "", "chassis-serial-number"}, {"chassis_vendor", "", "chassis-manufacturer"},
		{"chassis_version", "", "chassis-version"}, {"form_factor", "chassis_type", "chassis-type"},
		{"product_name", "", "system-product-name"}, {"product_serial", "", "system-serial-number"},
		{"product_uuid", "", "system-uuid"}, {"product_version", "", "system-version"},
		{"system_vendor", "sys_vendor", "system-manufacturer"},
	} {
		text := ""
		if inSysfs {
			text = s.Text(dmiFolder + cmp.Or(item.file, item.fact))
			if names := strings.Split(chassisTypes, ","); item.fact == "form_factor" && text != "" && number(text) < len(names) {
				text = names[number(text)]
			}
		} else if decodable {
			if out, ok := s.output("dmidecode", "-s", item.keyword); ok {
				text = strings.Join(slices.DeleteFunc(inspect.Lines(out), func(line string) bool { return line[0] == '#' }), "")
			}
		}
		facts.Set(item.fact, cmp.Or(text, "NA"))
	}
	return facts
}
