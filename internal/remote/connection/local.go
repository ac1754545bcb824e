package connection

import (
	"context"
	"os"

	"goplay/internal/py/pwd"
	"goplay/internal/remote/transport"
)

const kindLocal = "local"

func localUser() string {
	if current := pwd.Current(); current != nil {
		return current.Name
	}
	return ""
}

func resolveLocal(t *Target) (Destination, error) {
	return Destination{Kind: kindLocal, User: localUser(), Timeout: t.timeout(), Local: true, Route: localRoute{}}, nil
}

type localRoute struct{}

func (localRoute) Open(context.Context, Destination, *Pool) (transport.Link, error) {
	return &transport.Program{}, nil
}

const timeZoneFile = "/etc/localtime"

// ownProcess is what this process took in when it started, and a new one would read afresh.
type ownProcess struct {
	// Each is nil if it was missing.
	folder, timeZone os.FileInfo
}

func describeOwnProcess() ownProcess {
	folder, _ := os.Stat(".")
	timeZone, _ := os.Stat(timeZoneFile)
	return ownProcess{folder, timeZone}
}

// isLikeNew reports whether a process started now in the folder would be no different.
func (p ownProcess) isLikeNew(folder string) bool {
	wanted, err := os.Stat(folder)
	if err == nil && !os.SameFile(p.folder, wanted) {
		return false
	}
	timeZone, err := os.Stat(timeZoneFile)
	if err != nil {
		return p.timeZone == nil
	}
	return os.SameFile(p.timeZone, timeZone) && p.timeZone.ModTime().Equal(timeZone.ModTime())
}

// existingFolder gives "", which is this process's own, for a folder that is gone.
func existingFolder(path string) string {
	if _, err := os.Stat(path); err != nil {
		return ""
	}
	return path
}
