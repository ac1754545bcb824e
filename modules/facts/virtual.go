package facts

import (
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/modules/internal/inspect"
)

// virtualization gathers evidence. The first piece found settles the type and the role.
type virtualization struct {
	kind, role  string
	guest, host []string
}

func (v *virtualization) note(found bool, role, technology string) {
	if !found {
		return
	}
	if v.kind == "" {
		v.kind, v.role = technology, role
	}
	list := &v.guest
	if role == "host" {
		list = &v.host
	}
	if !slices.Contains(*list, technology) {
		*list = append(*list, technology)
	}
}

func virtualFacts(s *survey) *value.Dict {
	v := &virtualization{}
	v.noteContainers(s)
	if len(v.guest) > 0 {
		v.guest = slices.Insert(v.guest, 0, "container")
	}
	if s.Exists("/proc/xen") {
		v.note(strings.Contains(s.Text("/proc/xen/capabilities"), "control_d"), "host", "xen")
		v.note(!slices.Contains(v.host, "xen"), "guest", "xen")
	}
	v.noteFirmware(s)
	v.noteKernel(s)
	if v.kind == "" {
		v.kind, v.role = "NA", "NA"
	}
	return value.DictOf("virtualization_type", v.kind, "virtualization_role", v.role,
		"virtualization_tech_guest", slices.Compact(v.guest), "virtualization_tech_host", v.host)
}

func (v *virtualization) noteContainers(s *survey) {
	groups := s.Text("/proc/1/cgroup")
	v.note(strings.Contains(groups, "/docker/") || strings.Contains(groups, "/docker-"), "guest", "docker")
	v.note(strings.Contains(groups, "/lxc/") || strings.Contains(groups, "/machine.slice/machine-lxc"), "guest", "lxc")
	v.note(strings.Contains(groups, "/system.slice/containerd.service"), "guest", "containerd")
	for entry := range strings.SplitSeq(s.Text("/proc/1/environ"), "\x00") {
		if manager, found := strings.CutPrefix(entry, "container="); found && manager != "" {
			if manager != "lxc" && manager != "podman" {
				manager = "container"
			}
			v.note(true, "guest", manager)
		}
	}
	if s.Exists("/proc/vz") && !s.Exists("/proc/lve") {
		v.note(s.Exists("/proc/bc"), "host", "openvz")
		v.note(!s.Exists("/proc/bc"), "guest", "openvz")
	}
	manager := s.Text("/run/systemd/container")
	v.note(manager != "", "guest", manager)
	v.note(s.Exists("/.dockerenv") || s.Exists("/.dockerinit"), "guest", "docker")
}

func (v *virtualization) noteFirmware(s *survey) {
	product, vendor, bios := s.Text(dmiFolder+"product_name"), s.Text(dmiFolder+"sys_vendor"), s.Text(dmiFolder+"bios_vendor")
	oneOf := func(text string, choices ...string) bool { return slices.Contains(choices, text) }
	v.note(oneOf(product, "KVM", "KVM Server", "Bochs", "AHV") && vendor != "oVirt" && vendor != "Red Hat", "guest", "kvm")
	v.note(vendor == "oVirt", "guest", "oVirt")
	v.note(vendor == "Red Hat" && s.Text(dmiFolder+"product_family") == "RHV", "guest", "RHV")
	v.note(product == "RHEV Hypervisor", "guest", "RHEV")
	v.note(strings.HasPrefix(product, "VMware"), "guest", "VMware")
	v.note(oneOf(product, "OpenStack Compute", "OpenStack Nova"), "guest", "openstack")
	v.note(bios == "Xen", "guest", "xen")
	v.note(bios == "innotek GmbH", "guest", "virtualbox")
	v.note(oneOf(bios, "Amazon EC2", "DigitalOcean", "Hetzner") || product == "KVM" && vendor == "Red Hat" ||
		oneOf(vendor, "QEMU", "Amazon EC2", "DigitalOcean", "Google", "Scaleway", "Nutanix"), "guest", "kvm")
	v.note(vendor == "KubeVirt", "guest", "KubeVirt")
	v.note(vendor == "Microsoft Corporation", "guest", "VirtualPC")
	v.note(vendor == "Parallels Software International Inc.", "guest", "parallels")
	v.note(vendor == "OpenStack Foundation", "guest", "openstack")
	v.note(bios == "BHYVE", "guest", "bhyve")
}

func (v *virtualization) noteKernel(s *survey) {
	processors := s.Text("/proc/cpuinfo")
	v.note(strings.Contains(processors, "QEMU Virtual CPU"), "guest", "kvm")
	v.note(strings.Contains(processors, "User Mode Linux"), "guest", "uml")
	v.note(strings.Contains(processors, "PowerVM Lx86"), "guest", "powervm_lx86")
	v.note(strings.Contains(processors, "IBM/S390"), "guest", "PR/SM")
	var loaded []string
	for _, line := range s.Lines("/proc/modules") {
		loaded = append(loaded, inspect.Field(line, 0))
	}
	v.note(slices.Contains(loaded, "kvm"), "host", "kvm")
	v.note(slices.Contains(loaded, "vboxdrv"), "host", "virtualbox")
	v.note(slices.Contains(loaded, "virtio"), "guest", "kvm")
	v.note(s.Exists("/dev/kvm"), "host", "kvm")
}
