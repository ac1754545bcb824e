package host

import (
	"fmt"
	"os"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Logger is a Host that keeps a system log.
type Logger interface {
	// Log records a message, if the host has a log. message is called only then.
	Log(facility, tag string, message func() string)
}

const (
	syslogSocket   = "/dev/log"
	syslogInfo     = 6
	syslogMaxBytes = 8 << 10
)

// Log writes to syslog. It never waits, since a stuck log daemon must not stop a task, as it would with log/syslog.
func (m *Machine) Log(facility, tag string, message func() string) {
	if unix.Access(syslogSocket, unix.W_OK) != nil {
		return
	}
	syscall.ForkLock.RLock() // keeps the socket from a child that another task starts meanwhile
	defer syscall.ForkLock.RUnlock()
	socket, err := unix.Socket(unix.AF_UNIX, unix.SOCK_DGRAM, 0)
	if err != nil {
		return
	}
	line := fmt.Sprintf("<%d>%s %s[%d]: %s", facilityCode(facility)<<3|syslogInfo, time.Now().Format(time.Stamp), tag, os.Getpid(), message())
	_ = unix.Sendto(socket, []byte(line[:min(len(line), syslogMaxBytes)]), unix.MSG_DONTWAIT, &unix.SockaddrUnix{Name: syslogSocket})
	_ = unix.Close(socket)
}

// facilityCode gives the number of a name in syslog.h. As in Ansible, any other name is LOG_USER.
func facilityCode(name string) int {
	facilities := [...]string{
		"LOG_KERN", "LOG_USER", "LOG_MAIL", "LOG_DAEMON", "LOG_AUTH", "LOG_SYSLOG", "LOG_LPR", "LOG_NEWS", "LOG_UUCP", "LOG_CRON",
		"LOG_AUTHPRIV", "LOG_FTP",
		16: "LOG_LOCAL0", "LOG_LOCAL1", "LOG_LOCAL2", "LOG_LOCAL3", "LOG_LOCAL4", "LOG_LOCAL5", "LOG_LOCAL6", "LOG_LOCAL7",
	}
	const user = 1
	if name == "" {
		return user
	}
	return max(slices.Index(facilities[:], name), user) // only the kernel may log as the kernel
}
