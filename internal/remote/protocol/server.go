package protocol

import (
	"context"
	"io"
	"os"
	"strings"
	"time"

	"goplay/internal/base/value"
	"goplay/internal/py/pysocket"
	"goplay/internal/sdk/module"
)

// Server is the agent's side of a session.
type Server struct {
	Run func(context.Context, *module.Request) *value.Dict
	// Stale reports whether requests should be declined, so that the controller starts another agent.
	Stale func() bool
	// Untouched reports whether the host's configuration is sure to be as it was, for a client that doubts it.
	Untouched func() bool
	// Timeout is the client's, which sets the pace of heartbeats.
	Timeout time.Duration
}

// Serve answers requests until the input or ctx ends, and then waits for those that have begun. Only the controller's
// word cancels a request: losing the controller does not.
func (s *Server) Serve(ctx context.Context, in io.Reader, out io.Writer) {
	link := newSession(out)
	defer link.fail(ErrEnded)
	served := make(chan struct{}, 1)
	serve := func(t *stream) {
		s.serveStream(t, func() bool { return ctx.Err() != nil || s.Stale() })
		t.close()
		wake(served)
	}
	// One goroutine takes every request that finds it free, since growing a new stack costs as much as a small module.
	next := make(chan *stream)
	go func() {
		for {
			select {
			case t := <-next:
				serve(t)
			case <-link.ctx.Done():
				return
			}
		}
	}()
	link.accept = func(t *stream) {
		select {
		case next <- t:
		default:
			go serve(t)
		}
	}
	go link.read(in)
	if s.Timeout > 0 {
		go beat(link, s.Timeout/beatsInTimeout)
	}
	select {
	case <-link.ctx.Done():
	case <-ctx.Done():
	}
	for link.busy() {
		<-served
	}
}

func beat(link *session, interval time.Duration) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for range ticker.C {
		if link.ctx.Err() != nil || link.busy() && link.write(frame{kind: kindHeartbeat}) != nil {
			return
		}
	}
}

func (s *Server) serveStream(t *stream, declines func() bool) {
	k, body, err := t.receive()
	doubted := k == kindDoubt
	if doubted {
		k, body, err = t.receive()
	}
	switch {
	case err != nil:
	case k == kindPing:
		t.finish(io.EOF)
	case declines() || doubted && !s.Untouched():
		err = t.send(kindStale, nil)
	case k == kindCall:
		err = s.serveCall(t, body)
	case k == kindSeries:
		err = s.serveSeries(t, body, declines)
	case k == kindDownload:
		err = serveDownload(t, string(body))
	case k == kindDial:
		err = serveDial(t, string(body))
	}
	if err != nil {
		_ = t.send(kindError, encodeError(err)) // there is nobody else to tell
	}
}

func (s *Server) serveCall(t *stream, body []byte) error {
	var previous io.Reader
	fetch := func() (io.ReadCloser, error) {
		if previous != nil {
			_, _ = io.Copy(io.Discard, previous) // its rest is on the way, and an error will come again
		}
		previous = &byteReader{stream: t}
		return io.NopCloser(previous), t.send(kindWantPayload, nil)
	}
	output := &outputQueue{stream: t}
	request, err := decodeRequest(body, fetch, output.add)
	if err != nil {
		return err
	}
	result := s.Run(t.ctx, request)
	output.flush()
	if body, err = encodeDict(result); err != nil {
		return err
	}
	return t.send(kindResult, body)
}

func serveDownload(t *stream, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	t.finish(io.EOF)
	t.sendBytes(file)
	return nil
}

func serveDial(t *stream, target string) error {
	network, address, _ := strings.Cut(target, " ")
	conn, err := pysocket.Dialer{}.Dial(t.ctx, network, address)
	if err != nil {
		return err
	}
	defer conn.Close()
	t.finish(io.EOF)
	go t.sendBytes(conn)
	_, err = io.Copy(conn, &byteReader{stream: t})
	return err
}
