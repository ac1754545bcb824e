//go:build noextras

package web

import (
	"context"
	"errors"
	"io"

	"goplay/internal/sdk/host"
)

// Options are those that modules in the agent's core set.
type Options struct{ Insecure bool }

// Open is never reached if each parameter that may hold a URL declares NeedsExtras.
func Open(context.Context, host.Host, string, Options) (io.ReadCloser, error) {
	return nil, errors.New("this is a bug in goplay: the task was sent to a part of the agent that can't make requests")
}
