package host

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// Options describe the task that a Machine serves.
type Options struct {
	// Env is the task's `environment`, as NAME=value.
	Env []string
	// Check makes every change outside the scratch folder fail with ErrCheckMode.
	Check bool
	// Observer, if set, hears of each change before it is made.
	Observer Observer
	// ProgramEnded is when another program may last have read or written files. It is zero if that is long ago.
	ProgramEnded time.Time
}

// Observer learns how far a task's changes reach. It may be called from several goroutines.
type Observer interface {
	ChangingFile(path string)
	// RunningCommand gets nil for a command whose effect is unknown.
	RunningCommand(effect Change)
}

// Machine is the real machine, as one task sees it.
type Machine struct {
	localFiles
	localKernel
	options Options
	environ func() []string

	startedDaemon atomic.Bool
}

// Local returns this machine. Close it when the task ends.
func Local(options Options) *Machine {
	return &Machine{options: options, environ: sync.OnceValue(func() []string {
		return withUnicodeLocale(overlayEnv(os.Environ(), options.Env))
	})}
}

// Close removes the scratch folder.
func (m *Machine) Close() { m.removeScratch() }

// Environ returns the process's environment under the task's.
func (m *Machine) Environ() []string { return slices.Clone(m.environ()) }

// Getenv returns one variable of Environ, or "".
func (m *Machine) Getenv(name string) string { return envValue(m.environ(), name) }

// LookPath searches the task's PATH, then the sbin folders.
func (m *Machine) LookPath(name string) (string, bool) {
	folders := append(filepath.SplitList(m.Getenv("PATH")), "/sbin", "/usr/sbin", "/usr/local/sbin")
	if filepath.IsAbs(name) {
		folders = []string{"/"}
	}
	for _, folder := range folders {
		path := filepath.Join(folder, name)
		if info, err := os.Stat(path); folder != "" && err == nil && !info.IsDir() && info.Mode()&0o111 != 0 {
			return path, true
		}
	}
	return "", false
}

func envValue(env []string, name string) string {
	for _, entry := range env {
		if len(entry) > len(name) && entry[len(name)] == '=' && entry[:len(name)] == name {
			return entry[len(name)+1:]
		}
	}
	return ""
}

// overlayEnv returns base with each entry of over replacing that of the same name.
func overlayEnv(base, over []string) []string {
	if len(over) == 0 {
		return base
	}
	env := slices.Clone(base)
	for _, entry := range over {
		prefix := entry[:strings.IndexByte(entry, '=')+1]
		env = append(slices.DeleteFunc(env, func(old string) bool { return prefix != "" && strings.HasPrefix(old, prefix) }), entry)
	}
	return env
}

// withUnicodeLocale does what Python does at start (PEP 538). Commands that Ansible runs inherit it, so without it
// `wc -m` or `grep -i` would treat non-ASCII text differently.
func withUnicodeLocale(env []string) []string {
	locale := cmp.Or(envValue(env, "LC_CTYPE"), envValue(env, "LANG"), "C")
	if envValue(env, "LC_ALL") != "" || locale != "C" && locale != "POSIX" {
		return env
	}
	for _, folder := range []string{"/usr/lib/locale/C.utf8", "/usr/lib/locale/C.UTF-8"} {
		if _, err := os.Stat(folder); err == nil {
			return overlayEnv(env, []string{"LC_CTYPE=C.UTF-8"})
		}
	}
	return env
}
