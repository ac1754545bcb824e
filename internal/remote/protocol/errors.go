package protocol

import (
	"encoding/binary"
	"errors"
	"fmt"
	"syscall"
)

var (
	// ErrViolation says that the other side broke the protocol.
	ErrViolation = errors.New("the agent's protocol was broken")
	// ErrEnded says that the other side's output ended, or its input was closed.
	ErrEnded = errors.New("the agent's connection ended")
	// ErrSilent says that the agent sent nothing, not even a heartbeat, for the whole timeout.
	ErrSilent = errors.New("the agent stopped answering")
	// ErrNotSent accompanies the failure of a request that never left, and so is safe to send elsewhere.
	ErrNotSent = errors.New("the request was not sent")
	// ErrStale says that the agent declined a request unrun, because a fresh login would differ from its own.
	ErrStale = errors.New("the agent is out of date")

	errTooLarge = fmt.Errorf("a task's arguments or result may hold at most %d MiB and %d values", MaxMessage>>20, maxValues)
)

// remoteError is an error that the other side met. It unwraps to its errno, if it had one.
type remoteError struct {
	message string
	errno   syscall.Errno
}

func (e *remoteError) Error() string { return e.message }

func (e *remoteError) Unwrap() error {
	if e.errno == 0 {
		return nil
	}
	return e.errno
}

func encodeError(err error) []byte {
	errno, _ := errors.AsType[syscall.Errno](err)
	return append(binary.BigEndian.AppendUint16(nil, uint16(errno)), err.Error()...)
}

// failure gives the error of a message that is not the one that was expected.
func failure(k kind, body []byte) error {
	if k != kindError || len(body) < 2 {
		return fmt.Errorf("%w: unexpected message %d", ErrViolation, k)
	}
	return &remoteError{message: string(body[2:]), errno: syscall.Errno(binary.BigEndian.Uint16(body))}
}
