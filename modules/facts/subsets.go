package facts

import (
	"fmt"
	"slices"
	"strings"

	"goplay/internal/base/value"
)

// collector gathers one group of facts, and returns them without their prefix.
type collector struct {
	name    string
	collect func(*survey) *value.Dict
	minimal bool
	// foreign facts come from another tool, and take the collector's name as their prefix.
	foreign bool
	// also holds the further names that select it, and needs the collectors that come along with it.
	also, needs string
}

func collectors() []collector {
	return []collector{
		{name: "platform", collect: platformFacts, minimal: true,
			also: "system kernel kernel_version machine python_version architecture machine_id"},
		{name: "distribution", collect: distributionFacts, minimal: true,
			also: "distribution_version distribution_release distribution_major_version os_family"},
		{name: "lsb", collect: lsbFacts, minimal: true},
		{name: "selinux", collect: selinuxFacts, minimal: true},
		{name: "apparmor", collect: apparmorFacts, minimal: true},
		{name: "chroot", collect: chrootFacts, also: "is_chroot"},
		{name: "fips", collect: fipsFacts, minimal: true},
		{name: "python", collect: pythonFacts, minimal: true},
		{name: "caps", collect: capabilityFacts, minimal: true, also: "system_capabilities system_capabilities_enforced"},
		{name: "pkg_mgr", collect: packageManagerFacts, minimal: true, needs: "distribution"},
		{name: "service_mgr", collect: serviceManagerFacts, minimal: true, needs: "platform distribution"},
		{name: "cmdline", collect: commandLineFacts, minimal: true},
		{name: "date_time", collect: dateTimeFacts, minimal: true},
		{name: "env", collect: environmentFacts, minimal: true},
		{name: "loadavg", collect: loadFacts},
		{name: "ssh_pub_keys", collect: hostKeyFacts, minimal: true, also: "ssh_host_pub_keys ssh_host_key_dsa_public " +
			"ssh_host_key_rsa_public ssh_host_key_ecdsa_public ssh_host_key_ed25519_public"},
		{name: "user", collect: userFacts, minimal: true,
			also: "user_id user_uid user_gid user_gecos user_dir user_shell real_user_id effective_user_id effective_group_ids"},
		{name: "virtual", collect: virtualFacts,
			also: "virtualization_type virtualization_role virtualization_tech_guest virtualization_tech_host"},
		{name: "hardware", collect: hardwareFacts, needs: "platform", also: "processor processor_cores processor_count mounts devices"},
		{name: "dns", collect: dnsFacts, minimal: true},
		{name: "fibre_channel_wwn", collect: fibreChannelFacts},
		{name: "network", collect: networkFacts, needs: "platform distribution",
			also: "interfaces default_ipv4 default_ipv6 all_ipv4_addresses all_ipv6_addresses"},
		{name: "iscsi", collect: iscsiFacts},
		{name: "nvme", collect: nvmeFacts},
		{name: "local", collect: localFacts, minimal: true},
		{name: "facter", collect: facterFacts, foreign: true},
		{name: "ohai", collect: ohaiFacts, foreign: true},
	}
}

func (c collector) names() []string { return append(strings.Fields(c.also), c.name) }

// wantedBy applies gather_subset: a name that is asked for beats any exclusion, and `min` is always implied.
func (c collector) wantedBy(subsets []string) bool {
	has := func(subset string) bool { return slices.Contains(subsets, subset) }
	switch {
	case slices.ContainsFunc(c.names(), has):
		return true
	case has("!" + c.name):
		return false
	case c.minimal && !has("!min"):
		return true
	}
	// `all` selects a collector by each of its names, and `!min` takes back only the main one.
	return has("all") && !has("!all") && (!c.minimal || c.also != "")
}

func chooseCollectors(subsets []string) ([]collector, error) {
	all := collectors()
	var known, chosen []string
	for _, c := range all {
		known = append(known, c.names()...)
		if c.wantedBy(subsets) {
			chosen = append(append(chosen, c.name), strings.Fields(c.needs)...)
		}
	}
	for _, subset := range subsets {
		if subset != "all" && subset != "min" && !strings.HasPrefix(subset, "!") && !slices.Contains(known, subset) {
			slices.Sort(known)
			return nil, fmt.Errorf("Bad subset '%s' given to Ansible. gather_subset options allowed: all, %s",
				subset, strings.Join(known, ", "))
		}
	}
	return slices.DeleteFunc(all, func(c collector) bool { return !slices.Contains(chosen, c.name) }), nil
}
