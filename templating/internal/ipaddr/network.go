// Package ipaddr answers the questions that the ipaddr family of filters and tests asks about addresses.
package ipaddr

import (
	"bytes"
	"cmp"
	"math/big"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// Network is an address with a prefix length. The address need not be the network's first.
type Network struct{ netip.Prefix }

// Parse reads an address or a number, with or without a prefix length or a mask. A number is of the given IP
// version, or for version 0 of the first that it fits.
func Parse(text string, version int) (Network, bool) {
	host, suffix, hasSuffix := strings.Cut(text, "/")
	address, err := netip.ParseAddr(host)
	if n, isNumber := new(big.Int).SetString(host, 10); isNumber {
		if address = fromNumber(n, 32); !address.IsValid() || version == 6 {
			address = fromNumber(n, 128)
		}
	} else if err != nil || address.Zone() != "" {
		return Network{}, false
	}
	length := address.BitLen()
	if hasSuffix {
		if length, err = strconv.Atoi(suffix); err != nil {
			length = maskLength(suffix, address)
		}
	}
	network := Network{netip.PrefixFrom(address, length)}
	return network, network.IsValid()
}

// maskLength reads a netmask or a hostmask, and gives -1 for anything else.
func maskLength(text string, address netip.Addr) int {
	mask, _ := netip.ParseAddr(text)
	for _, spelling := range []func(Network) netip.Addr{Network.Netmask, Network.Hostmask} {
		for length := range address.BitLen() + 1 {
			if mask.IsValid() && spelling(Network{netip.PrefixFrom(address, length)}) == mask {
				return length
			}
		}
	}
	return -1
}

// Number returns an address as an integer.
func Number(address netip.Addr) *big.Int { return new(big.Int).SetBytes(address.AsSlice()) }

// fromNumber gives the invalid address when n is out of range.
func fromNumber(n *big.Int, bits int) netip.Addr {
	if n.Sign() < 0 || n.BitLen() > bits {
		return netip.Addr{}
	}
	address, _ := netip.AddrFromSlice(n.FillBytes(make([]byte, bits/8)))
	return address
}

// Add moves an address. The result is invalid past either end of the address space.
func Add(address netip.Addr, offset *big.Int) netip.Addr {
	return fromNumber(new(big.Int).Add(Number(address), offset), address.BitLen())
}

// Text spells an address as the C library does, which ends an IPv4-compatible one in dots.
func Text(address netip.Addr) string {
	if n := Number(address); address.Is6() && n.BitLen() > 16 && n.BitLen() <= 32 {
		return "::" + fromNumber(n, 32).String()
	}
	return address.String()
}

func (n Network) String() string { return Text(n.Addr()) + "/" + strconv.Itoa(n.Bits()) }

// At returns another address with the same prefix length.
func (n Network) At(address netip.Addr) Network { return Network{netip.PrefixFrom(address, n.Bits())} }

// Resized returns the network of another length that holds the address.
func (n Network) Resized(length int) Network {
	return Network{netip.PrefixFrom(n.Addr(), length).Masked()}
}

// Version is 4 or 6.
func (n Network) Version() int {
	if n.Addr().Is4() {
		return 4
	}
	return 6
}

// HostBits counts the bits after the prefix.
func (n Network) HostBits() int { return n.Addr().BitLen() - n.Bits() }

// Size counts the addresses.
func (n Network) Size() *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(n.HostBits())) }

// First returns the network's own address.
func (n Network) First() netip.Addr { return n.Masked().Addr() }

// Last returns the broadcast address.
func (n Network) Last() netip.Addr { return Add(n.First(), Number(n.Hostmask())) }

// Hostmask has the bits after the prefix set.
func (n Network) Hostmask() netip.Addr {
	return fromNumber(new(big.Int).Sub(n.Size(), big.NewInt(1)), n.Addr().BitLen())
}

// Netmask has the prefix's bits set.
func (n Network) Netmask() netip.Addr {
	ones, _ := netip.AddrFromSlice(bytes.Repeat([]byte{0xff}, n.Addr().BitLen()/8))
	return n.At(ones).First()
}

// Nth counts from the first address, or from the end for a negative index.
func (n Network) Nth(index *big.Int) (netip.Addr, bool) {
	if index.Sign() < 0 {
		index = new(big.Int).Add(index, n.Size())
	}
	address := Add(n.First(), index)
	return address, n.Contains(address)
}

// Usable returns the range that hosts can have: all but the two ends, unless that would leave none.
func (n Network) Usable() (first, last netip.Addr) {
	if n.HostBits() < 2 {
		return n.First(), n.Last()
	}
	return n.First().Next(), n.Last().Prev()
}

// IsUsable reports whether a host in the network can have the address.
func (n Network) IsUsable(address netip.Addr) bool {
	first, last := n.Usable()
	return n.Contains(address) && !address.Less(first) && !last.Less(address)
}

// Holds reports whether all of other is inside.
func (n Network) Holds(other Network) bool {
	return n.Bits() <= other.Bits() && n.Contains(other.Addr())
}

// IsHost reports whether this names one machine, and not a network.
func (n Network) IsHost() bool { return n.HostBits() == 0 || n.Addr() != n.First() }

// Within reports whether the address is in one of the networks, which are separated by spaces.
func Within(address netip.Addr, networks string) bool {
	return slices.ContainsFunc(strings.Fields(networks), func(text string) bool { return netip.MustParsePrefix(text).Contains(address) })
}

// IsPrivate reports whether IANA's special-purpose registries mark the address as not globally reachable.
func IsPrivate(address netip.Addr) bool {
	return Within(address, `0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24
		192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 240.0.0.0/4 ::/127 ::ffff:0:0/96 64:ff9b:1::/48 100::/64
		2001::/23 2001:db8::/32 2002::/16 fc00::/7 fe80::/10`) &&
		!Within(address, "192.0.0.9/32 192.0.0.10/32 2001:1::1/128 2001:1::2/128 2001:3::/32 2001:4:112::/48 2001:20::/27")
}

// Merge returns the fewest networks that cover the same addresses.
func Merge(networks []Network) (merged []Network) {
	slices.SortFunc(networks, func(a, b Network) int { return cmp.Or(a.First().Compare(b.First()), a.Bits()-b.Bits()) })
	for _, n := range networks {
		if len(merged) > 0 && merged[len(merged)-1].Holds(n) {
			continue
		}
		for len(merged) > 0 && merged[len(merged)-1].Bits() == n.Bits() && n.Resized(n.Bits()-1).Holds(merged[len(merged)-1]) {
			n, merged = n.Resized(n.Bits()-1), merged[:len(merged)-1]
		}
		merged = append(merged, n)
	}
	return merged
}
