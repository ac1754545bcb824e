package pyhttp

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"syscall"

	"goplay/internal/py/oserror"
)

// Kind is the exception that Python would raise. Ansible words and retries each in its own way.
type Kind int

// The kinds of Error.
const (
	// BadValue is ValueError: the request can't be made as it was described.
	BadValue Kind = iota
	// Unreachable is URLError: the request could not be sent.
	Unreachable
	// Broken is OSError: the answer didn't come.
	Broken
	// BadStatusLine is an answer that isn't HTTP.
	BadStatusLine
	// Other is any other exception, such as InvalidURL.
	Other
)

// Error is a request that got no answer. Its text is Python's, which playbooks match on, but never holds a password.
type Error struct {
	Kind  Kind
	text  string
	cause error
}

func (e *Error) Error() string { return e.text }
func (e *Error) Unwrap() error { return e.cause }

func errorf(kind Kind, format string, args ...any) error {
	return &Error{Kind: kind, text: fmt.Sprintf(format, args...)}
}

func unreachable(cause error) error {
	return &Error{Unreachable, "<urlopen error " + describe(cause) + ">", cause}
}

func broken(cause error) error {
	if errors.Is(cause, io.EOF) {
		return &Error{Broken, "Remote end closed connection without response", cause}
	}
	return &Error{Broken, describe(cause), cause}
}

// Interrupted reports whether a request, or the reading of its answer, was cut short by silence or by a hang-up.
func Interrupted(err error) bool {
	failure, _ := errors.AsType[*Error](err)
	isGarbled := failure != nil && failure.Kind == BadStatusLine
	return isGarbled || isTimeout(err) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET)
}

func isTimeout(err error) bool {
	operation, _ := errors.AsType[*net.OpError](err)
	return errors.Is(err, os.ErrDeadlineExceeded) || operation != nil && operation.Timeout()
}

func describe(err error) string {
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		if lookup.IsNotFound {
			return "[Errno -2] Name or service not known"
		}
		return "[Errno -3] Temporary failure in name resolution"
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		return "[SSL: WRONG_VERSION_NUMBER] wrong version number"
	}
	operation, _ := errors.AsType[*net.OpError](err)
	switch {
	case isTimeout(err):
		return "timed out"
	case operation != nil && operation.Op == "dial" && operation.Net == "unix":
		return fmt.Sprintf("Invalid Socket File (%s): %s", operation.Addr, oserror.Describe(err))
	}
	return oserror.Describe(err)
}
