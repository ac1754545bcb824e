package protocol

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
)

// stream is an ordered exchange of messages. Several goroutines may send, and one may receive.
type stream struct {
	session *session
	id      uint32
	ctx     context.Context
	cancel  context.CancelFunc

	sending          sync.Mutex
	arrived, granted chan struct{}

	mu    sync.Mutex
	queue []frame
	// credit is what may still be sent; owed is what has arrived and not been credited back; taken is the read part of it.
	credit, owed, taken int
}

func wake(signal chan struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}

// wait blocks until the signal comes, and fails once the stream or its session is over.
func (t *stream) wait(signal chan struct{}) error {
	select {
	case <-signal:
		return nil
	case <-t.ctx.Done():
		return t.ctx.Err()
	case <-t.session.ctx.Done():
		return context.Cause(t.session.ctx)
	}
}

func (t *stream) deliver(f frame) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.owed += f.cost(); t.owed > window {
		return fmt.Errorf("%w: a stream overran its window", ErrViolation)
	}
	t.queue = append(t.queue, f)
	wake(t.arrived)
	return nil
}

func (t *stream) grant(credit int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.credit = min(t.credit+credit, window)
	wake(t.granted)
}

func (t *stream) spend(cost int) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.credit < cost {
		return false
	}
	t.credit -= cost
	return true
}

func (t *stream) send(k kind, body []byte) error {
	t.sending.Lock()
	defer t.sending.Unlock()
	for {
		f := frame{k, t.id, body}
		if len(body) > maxFrame {
			f.kind, f.body = k|flagMore, body[:maxFrame]
		}
		for !t.spend(f.cost()) {
			if err := t.wait(t.granted); err != nil {
				return err
			}
		}
		if err := t.session.write(f); err != nil {
			return err
		}
		if body = body[len(f.body):]; len(body) == 0 {
			return nil
		}
	}
}

// take removes the first waiting frame, and says how much credit is due to the sender.
func (t *stream) take() (f frame, due int, ok bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.queue) == 0 {
		return f, 0, false
	}
	f, t.queue[0] = t.queue[0], frame{}
	t.queue = t.queue[1:]
	if t.taken += f.cost(); t.taken >= window/4 {
		due, t.taken = t.taken, 0
		t.owed -= due
	}
	return f, due, true
}

func (t *stream) nextFrame() (frame, error) {
	var over error
	for {
		// What arrived before the end still counts: a task may finish, and then its connection drop.
		if f, due, ok := t.take(); ok {
			if due > 0 {
				_ = t.session.write(frame{kindCredit, t.id, binary.BigEndian.AppendUint32(nil, uint32(due))}) // the next wait reports a failure
			}
			return f, t.ctx.Err()
		}
		if over != nil {
			return frame{}, over
		}
		over = t.wait(t.arrived)
	}
}

func (t *stream) receive() (kind, []byte, error) {
	var pieces [][]byte // joined at the end, as a growing buffer would take several times the limit
	for size := 0; size <= MaxMessage; {
		f, err := t.nextFrame()
		switch {
		case err != nil || f.kind&flagMore == 0 && pieces == nil:
			return f.kind, f.body, err
		case f.kind&flagMore == 0:
			return f.kind, slices.Concat(append(pieces, f.body)...), nil
		}
		pieces, size = append(pieces, f.body), size+f.cost()
	}
	return 0, nil, errTooLarge
}

// close forgets the stream.
func (t *stream) close() {
	t.cancel()
	t.session.mu.Lock()
	defer t.session.mu.Unlock()
	delete(t.session.streams, t.id)
}

// abort closes the stream, and tells the other side to stop its work. It does not wait for a stuck connection.
func (t *stream) abort() {
	t.cancel()
	go func() {
		_ = t.session.write(frame{kind: kindCancel, stream: t.id}) // a dead session needs no telling
		t.close()
	}()
}

// sendBytes sends all that from holds, then its end or its error.
func (t *stream) sendBytes(from io.Reader) {
	buffer := make([]byte, maxFrame)
	for t.ctx.Err() == nil {
		n, err := from.Read(buffer)
		if n > 0 && t.send(kindData, buffer[:n]) != nil {
			return
		}
		if err != nil {
			t.finish(err)
			return
		}
	}
}

// finish sends the end of the bytes, or the error that cut them short.
func (t *stream) finish(err error) {
	// If the news can't be sent, the other side learns from the session's end.
	if errors.Is(err, io.EOF) {
		_ = t.send(kindEnd, nil)
	} else {
		_ = t.send(kindError, encodeError(err))
	}
}

// byteReader reads what the other side's sendBytes sent. Only a proper end gives io.EOF.
type byteReader struct {
	stream *stream
	rest   []byte
	err    error
}

func (r *byteReader) Read(p []byte) (int, error) {
	for len(r.rest) == 0 {
		if r.err != nil {
			return 0, r.err
		}
		switch k, body, err := r.stream.receive(); {
		case err != nil:
			r.err = err
		case k == kindData:
			r.rest = body
		case k == kindEnd:
			r.err = io.EOF
		default:
			r.err = failure(k, body)
		}
	}
	n := copy(p, r.rest)
	r.rest = r.rest[n:]
	return n, nil
}
