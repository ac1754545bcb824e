package sshlink

import (
	"net"
	"time"
)

const (
	// nearRoundTrip is one that gigabit Ethernet does not reach: the host is a container or a virtual machine of this
	// one, or on a faster network.
	nearRoundTrip = 100 * time.Microsecond
	// farRoundTrip is one that no container or virtual machine of this one has.
	farRoundTrip = 2 * time.Millisecond
)

// distance judges a host by its round trip. One behind a bastion or a command is far, and one on loopback is neither,
// since that may be this machine or the mouth of a tunnel.
func distance(conn net.Conn, dialTime time.Duration) (near, far bool) {
	tcp, direct := conn.(*net.TCPConn)
	if !direct || tcp.RemoteAddr().(*net.TCPAddr).IP.IsLoopback() {
		return false, !direct
	}
	roundTrip := shortestRoundTrip(tcp, dialTime)
	return roundTrip < nearRoundTrip, roundTrip >= farRoundTrip
}
