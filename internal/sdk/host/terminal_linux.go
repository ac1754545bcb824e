package host

import (
	"errors"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// openTerminal makes a pseudo-terminal of 24 by 80. Our end stays non-blocking, so that reads honour deadlines.
func openTerminal(echo bool) (ours, theirs *os.File, err error) {
	fd, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, os.NewSyscallError("open /dev/ptmx", err)
	}
	ours = os.NewFile(uintptr(fd), "/dev/ptmx")
	number, numberErr := unix.IoctlGetInt(fd, unix.TIOCGPTN)
	modes, modesErr := unix.IoctlGetTermios(fd, unix.TCGETS)
	if err = errors.Join(numberErr, modesErr); err == nil {
		if !echo {
			modes.Lflag &^= unix.ECHO
		}
		err = errors.Join(unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0), unix.IoctlSetTermios(fd, unix.TCSETS, modes),
			unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Row: 24, Col: 80}))
	}
	if err == nil {
		theirs, err = os.OpenFile("/dev/pts/"+strconv.Itoa(number), os.O_RDWR|unix.O_NOCTTY, 0)
	}
	if err != nil {
		return nil, nil, errors.Join(err, ours.Close())
	}
	return ours, theirs, nil
}
