package protocol

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
)

// session is one side of the multiplexer.
type session struct {
	// ctx ends, with the cause, when the session fails.
	ctx  context.Context
	fail context.CancelCauseFunc
	// accept serves a stream that the other side opened. It is nil on the controller.
	accept func(*stream)
	heard  atomic.Bool
	// cancelled says that the controller has given up on a call.
	cancelled atomic.Bool

	writing sync.Mutex
	out     io.Writer
	buffer  []byte

	mu      sync.Mutex
	streams map[uint32]*stream
	lastID  uint32
}

func newSession(out io.Writer) *session {
	s := &session{out: out, streams: map[uint32]*stream{}}
	s.ctx, s.fail = context.WithCancelCause(context.Background())
	return s
}

// listener notes that the other side is alive even while a large frame trickles in.
type listener struct {
	from  io.Reader
	heard *atomic.Bool
}

func (l listener) Read(p []byte) (int, error) {
	n, err := l.from.Read(p)
	l.heard.Store(true)
	return n, err
}

// read hands frames to their streams until the input ends. It never waits for a stream.
func (s *session) read(in io.Reader) {
	buffered := bufio.NewReaderSize(listener{in, &s.heard}, 16<<10)
	for s.ctx.Err() == nil {
		f, err := readFrame(buffered)
		if err == nil {
			err = s.dispatch(f)
		}
		if errors.Is(err, ErrViolation) {
			s.fail(err)
		} else if err != nil {
			s.fail(ErrEnded)
		}
	}
}

func (s *session) dispatch(f frame) error {
	s.mu.Lock()
	target := s.streams[f.stream]
	if target == nil && f.kind.opens() && s.accept != nil {
		target = s.add(context.Background(), f.stream)
		s.accept(target)
	}
	s.mu.Unlock()
	switch {
	case f.kind.opens() && s.accept == nil:
		return fmt.Errorf("%w: a host may not make requests", ErrViolation)
	case f.kind == kindCancel && f.stream == 0:
		return io.EOF
	case target == nil: // a heartbeat, or a late frame of a stream that is over
	case f.kind == kindCancel:
		target.cancel()
	case f.kind == kindCredit && len(f.body) == 4:
		target.grant(int(binary.BigEndian.Uint32(f.body)))
	default:
		return target.deliver(f)
	}
	return nil
}

func (s *session) add(ctx context.Context, id uint32) *stream {
	t := &stream{session: s, id: id, credit: window, arrived: make(chan struct{}, 1), granted: make(chan struct{}, 1)}
	t.ctx, t.cancel = context.WithCancel(ctx)
	s.streams[id] = t
	return t
}

func (s *session) open(ctx context.Context) *stream {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastID++
	return s.add(ctx, s.lastID)
}

func (s *session) busy() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.streams) > 0
}

// write sends a frame in one piece, so that a small one is one packet.
func (s *session) write(f frame) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	if s.ctx.Err() == nil {
		s.buffer = f.appendTo(s.buffer[:0])
		if _, err := s.out.Write(s.buffer); err == nil {
			return nil
		}
		s.fail(ErrEnded)
	}
	return context.Cause(s.ctx)
}
