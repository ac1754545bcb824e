package testhost

import (
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// steps runs a sequence of system calls up to the first that fails.
type steps struct{ err error }

func (s *steps) do(step func() error) {
	if s.err == nil {
		s.err = step()
	}
}

func (s *steps) mount(source, target, kind string, flags uintptr, options string) {
	s.do(func() error {
		if err := unix.Mount(source, target, kind, flags, options); err != nil {
			return fmt.Errorf("mounting %s on %s: %w", source, target, err)
		}
		return nil
	})
}

func (s *steps) mountNew(kind, target string, flags uintptr, options string) {
	s.mkdir(target)
	s.mount(kind, target, kind, flags, options)
}

func (s *steps) bindReadOnly(source, target string) {
	s.mount(source, target, "", unix.MS_BIND, "")
	s.mount("", target, "", unix.MS_BIND|unix.MS_REMOUNT|unix.MS_RDONLY, "")
}

func (s *steps) mkdir(path string) { s.do(func() error { return os.MkdirAll(path, 0o755) }) }

func (s *steps) write(path, content string, mode os.FileMode) {
	s.mkdir(filepath.Dir(path))
	s.do(func() error { return os.WriteFile(path, []byte(content), mode) })
}
