// Package py gives values Python's behaviour: operators, items, attributes, methods and formatting.
package py

import (
	"errors"
	"fmt"

	"goplay/internal/base/value"
)

// Error is one of Python's exceptions.
type Error struct {
	Kind    string // TypeError, ValueError, …
	Message string
}

func (e *Error) Error() string { return e.Message }

// Exception is the last line of the traceback that Ansible would show, for the kinds that it doesn't catch, or "".
func (e *Error) Exception() string {
	if e.Kind != "ZeroDivisionError" && e.Kind != "OverflowError" {
		return ""
	}
	return e.Kind + ": " + e.Message
}

// Errorf makes an exception of some kind.
func Errorf(kind, format string, args ...any) error {
	return &Error{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

// TypeErrorf makes a TypeError.
func TypeErrorf(format string, args ...any) error { return Errorf("TypeError", format, args...) }

// ValueErrorf makes a ValueError.
func ValueErrorf(format string, args ...any) error { return Errorf("ValueError", format, args...) }

// IsKind reports whether err is an exception of that kind.
func IsKind(err error, kind string) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Kind == kind
}

// UndefinedError is the use of an undefined value.
type UndefinedError struct{ *value.Undefined }

func (e *UndefinedError) Error() string { return e.Message }
func (e *UndefinedError) Unwrap() error { return e.Cause }

// Defined gives an *UndefinedError for the first of values that is undefined.
func Defined(values ...value.Value) error {
	for _, v := range values {
		if u, ok := v.(*value.Undefined); ok {
			return &UndefinedError{u}
		}
	}
	return nil
}

// DeepDefined is Defined for v and everything in it.
func DeepDefined(v value.Value) error {
	if d, ok := v.(*value.Dict); ok {
		for _, item := range d.All() {
			if err := DeepDefined(item); err != nil {
				return err
			}
		}
	}
	items, _ := value.AsItems(v)
	for _, item := range items {
		if err := DeepDefined(item); err != nil {
			return err
		}
	}
	return Defined(v)
}

// Undefinedf makes an undefined value, whose use gives the message.
func Undefinedf(format string, args ...any) *value.Undefined {
	return &value.Undefined{Message: fmt.Sprintf(format, args...)}
}

// Limits on what one operation may build. They are far above what playbooks use, and far below what exhausts memory.
const (
	MaxItems   = 10_000_000
	MaxText    = 256 << 20
	maxIntBits = 1 << 20
	maxSize    = 20_000_000
)

// CheckItems refuses a list of more than MaxItems.
func CheckItems(count int) error {
	if count > MaxItems {
		return Errorf("MemoryError", "a list of more than %d items is past the limit for templates", MaxItems)
	}
	return nil
}

// CheckText refuses text of more than MaxText bytes.
func CheckText(size int) error {
	if size > MaxText {
		return Errorf("MemoryError", "text of more than %d MiB is past the limit for templates", MaxText>>20)
	}
	return nil
}

// CheckSize refuses a value that is too large to write out. Lists that hold one another several times over take no
// memory until then.
func CheckSize(v value.Value) error {
	if value.Size(v) > maxSize {
		return Errorf("MemoryError", "lists and dicts that hold more than %d values in all are past the limit for templates", maxSize)
	}
	return nil
}
