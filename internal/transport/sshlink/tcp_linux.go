package sshlink

import (
	"net"

	"golang.org/x/sys/unix"
)

// acknowledgeNow cancels a delayed acknowledgement. Until a command starts, sshd leaves Nagle's algorithm on, and would
// hold back the second of two small packets for the 40 ms of that delay.
func acknowledgeNow(conn *net.TCPConn) {
	if raw, err := conn.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _ = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_QUICKACK, 1) }) // only a matter of speed
	}
}

// nearMicroseconds is a round trip that gigabit Ethernet does not reach: the host is a container or a virtual machine
// of this one, or on a faster network.
const nearMicroseconds = 100

// isNear asks the kernel, whose measure is free of this process's own delays. Loopback is often the mouth of a tunnel.
func isNear(conn net.Conn) (near bool) {
	tcp, ok := conn.(*net.TCPConn)
	if !ok || tcp.RemoteAddr().(*net.TCPAddr).IP.IsLoopback() {
		return false
	}
	if raw, err := tcp.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { // only a matter of speed
			info, err := unix.GetsockoptTCPInfo(int(fd), unix.IPPROTO_TCP, unix.TCP_INFO)
			near = err == nil && info.Min_rtt > 0 && info.Min_rtt < nearMicroseconds
		})
	}
	return near
}
