package tests

import (
	"net"
	"net/netip"
	"strings"

	"goplay/internal/base/value"
	"goplay/templating/internal/ipaddr"
	"goplay/templating/internal/py"
)

func addressTests() map[string]test {
	ofVersion := func(version int, bare bool) test {
		return onNetwork(bare, func(n ipaddr.Network) bool { return version == 0 || n.Version() == version })
	}
	onAddress := func(holds func(netip.Addr) bool) test {
		return onNetwork(true, func(n ipaddr.Network) bool { return holds(n.Addr()) })
	}
	// Carrier-grade NAT addresses are neither private nor public.
	isPrivate := func(a netip.Addr) bool { return ipaddr.IsPrivate(a.Unmap()) && !ipaddr.Within(a, "100.64.0.0/10") }
	return map[string]test{
		"ip": ofVersion(0, false), "ipv4": ofVersion(4, false), "ipv6": ofVersion(6, false),
		"ip_address": ofVersion(0, true), "ipv4_address": ofVersion(4, true), "ipv6_address": ofVersion(6, true),
		"loopback": onAddress(netip.Addr.IsLoopback), "multicast": onAddress(netip.Addr.IsMulticast),
		"unspecified": onAddress(netip.Addr.IsUnspecified), "private": onAddress(isPrivate),
		"public":       onAddress(func(a netip.Addr) bool { return !ipaddr.IsPrivate(a.Unmap()) }),
		"ipv4_netmask": isMask(ipaddr.Network.Netmask), "ipv4_hostmask": isMask(ipaddr.Network.Hostmask), "mac": isHardwareAddress,

		"in_network subnet_of": binary("network", func(inner, outer Value) (bool, error) { return countHolding(outer, inner) > 0, nil }),
		"supernet_of":          binary("network", func(outer, inner Value) (bool, error) { return countHolding(outer, inner) > 0, nil }),
		"in_any_network":       binary("networks", func(inner, outers Value) (bool, error) { return countHolding(outers, inner) > 0, nil }),
		"in_one_network":       binary("networks", func(inner, outers Value) (bool, error) { return countHolding(outers, inner) == 1, nil }),
	}
}

// strictNetwork is stricter than the filters: text is never a number, and a network has no host bits set.
func strictNetwork(v Value) (ipaddr.Network, bool) {
	text, isText := value.AsString(v)
	network, ok := ipaddr.Parse(value.Str(v), 0)
	return network, ok && network.Addr() == network.First() && (!isText || strings.ContainsAny(text, ".:"))
}

func onNetwork(bare bool, holds func(ipaddr.Network) bool) test {
	return func(_ Context, input Value, args Args) (bool, error) {
		if input == nil {
			return false, py.TypeErrorf("the %s test expects a string, not None", args.Name)
		}
		network, ok := strictNetwork(input)
		return ok && (!bare || !strings.Contains(value.Str(input), "/")) && holds(network), args.Bind()
	}
}

func countHolding(outers, candidate Value) (count int) {
	inner, innerOK := strictNetwork(candidate)
	for _, v := range value.Listed(outers) {
		if outer, ok := strictNetwork(v); ok && innerOK && outer.Holds(inner) {
			count++
		}
	}
	return count
}

func isMask(spelling func(ipaddr.Network) netip.Addr) test {
	return func(_ Context, input Value, args Args) (bool, error) {
		network, ok := ipaddr.Parse("0.0.0.0/"+value.Str(input), 4)
		return ok && spelling(network).String() == value.Str(input), args.Bind()
	}
}

func isHardwareAddress(_ Context, input Value, args Args) (bool, error) {
	mac, err := net.ParseMAC(value.Str(input))
	return err == nil && len(mac) == 6, args.Bind()
}
