// Package oserror words the errors of system calls as Python does.
package oserror

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"goplay/internal/base/value"
)

// Reason is C's strerror, such as "No such file or directory".
func Reason(err error) string {
	var errno syscall.Errno
	if !errors.As(err, &errno) {
		return err.Error()
	}
	text := errno.Error()
	return strings.ToUpper(text[:1]) + text[1:]
}

// Describe words an error as Python does: "[Errno 2] No such file or directory: '/x'".
func Describe(err error) string {
	return describe(err, func(path string) string { return value.Repr(path) })
}

// DescribeBytes is Describe for the places where Ansible names the path as bytes: b'/x'.
func DescribeBytes(err error) string {
	return describe(err, func(path string) string { return value.Repr(value.Bytes(path)) })
}

func describe(err error, quote func(string) string) string {
	var errno syscall.Errno
	if !errors.As(err, &errno) {
		return err.Error()
	}
	text := fmt.Sprintf("[Errno %d] %s", int(errno), Reason(errno))
	if link, ok := errors.AsType[*os.LinkError](err); ok {
		return text + ": " + quote(link.Old) + " -> " + quote(link.New)
	}
	if file, ok := errors.AsType[*fs.PathError](err); ok && file.Op != "write" {
		return text + ": " + quote(file.Path)
	}
	return text
}
