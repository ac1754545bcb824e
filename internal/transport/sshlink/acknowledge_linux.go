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
