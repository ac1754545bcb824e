package host

import (
	"os"
	"path/filepath"
	"strconv"
	"sync"

	"golang.org/x/sys/unix"
)

// scratchFolder is a task's private folder. It is locked while in use, which tells it from one that a killed run left.
type scratchFolder struct {
	mutex sync.Mutex
	path  string
	lock  *os.File
}

func (l *localFiles) Scratch() (string, error) {
	s := &l.scratch
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for s.path == "" {
		sweepScratch()
		path, err := os.MkdirTemp("", scratchPrefix())
		if err != nil {
			return "", err
		}
		lock, err := claim(path)
		if err != nil {
			return "", err
		}
		if lock != nil {
			s.path, s.lock = path, lock
		}
	}
	return s.path, nil
}

func (l *localFiles) removeScratch() {
	s := &l.scratch
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.path != "" {
		_ = os.RemoveAll(s.path) // the next run sweeps what this leaves
		_ = s.lock.Close()
		s.path = ""
	}
}

func scratchPrefix() string { return "goplay-task-" + strconv.Itoa(os.Geteuid()) + "-" }

var sweepScratch = sync.OnceFunc(func() {
	paths, _ := filepath.Glob(filepath.Join(os.TempDir(), scratchPrefix()+"*"))
	for _, path := range paths {
		if info, err := statWith(unix.Lstat, path); err == nil && info.UID == os.Geteuid() {
			removeAbandoned(path, os.RemoveAll)
		}
	}
})
