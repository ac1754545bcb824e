package connection

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"goplay/internal/base/value"
	"goplay/internal/remote/protocol"
	"goplay/internal/sdk/module"
)

// Far reports whether the connection is open, and leads to a machine that is a network away. It is false with a
// login shell, whose profile must be read between two items.
func (c *Connection) Far() bool {
	if c.role.environment(c.destination) == FromLoginShell {
		return false
	}
	c.pool.mu.Lock()
	m := c.pool.machines[c.destination]
	c.pool.mu.Unlock()
	if m == nil {
		return false
	}
	link, open := m.link.Peek()
	return open && link.Traits().Far
}

// SharesAgent reports whether both connections lead to one machine as one user.
func (c *Connection) SharesAgent(other *Connection) bool {
	return c.destination == other.destination && c.role == other.role
}

// CallSeries gives what Call would for each call in turn, but in one round trip. Their requests must fit a series.
func (c *Connection) CallSeries(ctx context.Context, calls []*protocol.Call) iter.Seq2[*value.Dict, error] {
	return func(yield func(*value.Dict, error) bool) {
		var needed module.Parts
		for _, call := range calls {
			needed |= c.pool.options.Needs(call.Request())
		}
		wanted := true
		answer := func(result *value.Dict, err error) bool {
			c.noteResult(result, calls[0].Request().DryRun())
			calls, wanted = calls[1:], yield(result, err)
			return wanted
		}
		for wanted && len(calls) > 0 {
			waiting, accepted := len(calls), false
			c.pool.note(3, fmt.Sprintf("<%s> SEND %d ITEMS TOGETHER", c.destination.Address, waiting))
			done, err := c.withAgent(ctx, needed, nil, func(client *protocol.Client) error {
				err := client.CallSeries(ctx, calls, func(result *value.Dict) bool { return answer(result, nil) })
				accepted = !declined(err)
				return err
			})
			_, exited := errors.AsType[*exitError](err)
			switch {
			case err == nil:
				done()
			case declined(err) && len(calls) < waiting: // each call may have made its agent stale
			case accepted && !exited: // any of the rest may have run, so none is sent again
				for wanted && len(calls) > 0 {
					answer(callFailure(err))
				}
			default:
				answer(callFailure(err))
			}
		}
	}
}
