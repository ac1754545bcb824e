package templating

import (
	"errors"

	"goplay/templating/internal/py"
)

// UndefinedChain names the variables through which a template came to something undefined, the outermost first. The
// last is the undefined one itself, unless what is missing is only a part of a variable. For any other error it is nil.
func UndefinedChain(err error) (names []string) {
	if !IsUndefined(err) {
		return nil
	}
	for ; err != nil; err = errors.Unwrap(err) {
		switch e := err.(type) { //nolint:errorlint // walks the chain itself
		case *variableError:
			names = append(names, e.name)
		case *py.UndefinedError:
			if e.Name != "" {
				names = append(names, e.Name)
			}
		}
	}
	return names
}
