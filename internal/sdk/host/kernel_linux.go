package host

import (
	"encoding/binary"
	"net"
	"net/netip"
	"syscall"

	"golang.org/x/sys/unix"
)

func (localKernel) Statfs(path string) (FileSystemUsage, error) {
	var s unix.Statfs_t
	err := unix.Statfs(path, &s)
	return FileSystemUsage{uint64(s.Bsize), uint64(s.Frsize), s.Blocks, s.Bavail, s.Files, s.Ffree}, err
}

func (localKernel) Addresses() ([]Address, error) {
	messages, err := netlinkDump(unix.RTM_GETADDR)
	names := interfaceNames()
	var addresses []Address
	for _, m := range messages {
		if m.Header.Type != unix.RTM_NEWADDR {
			continue
		}
		attributes := netlinkAttributes(&m)
		address := Address{
			Interface: names[binary.NativeEndian.Uint32(m.Data[4:])],
			Broadcast: attributes.address(unix.IFA_BROADCAST),
			Label:     unix.ByteSliceToString(attributes[unix.IFA_LABEL]),
			Secondary: m.Data[2]&unix.IFA_F_SECONDARY != 0,
			Scope:     m.Data[3],
		}
		// On a point-to-point link IFA_ADDRESS is the other end.
		own := attributes.address(unix.IFA_ADDRESS)
		if local := attributes.address(unix.IFA_LOCAL); local.IsValid() && local != own {
			own, address.Peer = local, own
		}
		if address.Prefix = netip.PrefixFrom(own, int(m.Data[1])); address.Prefix.IsValid() {
			addresses = append(addresses, address)
		}
	}
	return addresses, err
}

func (localKernel) LocalRanges() ([]netip.Prefix, error) {
	var ranges []netip.Prefix
	for _, family := range []byte{unix.AF_INET, unix.AF_INET6} {
		// Naming the table spares a router the dump of a million routes, on kernels that can filter.
		request := [unix.SizeofRtMsg]byte{0: family, 4: unix.RT_TABLE_LOCAL}
		messages, err := netlinkAsk(unix.RTM_GETROUTE, unix.NLM_F_DUMP, request[:])
		if err != nil {
			return nil, err
		}
		for _, m := range messages {
			if m.Data[0] == family && m.Data[4] == unix.RT_TABLE_LOCAL && m.Data[7] == unix.RTN_LOCAL {
				if prefix := netip.PrefixFrom(netlinkAttributes(&m).address(unix.RTA_DST), int(m.Data[1])); prefix.IsValid() {
					ranges = append(ranges, prefix)
				}
			}
		}
	}
	return ranges, nil
}

func (localKernel) RouteTo(to netip.Addr) (*Route, error) {
	request := make([]byte, unix.SizeofRtMsg)
	request[0], request[1] = unix.AF_INET6, byte(to.BitLen())
	if to.Is4() {
		request[0] = unix.AF_INET
	}
	request = binary.NativeEndian.AppendUint16(request, uint16(unix.SizeofRtAttr+to.BitLen()/8))
	request = binary.NativeEndian.AppendUint16(request, unix.RTA_DST)
	messages, err := netlinkAsk(unix.RTM_GETROUTE, 0, append(request, to.AsSlice()...))
	if len(messages) == 0 {
		return nil, err
	}
	attributes := netlinkAttributes(&messages[0])
	if len(attributes[unix.RTA_OIF]) != 4 {
		return nil, nil
	}
	return &Route{
		Interface: interfaceNames()[binary.NativeEndian.Uint32(attributes[unix.RTA_OIF])],
		Source:    attributes.address(unix.RTA_PREFSRC),
		Gateway:   attributes.address(unix.RTA_GATEWAY),
	}, nil
}

// interfaceNames doesn't go by sysfs, which in a container may describe another network namespace.
func interfaceNames() map[uint32]string {
	names := map[uint32]string{}
	interfaces, _ := net.Interfaces()
	for _, link := range interfaces {
		names[uint32(link.Index)] = link.Name
	}
	return names
}

func netlinkDump(kind int) ([]syscall.NetlinkMessage, error) {
	data, err := syscall.NetlinkRIB(kind, unix.AF_UNSPEC)
	if err != nil {
		return nil, err
	}
	return syscall.ParseNetlinkMessage(data)
}

// netlinkAsk sends one routing request. The kernel's refusal, such as "network is unreachable", is an empty answer.
func netlinkAsk(kind, flags uint16, body []byte) ([]syscall.NetlinkMessage, error) {
	socket, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_RAW|unix.SOCK_CLOEXEC, unix.NETLINK_ROUTE)
	if err != nil {
		return nil, err
	}
	defer func() { _ = unix.Close(socket) }()
	_ = unix.SetsockoptInt(socket, unix.SOL_NETLINK, unix.NETLINK_GET_STRICT_CHK, 1) // only since Linux 4.20

	request := make([]byte, unix.SizeofNlMsghdr)
	binary.NativeEndian.PutUint32(request, uint32(len(request)+len(body)))
	binary.NativeEndian.PutUint16(request[4:], kind)
	binary.NativeEndian.PutUint16(request[6:], unix.NLM_F_REQUEST|flags)
	if err := unix.Sendto(socket, append(request, body...), 0, &unix.SockaddrNetlink{Family: unix.AF_NETLINK}); err != nil {
		return nil, err
	}
	var answer []syscall.NetlinkMessage
	for {
		buffer := make([]byte, 8192)
		n, _, err := unix.Recvfrom(socket, buffer, 0)
		if err != nil {
			return nil, err
		}
		messages, err := syscall.ParseNetlinkMessage(buffer[:n])
		if err != nil {
			return nil, err
		}
		for _, m := range messages {
			if m.Header.Type == unix.NLMSG_DONE || m.Header.Type == unix.NLMSG_ERROR {
				return answer, nil
			}
			answer = append(answer, m)
		}
		if flags&unix.NLM_F_DUMP == 0 {
			return answer, nil
		}
	}
}

type routeAttributes map[uint16][]byte

func netlinkAttributes(m *syscall.NetlinkMessage) routeAttributes {
	list, _ := syscall.ParseNetlinkRouteAttr(m) // a message of another kind has none
	attributes := make(routeAttributes, len(list))
	for _, a := range list {
		attributes[a.Attr.Type] = a.Value
	}
	return attributes
}

func (a routeAttributes) address(kind uint16) netip.Addr {
	address, _ := netip.AddrFromSlice(a[kind])
	return address
}
