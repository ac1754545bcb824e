package bridge

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"goplay/internal/base/value"
)

// worker is the conversation with one Python process. During a call, Python may ask questions. Working out an answer
// may need a plugin too, so another call may then come in between: calls nest, and end in the reverse order.
type worker struct {
	bridge  *Bridge
	pid     int
	socket  *net.UnixConn
	replies *bufio.Reader
	// ending says how the process ended, once it has been lost.
	ending func() string
	broken atomic.Bool

	// turn is held while Python works, and guards the rest. depth counts the calls under way.
	turn     sync.Mutex
	unnested *sync.Cond
	depth    int
	// knows is the view of the folders that it was last told of.
	knows *view
}

// call is a function of the Python package, with its arguments.
type call struct {
	function string
	args     []value.Value
	// trust is packer's.
	trust bool
	// before, if set, runs just before the call is sent.
	before func() error
	// answer, if set, serves the questions that are particular to this call. It gives errOtherQuestion for the rest.
	answer func(question string, args []value.Value) (value.Value, error)
	// exclusive lets no call in between. It is for a caller that holds a lock which another's answer may need.
	exclusive bool
}

var errOtherQuestion = errors.New("a plugin of this kind can't ask for that")

func newWorker(b *Bridge, pid int, socket *net.UnixConn, ending func() string) *worker {
	w := &worker{bridge: b, pid: pid, socket: socket, replies: bufio.NewReader(socket), ending: sync.OnceValue(ending)}
	w.unnested = sync.NewCond(&w.turn)
	return w
}

// Alive implements action.Process.
func (w *worker) Alive() bool { return !w.broken.Load() }

func (w *worker) kill() {
	_ = syscall.Kill(-w.pid, syscall.SIGKILL) // it may have ended by now
}

func (w *worker) callLimited(c call) (value.Value, error) {
	ctx, cancel := w.bridge.limited()
	defer cancel()
	return w.call(ctx, c)
}

func (w *worker) call(ctx context.Context, c call) (value.Value, error) {
	w.turn.Lock()
	defer w.turn.Unlock()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if !w.Alive() {
		return nil, errors.New("the plugin's Python was stopped during an earlier call")
	}
	w.depth++
	defer func() {
		w.depth--
		w.unnested.Broadcast()
	}()
	answered := make(chan struct{})
	defer close(answered)
	defer context.AfterFunc(ctx, func() { w.interrupt(answered) })()
	if current := w.bridge.folders.current.Load(); w.knows != current {
		w.knows = current
		if _, err := w.converse(call{function: "project.configure", args: []value.Value{w.bridge.configuration(current)}}); err != nil {
			w.broken.Store(true)
			return nil, err
		}
	}
	if c.before != nil {
		if err := c.before(); err != nil {
			return nil, w.lost()
		}
	}
	return w.converse(c)
}

// interrupt asks the plugin to say where it is, and kills it if it doesn't.
func (w *worker) interrupt(answered <-chan struct{}) {
	w.broken.Store(true)
	_ = syscall.Kill(w.pid, syscall.SIGUSR1) // it may have ended by now
	select {
	case <-answered:
	case <-time.After(grace):
		w.kill()
		_ = w.socket.Close() // a child of the plugin's may hold the other end open
	}
}

func (w *worker) converse(c call) (value.Value, error) {
	values := packer{worker: w, trust: c.trust}
	line, err := values.line(append([]value.Value{"call", c.function}, c.args...)...)
	if err != nil {
		return nil, err
	}
	// In a plan, what a plugin makes of a value that isn't known isn't known either, even if it catches the error.
	var unknown *value.Unknown
	for {
		message, err := w.exchange(line)
		if err != nil {
			return nil, w.lost()
		}
		line = ""
		kind, args := value.Str(message[0]), message[1:]
		if unknown != nil && (kind == "done" || kind == "failed") {
			return nil, unknown
		}
		switch kind {
		case "done":
			w.bridge.handles.release(w, value.Listed(args[1]))
			return args[0], nil
		case "failed":
			return nil, w.bridge.raised(args[0].(*value.Dict))
		case "print":
			w.bridge.options.Print(value.Truthy(args[0]), value.Str(args[1]))
		case "warn":
			w.bridge.options.Warn(value.Str(args[0]))
		case "environment":
			setEnvironment(args[0].(*value.Dict))
		default:
			values.trust, values.asWritten = true, true
			answer, err := w.answer(c, kind, args)
			if err == nil {
				line, err = values.line("answer", answer, nil)
			}
			if asked, ok := errors.AsType[*value.Unknown](err); ok {
				unknown = asked
			}
			if err != nil {
				line, _ = values.line("answer", nil, err.Error()) // text always encodes
			}
		}
	}
}

// answer lets other calls in while it works, and waits for those to end.
func (w *worker) answer(c call, question string, args []value.Value) (value.Value, error) {
	if !c.exclusive {
		depth := w.depth
		w.turn.Unlock()
		defer func() {
			w.turn.Lock()
			for w.depth > depth {
				w.unnested.Wait()
			}
		}()
	}
	if c.answer != nil {
		if answer, err := c.answer(question, args); !errors.Is(err, errOtherQuestion) {
			return answer, err
		}
	}
	return w.bridge.answer(question, args)
}

// exchange sends line, unless it is empty, and reads the next message.
func (w *worker) exchange(line string) ([]value.Value, error) {
	if line != "" {
		if _, err := io.WriteString(w.socket, line); err != nil {
			return nil, err
		}
	}
	reply, err := w.replies.ReadBytes('\n')
	if err != nil {
		return nil, err
	}
	return w.bridge.unpackLine(reply)
}

func (w *worker) lost() error {
	w.broken.Store(true)
	return fmt.Errorf("the plugin's Python ended before it had an answer (%s)", w.ending())
}

// setEnvironment follows the main process, so that lookups and local tasks see what a plugin has set there.
func setEnvironment(changes *value.Dict) {
	for name, v := range changes.Named() {
		// Python has accepted the name.
		if text, isSet := v.(value.Bytes); isSet {
			_ = os.Setenv(name, string(text))
		} else {
			_ = os.Unsetenv(name)
		}
	}
}
