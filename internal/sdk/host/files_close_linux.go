package host

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// closeEverywhere closes writer, and waits for the copies of it that other tasks' children hold between fork and exec.
// Until they are gone, running the file fails with "Text file busy". reader is open on the same file.
func closeEverywhere(writer, reader *os.File) error {
	// This kind of lock is shared by all copies of a descriptor, and ends with the last.
	lockErr := unix.FcntlFlock(writer.Fd(), unix.F_OFD_SETLK, &unix.Flock_t{Type: unix.F_WRLCK})
	if err := writer.Close(); err != nil || lockErr != nil { // a file system without locks is written all the same
		return err
	}
	for {
		err := unix.FcntlFlock(reader.Fd(), unix.F_OFD_SETLKW, &unix.Flock_t{Type: unix.F_RDLCK})
		if !errors.Is(err, unix.EINTR) {
			break
		}
	}
	// A child may inherit reader too, and must not keep the lock alive.
	_ = unix.FcntlFlock(reader.Fd(), unix.F_OFD_SETLK, &unix.Flock_t{Type: unix.F_UNLCK})
	return nil
}
