package protocol

import (
	"context"

	"github.com/tinylib/msgp/msgp"

	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
)

// FitsSeries reports whether a request needs nothing from the controller once it has been sent.
func FitsSeries(request *module.Request) bool {
	payload := request.Payload
	return request.Async == 0 && (payload == nil || payload.Final && payload.Size <= inlineLimit)
}

// CallSeries sends calls that fit a series in one message. The agent runs them one after another, and each result goes
// to deliver as it comes, until that returns false. After ErrStale, the calls without a result have not run.
func (c *Client) CallSeries(ctx context.Context, calls []*Call, deliver func(*value.Dict) bool) error {
	var body []byte
	for _, call := range calls {
		body = msgp.AppendBytes(body, call.body)
	}
	t, err := c.open(ctx, kindSeries, body)
	if err != nil {
		return err
	}
	for i, call := range calls {
		result, err := awaitResult(t, call.request)
		if err != nil || !deliver(result) && i < len(calls)-1 {
			c.session.cancelled.Store(true)
			t.abort()
			return err
		}
	}
	t.close()
	return nil
}

// serveSeries starts no call once the controller is gone or has cancelled.
func (s *Server) serveSeries(t *stream, calls []byte, declines func() bool) (err error) {
	for first := true; len(calls) > 0 && err == nil && t.ctx.Err() == nil; first = false {
		if !first && declines() {
			return t.send(kindStale, nil)
		}
		var body []byte
		if body, calls, err = msgp.ReadBytesZC(calls); err == nil {
			err = s.serveCall(t, body)
		}
	}
	return err
}
