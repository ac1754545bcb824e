package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// hideTyping turns a terminal's echo off. It does nothing to other files.
func hideTyping(file *os.File) (restore func()) {
	fd := int(file.Fd())
	before, err := unix.IoctlGetTermios(fd, getTermios)
	if err != nil {
		return func() {}
	}
	hidden := *before
	hidden.Lflag &^= unix.ECHO
	_ = unix.IoctlSetTermios(fd, setTermios, &hidden)
	return func() { _ = unix.IoctlSetTermios(fd, setTermios, before) }
}

// readLine takes nothing beyond the line's end, and nothing at all once ctx ends: the next prompt needs it.
func readLine(ctx context.Context, fd int) (string, error) {
	var line []byte
	for ctx.Err() == nil {
		// macOS can't poll a terminal.
		var readable unix.FdSet
		readable.Set(fd)
		ready, err := unix.Select(fd+1, &readable, nil, nil, &unix.Timeval{Usec: 50_000})
		if ready == 0 || errors.Is(err, unix.EINTR) {
			continue
		}
		var next [1]byte
		n, err := unix.Read(fd, next[:])
		switch {
		case err != nil:
			return "", err
		case n == 0 && line == nil:
			return "", io.EOF
		case n == 0 || next[0] == '\n':
			return strings.TrimSuffix(string(line), "\r"), nil
		}
		line = append(line, next[0])
	}
	return "", ctx.Err()
}
