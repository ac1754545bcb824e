//go:build !linux

package sshlink

import "net"

func acknowledgeNow(*net.TCPConn) {}
