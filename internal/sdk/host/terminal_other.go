//go:build !linux

package host

import (
	"errors"
	"os"
)

func openTerminal(bool) (ours, theirs *os.File, err error) {
	return nil, nil, errors.New("goplay runs commands on a terminal only on Linux")
}
