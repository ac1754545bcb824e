package agent

import (
	"context"
	"sync/atomic"

	"goplay/internal/base/value"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
)

// ConfinedKey is true in the result of a module whose every change is known, and lies outside the system's configuration
// and the accounts' dot files. The controller takes it out.
const ConfinedKey = "_goplay_confined"

// reach is a host.Observer that finds whether a task's changes are confined.
type reach struct {
	login            *login
	changed, escaped atomic.Bool
}

func runObserved(ctx context.Context, modules Modules, request *module.Request, l *login) *value.Dict {
	r := &reach{login: l}
	request.Observer = r
	result := modules.Run(ctx, request)
	if r.changed.Load() && !r.escaped.Load() {
		result.Set(ConfinedKey, true)
	}
	return result
}

func (r *reach) ChangingFile(path string) {
	r.changed.Store(true)
	if r.login.mayRead(path) {
		r.escaped.Store(true)
	}
}

func (r *reach) RunningCommand(effect host.Change) {
	r.changed.Store(true)
	switch effect.(type) {
	case host.UserAddition, host.GroupAddition: // a login notices for itself if it joins the new group
	default:
		r.escaped.Store(true)
	}
}
