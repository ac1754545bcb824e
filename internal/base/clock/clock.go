// Package clock waits in a way that can be interrupted.
package clock

import (
	"context"
	"time"
)

// Sleep waits for duration. If ctx ends first, it returns why.
func Sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
