// Package diag describes the errors that a user can cause, as data: a place, a message and a remedy.
package diag

import (
	"errors"
	"fmt"
)

// Ansible's exit codes.
const (
	ExitError       = 1
	ExitFailed      = 2
	ExitUnreachable = 4
	ExitParser      = 4
	ExitOptions     = 5
	ExitBreakPlay   = 8
	ExitInterrupted = 99
	ExitUnexpected  = 250
)

// Pos is a place in a user's file. Lines and columns count from 1; the zero Pos is "nowhere".
type Pos struct {
	File         string
	Line, Column int32
}

// Known reports whether the position names a file.
func (p Pos) Known() bool { return p.File != "" }

func (p Pos) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// Error is a fault in the user's input. Error() gives the message alone, which is what task results hold.
type Error struct {
	Pos      Pos
	Message  string
	Hint     string // a remedy or a near match
	Exit     int    // the exit code if this ends the run; 0 means ExitError
	Kind     Kind
	Cause    error
	unquoted string
}

func (e *Error) Error() string { return e.Message }
func (e *Error) Unwrap() error { return e.Cause }

// Errorf makes an error at pos. It understands %w.
func Errorf(pos Pos, format string, args ...any) *Error {
	err := fmt.Errorf(format, args...)
	return &Error{Pos: pos, Message: err.Error(), Cause: errors.Unwrap(err)}
}

// Syntaxf makes an error for input that can't be loaded.
func Syntaxf(pos Pos, format string, args ...any) *Error {
	return Errorf(pos, format, args...).WithExit(ExitParser)
}

// WithExit sets the exit code.
func (e *Error) WithExit(code int) *Error {
	e.Exit = code
	return e
}

// WithHint sets the remedy.
func (e *Error) WithHint(hint string) *Error {
	e.Hint = hint
	return e
}

// Locate returns the innermost known position in err's chain, and the innermost hint.
func Locate(err error) (pos Pos, hint string) {
	for ; err != nil; err = errors.Unwrap(err) {
		if e, ok := err.(*Error); ok { //nolint:errorlint // walks the chain itself
			if e.Pos.Known() {
				pos = e.Pos
			}
			if e.Hint != "" {
				hint = e.Hint
			}
		}
	}
	return pos, hint
}

// ExitCode returns the outermost exit code in err's chain, or ExitError.
func ExitCode(err error) int {
	for ; err != nil; err = errors.Unwrap(err) {
		if e, ok := err.(*Error); ok && e.Exit != 0 { //nolint:errorlint // walks the chain itself
			return e.Exit
		}
	}
	return ExitError
}
