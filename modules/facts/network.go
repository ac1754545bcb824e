package facts

import (
	"cmp"
	"net"
	"net/netip"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"goplay/internal/base/value"
	"goplay/internal/sdk/host"
)

// The default route is the one that the routing table gives for these public addresses. Nothing is sent to them.
const publicIPv4, publicIPv6 = "8.8.8.8", "2404:6800:400a:800::1012"

// network collects the interfaces and what is derived from their addresses.
type network struct {
	*survey
	interfaces       *value.Dict
	allIPv4, allIPv6 []string
}

func networkFacts(s *survey) *value.Dict {
	if s.uname.System != "Linux" {
		return nil
	}
	addresses, err := s.Host.Addresses()
	if err != nil {
		s.warnf("Could not list the network addresses: %v", err)
	}
	n := &network{survey: s, interfaces: value.NewDict(0)}
	names, _ := s.Host.ReadDir("/sys/class/net")
	var asking sync.WaitGroup
	hasEthtool := s.Has("ethtool")
	for _, name := range names {
		if name == "bonding_masters" { // a file among the interfaces
			continue
		}
		link := s.link(name)
		n.interfaces.Set(strings.ReplaceAll(name, ":", "_"), link)
		for _, secondary := range []bool{false, true} {
			for _, address := range addresses {
				if address.Interface == name && address.Secondary == secondary {
					n.addAddress(name, link, address)
				}
			}
		}
		if hasEthtool {
			asking.Go(func() { link.Update(s.offloads(name)) })
		}
	}
	asking.Wait()
	facts := value.DictOf("interfaces", n.interfaces.Names()).Update(n.interfaces)
	facts.Set("default_ipv4", n.defaultRoute(publicIPv4, addresses)).Set("default_ipv6", n.defaultRoute(publicIPv6, addresses))
	return facts.Set("all_ipv4_addresses", n.allIPv4).Set("all_ipv6_addresses", n.allIPv6).Set("locally_reachable_ips", n.localRanges())
}

func (n *network) addAddress(name string, link *value.Dict, address host.Address) {
	ip, facts := address.Prefix.Addr(), addressFacts(address)
	push := func(to *value.Dict, key string) {
		to.Set(key, value.NewList(append(value.Listed(to.Value(key)), facts)...))
	}
	if ip.Is6() {
		push(link, "ipv6")
		if !ip.IsLoopback() {
			n.allIPv6 = append(n.allIPv6, ip.String())
		}
		return
	}
	if !ip.IsLoopback() {
		n.allIPv4 = append(n.allIPv4, ip.String())
	}
	// A label such as eth0:1 makes an interface of its own.
	labelled := link
	if key := strings.ReplaceAll(address.Label, ":", "_"); address.Label != name && key != "" {
		if labelled = n.interfaces.Dict(key); labelled == nil {
			labelled = value.NewDict(1)
			n.interfaces.Set(key, labelled)
		}
	}
	if address.Secondary || labelled.Has("ipv4") {
		push(labelled, "ipv4_secondaries")
	} else {
		labelled.Set("ipv4", facts)
	}
	if address.Secondary && labelled != link {
		push(link, "ipv4_secondaries")
	}
}

func addressFacts(address host.Address) *value.Dict {
	prefix := address.Prefix
	if address.Peer.IsValid() && prefix.Addr().Is4() {
		prefix = netip.PrefixFrom(prefix.Addr(), 32)
	}
	bits := strconv.Itoa(prefix.Bits())
	if prefix.Addr().Is6() {
		scope := map[uint8]string{0: "global", 200: "site", 253: "link", 254: "host"}[address.Scope]
		return value.DictOf("address", prefix.Addr().String(), "prefix", bits, "scope", cmp.Or(scope, strconv.Itoa(int(address.Scope))))
	}
	broadcast := ""
	if address.Broadcast.IsValid() {
		broadcast = address.Broadcast.String()
	}
	return value.DictOf("address", prefix.Addr().String(), "broadcast", broadcast,
		"netmask", net.IP(net.CIDRMask(prefix.Bits(), 32)).String(), "network", prefix.Masked().Addr().String(), "prefix", bits)
}

func (n *network) defaultRoute(public string, addresses []host.Address) *value.Dict {
	facts := value.NewDict(11)
	route, _ := n.Host.RouteTo(netip.MustParseAddr(public))
	if route == nil {
		return facts
	}
	if route.Gateway.IsValid() {
		facts.Set("gateway", route.Gateway.String())
	}
	facts.Set("interface", route.Interface)
	for _, address := range addresses {
		if address.Prefix.Addr() != route.Source {
			continue
		}
		link := n.interfaces.Dict(address.Interface)
		facts.Update(addressFacts(address)).Set("macaddress", link.Text("macaddress")).Set("mtu", link.Value("mtu"))
		facts.Set("type", cmp.Or(link.Text("type"), "unknown"))
		if route.Source.Is4() {
			facts.Set("alias", address.Label)
		}
	}
	return facts
}

func (n *network) localRanges() *value.Dict {
	ranges, _ := n.Host.LocalRanges()
	byFamily := map[bool][]string{}
	for _, prefix := range ranges {
		text := prefix.String()
		if prefix.IsSingleIP() {
			text = prefix.Addr().String()
		}
		if is4 := prefix.Addr().Is4(); !slices.Contains(byFamily[is4], text) {
			byFamily[is4] = append(byFamily[is4], text)
		}
	}
	return value.DictOf("ipv4", byFamily[true], "ipv6", byFamily[false])
}

// link describes an interface from sysfs.
func (s *survey) link(name string) *value.Dict {
	dir := "/sys/class/net/" + name
	link := value.DictOf("device", name)
	if mac := s.Text(dir + "/address"); mac != "" && mac != "00:00:00:00:00:00" {
		link.Set("macaddress", mac)
	}
	link.Set("mtu", number(s.Text(dir+"/mtu"))).Set("active", s.Text(dir+"/operstate") != "down")
	if driver := s.Link(dir + "/device/driver/module"); driver != "" {
		link.Set("module", path.Base(driver))
	}
	kinds := map[string]string{"1": "ether", "32": "infiniband", "512": "ppp", "772": "loopback", "65534": "tunnel"}
	link.Set("type", cmp.Or(kinds[s.Text(dir+"/type")], "unknown"))
	if s.Exists(dir + "/bridge") {
		ports, _ := s.Host.ReadDir(dir + "/brif")
		link.Set("type", "bridge").Set("interfaces", ports).Set("id", s.Text(dir+"/bridge/bridge_id"))
		link.Set("stp", s.Text(dir+"/bridge/stp_state") == "1")
	}
	if s.Exists(dir + "/bonding") {
		link.Set("type", "bonding").Set("slaves", strings.Fields(s.Text(dir+"/bonding/slaves")))
		for _, key := range []string{"mode", "miimon", "lacp_rate"} {
			word, _, _ := strings.Cut(s.Text(dir+"/bonding/"+key), " ")
			link.Set(key, word)
		}
		if primary := s.Text(dir + "/bonding/primary"); primary != "" {
			link.Set("primary", primary).Set("all_slaves_active", s.Text(dir+"/bonding/all_slaves_active") == "1")
		}
	}
	if permanent := s.Text(dir + "/bonding_slave/perm_hwaddr"); permanent != "" {
		link.Set("perm_macaddress", permanent)
	}
	if device := s.Link(dir + "/device"); device != "" {
		link.Set("pciid", path.Base(device))
	}
	if speed := s.Text(dir + "/speed"); speed != "" {
		link.Set("speed", number(speed))
	}
	const promiscuous = 0x100
	flags, _ := strconv.ParseUint(s.Text(dir+"/flags"), 0, 32)
	return link.Set("promisc", flags&promiscuous != 0)
}

// offloads asks ethtool, whose names for the features are not the kernel's.
func (s *survey) offloads(name string) *value.Dict {
	facts := value.NewDict(4)
	if out, ok := s.output("ethtool", "-k", name); ok {
		features := value.NewDict(64)
		for line := range strings.Lines(out) {
			if key, state, found := strings.Cut(strings.TrimSpace(line), ": "); found {
				features.Set(strings.ReplaceAll(key, "-", "_"), state)
			}
		}
		facts.Set("features", features)
	}
	if out, ok := s.output("ethtool", "-T", name); ok {
		constants := func(prefix string) (names []string) {
			for _, rest := range strings.Split(out, prefix)[1:] {
				constant, _, _ := strings.Cut(rest, ")")
				names = append(names, strings.ToLower(constant))
			}
			return names
		}
		facts.Set("timestamping", constants("SOF_TIMESTAMPING_")).Set("hw_timestamp_filters", constants("HWTSTAMP_FILTER_"))
		_, clock, _ := strings.Cut(out, "PTP Hardware Clock: ")
		clock, _, _ = strings.Cut(clock, "\n")
		if index, err := strconv.Atoi(clock); err == nil {
			facts.Set("phc_index", index)
		}
	}
	return facts
}
