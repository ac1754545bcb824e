package protocol

import (
	"context"
	"fmt"
	"sync"

	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
)

// earlyLimit is well within what any pipe holds while nobody reads it.
const earlyLimit = 8 << 10

// Call is a request that is ready to be sent. It remembers whether it has been, as a task must never run twice.
type Call struct {
	request *module.Request
	body    []byte

	mu        sync.Mutex
	stream    *stream
	lost      error
	abandoned bool
}

// NewCall encodes a request.
func NewCall(request *module.Request) (*Call, error) {
	body, err := EncodeRequest(request)
	return &Call{request: request, body: body}, err
}

// Request is what the call asks for.
func (c *Call) Request() *module.Request { return c.request }

// MayGoEarly reports whether the call is small enough to be written before an agent has answered.
func (c *Call) MayGoEarly() bool { return len(c.body) <= earlyLimit && !c.Sent() }

// Early returns the bytes that make this call an agent's first.
func (c *Call) Early() []byte { return frame{kindCall, 1, c.body}.appendTo(nil) }

// MarkLost records that the Early bytes may have been acted on, by an agent that was never heard from.
func (c *Call) MarkLost(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lost = err
}

// Sent reports whether the call has gone to an agent, so that only its outcome is left to await.
func (c *Call) Sent() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.stream != nil || c.lost != nil
}

// Abandon stops the call if it went early, now that nobody will await it.
func (c *Call) Abandon() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.abandoned = true
	if c.stream != nil {
		c.stream.session.cancelled.Store(true)
		c.stream.abort()
	}
}

func (c *Call) adopt(t *stream) {
	t.spend(frame{body: c.body}.cost())
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stream = t
	if c.abandoned {
		t.session.cancelled.Store(true)
		t.abort()
	}
}

// await ends the module's work if ctx ends first.
func (c *Call) await(ctx context.Context) (*value.Dict, error) {
	c.mu.Lock()
	t, lost := c.stream, c.lost
	c.stream = nil
	c.mu.Unlock()
	if lost != nil {
		return nil, lost
	}
	defer context.AfterFunc(ctx, t.cancel)()
	result, err := awaitResult(t, c.request)
	if err != nil {
		t.abort()
		return nil, err
	}
	t.close()
	return result, nil
}

func awaitResult(t *stream, request *module.Request) (*value.Dict, error) {
	var wanted chan struct{}
	for {
		k, body, err := t.receive()
		switch {
		case err != nil:
			return nil, err
		case k == kindResult:
			result, err := decodeDict(body)
			if err != nil {
				return nil, fmt.Errorf("the module's result can't be read: %w", err)
			}
			return result, nil
		case k == kindStale:
			return nil, ErrStale
		case (k == kindStdout || k == kindStderr) && request.Output != nil:
			request.Output(k == kindStderr, body)
		case k == kindWantPayload && request.Payload != nil:
			if wanted == nil {
				wanted = make(chan struct{}, 1)
				go supplyPayload(t, request.Payload, wanted)
			}
			wake(wanted)
		default:
			return nil, failure(k, body)
		}
	}
}

// supplyPayload sends the request's own payload each time that it is wanted. A host has no way to name another file.
func supplyPayload(t *stream, payload *module.Payload, wanted chan struct{}) {
	for t.wait(wanted) == nil {
		content, err := payload.Open()
		if err != nil {
			t.finish(err)
			continue
		}
		t.sendBytes(content)
		content.Close()
	}
}
