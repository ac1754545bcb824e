package protocol

import (
	"bytes"
	"sync"
)

// outputQueue sends a command's output as it comes, and never makes the command wait: the network may be away, and the
// command may be what brings it back. The limit on a command's output bounds the queue.
type outputQueue struct {
	stream *stream
	sender sync.WaitGroup

	mu      sync.Mutex
	waiting []frame
	sending bool
}

func (q *outputQueue) add(stderr bool, text []byte) {
	piece := frame{kind: kindStdout, body: bytes.Clone(text)}
	if stderr {
		piece.kind = kindStderr
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting = append(q.waiting, piece)
	if !q.sending {
		q.sending = true
		q.sender.Go(q.sendAll)
	}
}

func (q *outputQueue) sendAll() {
	for pieces := q.take(); len(pieces) > 0; pieces = q.take() {
		for _, piece := range pieces {
			_ = q.stream.send(piece.kind, piece.body) // the result holds the output too
		}
	}
}

func (q *outputQueue) take() []frame {
	q.mu.Lock()
	defer q.mu.Unlock()
	pieces := q.waiting
	q.waiting = nil
	q.sending = len(pieces) > 0
	return pieces
}

// flush waits until all has been sent, or can't be.
func (q *outputQueue) flush() { q.sender.Wait() }
