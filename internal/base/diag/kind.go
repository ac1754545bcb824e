package diag

import "errors"

// Kind tells code what went wrong, so that nothing has to read a message. It is text because it crosses the wire.
type Kind string

// The kinds. Most errors need none.
const (
	// MissingInput is a file or a role that the controller doesn't have.
	MissingInput Kind = "missing input"
	// NeedsVariables is an import whose name can't be evaluated with what is known while loading.
	NeedsVariables Kind = "needs variables"
	// UnknownParameter is an argument that its module doesn't take.
	UnknownParameter Kind = "unknown parameter"
	// NeedsAnsible is a host that only Ansible's own connection reaches. Nothing has been done on it.
	NeedsAnsible Kind = "needs Ansible"
	// Unavailable is something that goplay can't run on this controller. Its message holds none of a task's values.
	Unavailable Kind = "unavailable"
)

// kinded is an error that may know its kind.
type kinded interface{ ErrorKind() Kind }

// ErrorKind returns the error's own kind. KindOf looks at its causes too.
func (e *Error) ErrorKind() Kind { return e.Kind }

// WithKind sets the kind.
func (e *Error) WithKind(kind Kind) *Error {
	e.Kind = kind
	return e
}

// KindOf returns the outermost kind in err's chain, or "". Any error gives one by having a method ErrorKind.
func KindOf(err error) Kind {
	for ; err != nil; err = errors.Unwrap(err) {
		if e, ok := err.(kinded); ok && e.ErrorKind() != "" {
			return e.ErrorKind()
		}
	}
	return ""
}
