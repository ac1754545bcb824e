//go:build !linux

package sshlink

import "net"

func acknowledgeNow(*net.TCPConn) {}

func isNear(net.Conn) bool { return false }
