//go:build !linux

package sshlink

import (
	"net"
	"time"
)

func acknowledgeNow(*net.TCPConn) {}

func shortestRoundTrip(_ *net.TCPConn, observed time.Duration) time.Duration { return observed }
