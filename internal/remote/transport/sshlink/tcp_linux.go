package sshlink

import (
	"net"
	"time"

	"golang.org/x/sys/unix"
)

// acknowledgeNow cancels a delayed acknowledgement. Until a command starts, sshd leaves Nagle's algorithm on, and would
// hold back the second of two small packets for the 40 ms of that delay.
func acknowledgeNow(conn *net.TCPConn) {
	if raw, err := conn.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _ = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_QUICKACK, 1) }) // only a matter of speed
	}
}

// shortestRoundTrip asks the kernel, whose measure is free of this process's own delays.
func shortestRoundTrip(conn *net.TCPConn, observed time.Duration) time.Duration {
	if raw, err := conn.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { // only a matter of speed
			if info, err := unix.GetsockoptTCPInfo(int(fd), unix.IPPROTO_TCP, unix.TCP_INFO); err == nil && info.Min_rtt > 0 {
				observed = time.Duration(info.Min_rtt) * time.Microsecond
			}
		})
	}
	return observed
}
