package ipaddr

import (
	"encoding/hex"
	"errors"
	"fmt"
	"math/big"
	"net/netip"
	"slices"
	"strings"
	"sync"

	"goplay/internal/base/value"
	"goplay/templating/internal/py"
)

// subject is what a query is about.
type subject struct {
	Network
	text string // as `ipaddr` with no query gives it
}

// A query gives nil or false where it has no answer, and playbooks can tell which.
type query func(subject) value.Value

// Query answers one of the ipaddr filter's queries: a name, an index or a network. It gives false for text that is no
// address, or not of the version.
func Query(text, name string, version int) (value.Value, error) {
	network, ok := Parse(text, version)
	if !ok || version != 0 && version != network.Version() {
		return false, nil
	}
	s := subject{network, network.String()}
	if !strings.Contains(text, "/") {
		s.text = Text(network.Addr())
	}
	if (strings.HasSuffix(name, "_usable") && name != "size_usable" || name == "peer") && !strings.Contains(text, "/") {
		return nil, errors.New("Not a network address")
	} else if name == "peer" {
		return peer(s)
	} else if answer, known := queries()[name]; known {
		return answer(s), nil
	}
	if index, isNumber := new(big.Int).SetString(name, 10); isNumber {
		if address, inside := s.Nth(index); s.HostBits() > 0 {
			return either(inside, s.At(address).String(), false), nil
		}
		return s.text, nil
	}
	if outer, ok := Parse(name, 0); ok {
		return either(outer.Holds(network), s.text, nil), nil
	}
	return nil, fmt.Errorf("unknown filter type: %s", name)
}

func either(condition bool, yes, no value.Value) value.Value {
	if condition {
		return yes
	}
	return no
}

var queries = sync.OnceValue(func() map[string]query {
	all := map[string]query{}
	for names, answer := range namedQueries() {
		for name := range strings.SplitSeq(names, " ") {
			all[name] = answer
		}
	}
	return all
})

func namedQueries() map[string]query {
	keepIf := func(holds func(netip.Addr) bool) query {
		return func(s subject) value.Value { return either(holds(s.Addr()), s.text, nil) }
	}
	inside := func(networks string) query { return keepIf(func(a netip.Addr) bool { return Within(a, networks) }) }
	isMulticast := func(a netip.Addr) bool { return a.IsMulticast() && !a.Is4In6() }
	assignable := func(s subject) bool { return s.IsHost() || s.HostBits() == 1 }
	inNetwork := func(s subject) bool { return s.HostBits() > 0 && assignable(s) }
	return map[string]query{
		"":           func(s subject) value.Value { return s.text },
		"bool":       func(subject) value.Value { return true },
		"address ip": func(s subject) value.Value { return either(assignable(s) || s.Version() == 6, Text(s.Addr()), nil) },
		"address/prefix host/prefix gateway gw hostnet router": func(s subject) value.Value {
			return either(s.IsUsable(s.Addr()), s.String(), false)
		},
		"host":       func(s subject) value.Value { return either(assignable(s), s.String(), nil) },
		"ip/prefix":  func(s subject) value.Value { return either(inNetwork(s), s.String(), nil) },
		"ip_netmask": func(s subject) value.Value { return either(inNetwork(s), Text(s.Addr())+" "+Text(s.Netmask()), nil) },
		"broadcast":  func(s subject) value.Value { return either(s.HostBits() > 1, Text(s.Last()), nil) },
		"cidr":       func(s subject) value.Value { return s.String() },
		"net":        func(s subject) value.Value { return either(!s.IsHost(), s.String(), nil) },
		"netmask":    func(s subject) value.Value { return Text(s.Netmask()) },
		"prefix":     func(s subject) value.Value { return s.Bits() },
		"size":       func(s subject) value.Value { return py.FromBig(s.Size()) },
		"type":       func(s subject) value.Value { return either(s.IsHost(), "address", "network") },
		"version":    func(s subject) value.Value { return s.Version() },

		"hostmask wildcard":     func(s subject) value.Value { return Text(s.Hostmask()) },
		"network network_id":    func(s subject) value.Value { return Text(s.First()) },
		"network/prefix subnet": func(s subject) value.Value { return s.At(s.First()).String() },
		"network_netmask":       func(s subject) value.Value { return Text(s.First()) + " " + Text(s.Netmask()) },
		"network_wildcard":      func(s subject) value.Value { return Text(s.First()) + " " + Text(s.Hostmask()) },

		"first_usable":    usable(func(first, _ netip.Addr) string { return Text(first) }),
		"last_usable":     usable(func(_, last netip.Addr) string { return Text(last) }),
		"range_usable":    usable(func(first, last netip.Addr) string { return Text(first) + "-" + Text(last) }),
		"next_usable":     func(s subject) value.Value { return s.UsableAt(big.NewInt(1)) },
		"previous_usable": func(s subject) value.Value { return s.UsableAt(big.NewInt(-1)) },
		"size_usable":     usableCount,

		"link-local": inside("169.254.0.0/16 fe80::/10"), "lo loopback": inside("127.0.0.0/8 ::1/128"),
		"multicast": keepIf(isMulticast), "unicast": keepIf(func(a netip.Addr) bool { return !isMulticast(a) }),
		"private": keepIf(IsPrivate), "public": keepIf(func(a netip.Addr) bool { return !IsPrivate(a) && !isMulticast(a) }),

		"int": asNumber, "ipv4": asIPv4, "ipv6": asIPv6, "revdns": reverseName, "wrap": wrapped, "6to4": sixToFour,
	}
}

func usable(spell func(first, last netip.Addr) string) query {
	return func(s subject) value.Value { return either(s.HostBits() > 0, spell(s.Usable()), nil) }
}

// UsableAt returns the address at an offset from the network's present one, or nil if no host can have it.
func (n Network) UsableAt(offset *big.Int) value.Value {
	address := Add(n.Addr(), offset)
	return either(n.HostBits() > 0 && n.IsUsable(address), Text(address), nil)
}

func usableCount(s subject) value.Value {
	return either(s.HostBits() == 1, 2, either(s.HostBits() == 0, 0, py.FromBig(new(big.Int).Sub(s.Size(), big.NewInt(2)))))
}

func peer(s subject) (value.Value, error) {
	first, last := s.Usable()
	if s.HostBits() == 0 || s.HostBits() > 2 || !s.IsUsable(s.Addr()) {
		return nil, errors.New("Not a host of a point-to-point network")
	}
	return either(s.Addr() == first, Text(last), Text(first)), nil
}

func asNumber(s subject) value.Value {
	return either(strings.Contains(s.text, "/"), fmt.Sprintf("%d/%d", Number(s.Addr()), s.Bits()), py.FromBig(Number(s.Addr())))
}

func asIPv4(s subject) value.Value {
	if s.Version() == 4 {
		return s.text
	}
	converted := netip.PrefixFrom(fromNumber(Number(s.Addr().Unmap()), 32), s.Bits()-96)
	return either(converted.IsValid(), converted.String(), false)
}

func asIPv6(s subject) value.Value {
	return either(s.Version() == 6, s.text, netip.PrefixFrom(netip.AddrFrom16(s.Addr().As16()), s.Bits()+96).String())
}

func reverseName(s subject) value.Value {
	labels, zone := strings.Split(s.Addr().String(), "."), ".in-addr.arpa."
	if s.Version() == 6 {
		labels, zone = strings.Split(hex.EncodeToString(s.Addr().AsSlice()), ""), ".ip6.arpa."
	}
	slices.Reverse(labels)
	return strings.Join(labels, ".") + zone
}

func wrapped(s subject) value.Value {
	address := Text(s.Addr())
	return either(s.Version() == 6, "["+address+"]"+s.text[len(address):], s.text)
}

func sixToFour(s subject) value.Value {
	if s.Version() == 6 {
		return either(Within(s.Addr(), "2002::/16"), s.text, false)
	}
	octets := s.Addr().As4()
	return either(s.IsHost() && !s.Addr().IsMulticast(), fmt.Sprintf("2002:%x:%x::1/48", octets[:2], octets[2:]), false)
}
