package host

import (
	"fmt"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Logger is a Host that keeps a system log.
type Logger interface {
	// Log records a message, if the host has a log. message is called only then.
	Log(tag string, message func() string)
}

const (
	syslogSocket   = "/dev/log"
	syslogUserInfo = 14
	syslogMaxBytes = 8 << 10
)

// Log writes to syslog. It never waits, since a stuck log daemon must not stop a task, as it would with log/syslog.
func (m *Machine) Log(tag string, message func() string) {
	if unix.Access(syslogSocket, unix.W_OK) != nil {
		return
	}
	syscall.ForkLock.RLock() // keeps the socket from a child that another task starts meanwhile
	defer syscall.ForkLock.RUnlock()
	socket, err := unix.Socket(unix.AF_UNIX, unix.SOCK_DGRAM, 0)
	if err != nil {
		return
	}
	line := fmt.Sprintf("<%d>%s %s[%d]: %s", syslogUserInfo, time.Now().Format(time.Stamp), tag, os.Getpid(), message())
	_ = unix.Sendto(socket, []byte(line[:min(len(line), syslogMaxBytes)]), unix.MSG_DONTWAIT, &unix.SockaddrUnix{Name: syslogSocket})
	_ = unix.Close(socket)
}
