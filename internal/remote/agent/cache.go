package agent

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// UploadPrefix begins the name of an unfinished upload. The process id of its shell follows.
const UploadPrefix = "upload-"

const programPrefix = "goplay-agent-"

// CachedName is a program's name in the cache.
func CachedName(hash string, size int64) string {
	return fmt.Sprintf("%s%s-%d", programPrefix, hash, size)
}

// keepOthers is how long another build's agent stays, so that two builds in daily use don't evict each other.
const keepOthers = 30 * 24 * time.Hour

// self names this program, even if it was never a file or a task has since removed it.
func self() string {
	if _, err := os.Stat(os.Args[0]); err == nil && filepath.IsAbs(os.Args[0]) {
		return os.Args[0]
	}
	return fmt.Sprintf("/proc/%d/exe", os.Getpid()) // sudo's `intercept` would take "self" for itself
}

// checkSize refuses to serve from a copy that was cut short, which might start well and crash in the middle of a task.
func checkSize(program string) error {
	name := filepath.Base(program)
	size, err := strconv.ParseInt(name[strings.LastIndexByte(name, '-')+1:], 10, 64)
	if err != nil || !strings.HasPrefix(name, programPrefix) {
		return nil // not a cached copy
	}
	info, err := os.Stat(self())
	if err == nil && info.Size() != size {
		return fmt.Errorf("%s has only %d bytes", program, info.Size())
	}
	return err
}

// tidyCache removes old agents and abandoned uploads. What it can't remove does no harm.
func tidyCache(program string) {
	folder := filepath.Dir(program)
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if isAbandonedUpload(entry.Name()) || entry.Name() != filepath.Base(program) && isOldAgent(entry) {
			_ = os.Remove(filepath.Join(folder, entry.Name()))
		}
	}
}

func isAbandonedUpload(name string) bool {
	digits, isUpload := strings.CutPrefix(name, UploadPrefix)
	pid, err := strconv.Atoi(digits)
	return isUpload && err == nil && pid > 0 && errors.Is(syscall.Kill(pid, 0), syscall.ESRCH)
}

func isOldAgent(entry os.DirEntry) bool {
	info, err := entry.Info()
	return err == nil && strings.HasPrefix(entry.Name(), programPrefix) && time.Since(info.ModTime()) > keepOthers
}
