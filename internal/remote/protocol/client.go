package protocol

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"slices"
	"time"

	"goplay/internal/base/value"
)

// beatsInTimeout is how many heartbeats fit the timeout. They are few, because one that is sent into an outage makes TCP
// back off, which delays the result behind it.
const beatsInTimeout = 10

// Client is the controller's side of a session. It is safe for concurrent use.
type Client struct {
	session *session
	doubts  bool
}

// NewClient talks to an agent that has sent its greeting. If first is not nil, its Early bytes have been written.
// A timeout of zero waits for ever on a silent agent.
func NewClient(in io.Reader, out io.Writer, timeout time.Duration, first *Call) *Client {
	c := &Client{session: newSession(out)}
	if first != nil {
		first.adopt(c.session.open(context.Background()))
	}
	go c.session.read(in)
	if timeout > 0 {
		go c.watch(timeout)
	}
	return c
}

// watch counts ticks and not time, so that a controller that was suspended does not blame its hosts.
func (c *Client) watch(timeout time.Duration) {
	ticker := time.NewTicker(timeout / beatsInTimeout)
	defer ticker.Stop()
	// Silence may begin just before a heartbeat is due, so one more may go missing.
	for missed := 0; missed <= beatsInTimeout; {
		select {
		case <-c.session.ctx.Done():
			return
		case <-ticker.C:
		}
		missed++
		if c.session.heard.Swap(false) || !c.session.busy() {
			missed = 0
		}
	}
	c.session.fail(fmt.Errorf("%w (the timeout is %s)", ErrSilent, timeout))
}

// Err says why the session is over, or is nil.
func (c *Client) Err() error { return context.Cause(c.session.ctx) }

// Dismiss cancels what is under way and tells the agent to exit, as a terminal has no way to end its input.
// It may block until the pipes are closed.
func (c *Client) Dismiss() {
	c.session.mu.Lock()
	running := slices.Collect(maps.Keys(c.session.streams))
	c.session.mu.Unlock()
	// A dead agent needs no telling, so errors mean nothing here.
	for _, id := range running {
		_ = c.session.write(frame{kind: kindCancel, stream: id})
	}
	if c.Cancelled() {
		// A connection that is closed drops what is on its way, and the agent would then finish the task.
		_ = c.Ping(context.Background())
	}
	_ = c.session.write(frame{kind: kindCancel})
	c.session.fail(ErrEnded)
}

// Doubting returns a client of the same session, whose requests the agent declines unless it can prove that the host's
// configuration is as it was at its start.
func (c *Client) Doubting() *Client { return &Client{session: c.session, doubts: true} }

func (c *Client) open(ctx context.Context, k kind, body []byte) (*stream, error) {
	if err := c.Err(); err != nil {
		return nil, errors.Join(ErrNotSent, err)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	t := c.session.open(ctx)
	var err error
	if c.doubts {
		err = t.send(kindDoubt, nil)
	}
	if err == nil {
		err = t.send(k, body)
	}
	if err != nil {
		t.abort()
		return nil, err
	}
	return t, nil
}

// Call sends a request and awaits its result.
func (c *Client) Call(ctx context.Context, call *Call) (*value.Dict, error) {
	if !call.Sent() {
		t, err := c.open(ctx, kindCall, call.body)
		if err != nil {
			return nil, err
		}
		call.stream = t
	}
	result, err := call.await(ctx)
	if ctx.Err() != nil {
		c.session.cancelled.Store(true)
	}
	return result, err
}

// Cancelled reports whether a call was ever cancelled, which the agent may not have heard yet.
func (c *Client) Cancelled() bool { return c.session.cancelled.Load() }

// Ping makes one empty round trip.
func (c *Client) Ping(ctx context.Context) error {
	t, err := c.open(ctx, kindPing, nil)
	if err != nil {
		return err
	}
	defer t.close()
	return awaitEnd(t)
}

func awaitEnd(t *stream) error {
	switch k, body, err := t.receive(); {
	case err != nil || k == kindEnd:
		return err
	case k == kindStale:
		return ErrStale
	default:
		return failure(k, body)
	}
}

// Download streams one of the host's files.
func (c *Client) Download(ctx context.Context, path string, to io.Writer) error {
	t, err := c.open(ctx, kindDownload, []byte(path))
	if err != nil {
		return err
	}
	defer t.abort()
	if err := awaitEnd(t); err != nil {
		return err
	}
	_, err = io.Copy(to, &byteReader{stream: t})
	return err
}

// Dial opens a connection from the host. ctx bounds the dial alone.
func (c *Client) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	t, err := c.open(context.WithoutCancel(ctx), kindDial, []byte(network+" "+address))
	if err != nil {
		return nil, err
	}
	stop := context.AfterFunc(ctx, t.cancel)
	err = awaitEnd(t)
	if stop(); err != nil {
		t.abort()
		return nil, err
	}
	// A pipe supplies the deadlines that a net.Conn must have.
	near, far := net.Pipe()
	go func() {
		_, _ = io.Copy(far, &byteReader{stream: t}) // however it ends, the reader sees the pipe close
		far.Close()
	}()
	go func() {
		t.sendBytes(far)
		t.close()
	}()
	return near, nil
}
