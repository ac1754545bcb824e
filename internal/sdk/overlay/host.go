package overlay

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"goplay/internal/sdk/host"
)

// errUnknown ends a module that needs what the overlay can't give. The Reply says what that was.
var errUnknown = errors.New("the plan can't know this")

// Host is a machine with a State laid over it. It embeds no part of the machine that can change anything, and writes
// only to the task's scratch folder.
type Host struct {
	host.Kernel
	disk  host.Host
	state *State
	// showPrivate makes every file count as one that everybody may read.
	showPrivate bool

	// mutex guards the next three, since a module may run queries side by side.
	mutex       sync.Mutex
	unknown     string
	listed      bool
	diskEntries map[string]diskEntry

	sawPlanned atomic.Bool

	// changed holds what this module has made of files, over the State, and changedIn their paths by folder.
	changed, before map[string]*Node
	changedIn       map[string][]string
	removed         map[string]Contents
	mountPoints     []string
	contentSize     int
	previewed       []host.Change
	scratch         string
	// wouldRun says that a command was withheld, and sawHidden that hidden content was read.
	wouldRun, sawHidden bool
}

var (
	_ host.Host      = (*Host)(nil)
	_ host.Previewer = (*Host)(nil)
)

func newHost(disk host.Host, state *State, showPrivate bool) *Host {
	return &Host{
		Kernel: disk, disk: disk, state: state, showPrivate: showPrivate, diskEntries: map[string]diskEntry{},
		changed: map[string]*Node{}, before: map[string]*Node{}, changedIn: map[string][]string{}, removed: map[string]Contents{},
	}
}

func (h *Host) noteListing() {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.listed = true
}

// giveUp makes the task undecided, whatever the module does with the error.
func (h *Host) giveUp(format string, args ...any) error {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.unknown == "" {
		h.unknown = fmt.Sprintf(format, args...)
	}
	return errUnknown
}

// Getenv implements host.Commands.
func (h *Host) Getenv(name string) string { return h.disk.Getenv(name) }

// Environ implements host.Commands.
func (h *Host) Environ() []string { return h.disk.Environ() }

// LookPath implements host.Commands. It finds only what could be run now.
func (h *Host) LookPath(name string) (string, bool) { return h.disk.LookPath(name) }

// Query runs the command, unless it would look at a file that is not yet as planned.
func (h *Host) Query(ctx context.Context, command host.Command) (host.Output, error) {
	program := path.Base(command.Argv[0])
	if out, answered := h.getent(command.Argv); answered {
		return out, nil
	}
	if program == "ssh-keygen" && slices.Contains(command.Argv, "-t") {
		return host.Output{}, h.giveUp("it would make a random key")
	}
	for _, word := range command.Argv[1:] {
		if !path.IsAbs(word) || program == "matchpathcon" {
			continue
		}
		name, _ := h.resolve(word, true)
		switch n := h.plannedNode(name); {
		case n == nil:
		case program != "file" && program != "lsattr":
			return host.Output{}, h.giveUp("%s would have to read a file that is only planned", program)
		case !n.OnDisk:
			return host.Output{Code: 1}, nil
		}
	}
	return h.queryTraceless(ctx, command)
}

func (h *Host) queryTraceless(ctx context.Context, command host.Command) (host.Output, error) {
	if command.Traceless != nil {
		var err error
		if command, err = command.Traceless(h.disk); err != nil {
			return host.Output{}, h.giveUp("%v", err)
		}
	}
	// Many system tools are Python programs, which would cache their bytecode.
	command.Env = append(slices.Clone(command.Env), "PYTHONDONTWRITEBYTECODE=1")
	return h.disk.Query(ctx, command)
}

// Run never runs the command.
func (h *Host) Run(_ context.Context, command host.Command) (host.Output, error) {
	h.wouldRun = true
	return host.Output{}, h.giveUp("it would run %s", path.Base(command.Argv[0]))
}

// Preview implements host.Previewer.
func (h *Host) Preview(change host.Change) { h.previewed = append(h.previewed, change) }

// Scratch implements host.FileChanges.
func (h *Host) Scratch() (folder string, err error) {
	h.scratch, err = h.disk.Scratch()
	h.mutex.Lock()
	defer h.mutex.Unlock()
	clear(h.diskEntries) // the folders above it may be new too
	return h.scratch, err
}

func (h *Host) inScratch(name string) bool {
	return h.scratch != "" && strings.HasPrefix(path.Clean(name)+"/", h.scratch+"/")
}
