package transport

import "context"

// Gate lets as many through at once as its capacity.
type Gate chan struct{}

// Enter waits for a turn.
func (g Gate) Enter(ctx context.Context) (leave func(), err error) {
	select {
	case g <- struct{}{}:
		return func() { <-g }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
