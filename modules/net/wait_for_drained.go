package net

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// tcpState is the kernel's number for a state, or 0.
func tcpState(name string) int {
	return 1 + slices.Index([]string{"ESTABLISHED", "SYN_SENT", "SYN_RECV", "FIN_WAIT1", "FIN_WAIT2", "TIME_WAIT"}, name)
}

func (w *waiter) resolve(ctx context.Context, names []string) (addresses []netip.Addr, err error) {
	for _, name := range names {
		found, err := w.Host.LookupHost(ctx, name)
		if err != nil {
			return nil, err
		}
		addresses = append(addresses, found...)
	}
	return addresses, nil
}

func (w *waiter) drained(ctx context.Context) (bool, error) {
	own, err := w.resolve(ctx, []string{w.Args.String("host")})
	if err != nil {
		return false, err
	}
	excluded, err := w.resolve(ctx, w.Args.Strings("exclude_hosts"))
	if err != nil {
		return false, err
	}
	anyAddress := slices.ContainsFunc(own, netip.Addr.IsUnspecified)
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		content, _ := w.Host.ReadFile(table) // the second is missing without IPv6
		for line := range strings.Lines(string(content)) {
			fields := strings.Fields(line)
			if len(fields) < 4 {
				continue
			}
			local, peer := kernelAddress(fields[1]), kernelAddress(fields[2])
			state, _ := strconv.ParseInt(fields[3], 16, 0)
			active := slices.ContainsFunc(w.Args.Strings("active_connection_states"), func(name string) bool { return tcpState(name) == int(state) })
			if active && int(local.Port()) == w.Args.Int("port") && (anyAddress || slices.Contains(own, local.Addr())) && !slices.Contains(excluded, peer.Addr()) {
				return false, nil
			}
		}
	}
	return true, nil
}

// kernelAddress reads 0100007F:0016, whose address is in 32-bit words of the machine's byte order.
func kernelAddress(text string) netip.AddrPort {
	digits, portDigits, _ := strings.Cut(text, ":")
	raw, _ := hex.DecodeString(digits)
	for i := 0; i+4 <= len(raw); i += 4 {
		binary.NativeEndian.PutUint32(raw[i:], binary.BigEndian.Uint32(raw[i:]))
	}
	address, _ := netip.AddrFromSlice(raw)
	port, _ := strconv.ParseUint(portDigits, 16, 16)
	return netip.AddrPortFrom(address.Unmap(), uint16(port))
}
