//go:build noweb

package web

import (
	"context"
	"errors"
	"io"

	"goplay/internal/sdk/host"
)

// Options are those that modules outside the agent's web part set.
type Options struct{ Insecure bool }

// Open is never reached if each parameter that may hold a URL declares NeedsWeb.
func Open(context.Context, host.Host, string, Options) (io.ReadCloser, error) {
	return nil, errors.New("this is a bug in goplay: the task was sent to a part of the agent that can't make requests")
}
