package host

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A daemon may hold a command's streams open for ever. As in Ansible, once the command has ended they are read until
// they have been quiet for this long.
const lingerTime = time.Second

// streams are the standard streams of one command.
type streams struct {
	child     []*os.File // the command's ends
	input     *os.File   // nil if it gets no input
	outputs   []*os.File // stdout and, unless it runs on a terminal, stderr
	collected [2]pieces
	readers   sync.WaitGroup
	ended     atomic.Bool
}

// pieces hold a stream's text until it has ended. A buffer that grows would leave several times its size as garbage.
type pieces struct {
	full []string
	last []byte
	size int
}

func (p *pieces) add(text []byte) {
	const pieceSize = 256 << 10
	p.size += len(text)
	p.last = append(p.last, text...)
	if len(p.last) >= pieceSize {
		p.full = append(p.full, string(p.last))
		p.last = p.last[:0]
	}
}

func (p *pieces) take() string {
	text := strings.Join(append(p.full, string(p.last)), "")
	*p = pieces{}
	return text
}

func openStreams(command Command) (*streams, error) {
	if command.Terminal {
		ours, theirs, err := openTerminal(command.Echo)
		return &streams{child: []*os.File{theirs, theirs, theirs}, input: ours, outputs: []*os.File{ours}}, err
	}
	s := &streams{child: make([]*os.File, 3), outputs: make([]*os.File, 2)}
	var failures [3]error
	if command.Stdin == nil {
		s.child[0], failures[0] = os.Open(os.DevNull)
	} else {
		s.child[0], s.input, failures[0] = os.Pipe()
	}
	s.outputs[0], s.child[1], failures[1] = os.Pipe()
	s.outputs[1], s.child[2], failures[2] = os.Pipe()
	if err := errors.Join(failures[:]...); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// serve starts moving data, once the command has its own copies of the streams.
func (s *streams) serve(command Command, abort func(error)) {
	closeAll(s.child)
	if command.Stdin != nil {
		go feed(s.input, command.Stdin, !command.Terminal)
	}
	listeners := [2]io.Writer{command.Stdout, command.Stderr}
	for i, output := range s.outputs {
		s.readers.Go(func() {
			if !s.collect(output, &s.collected[i], listeners[i]) {
				abort(ErrOutputLimit)
			}
		})
	}
}

// collect reads a stream to its end, and reports whether it stayed within the limit.
func (s *streams) collect(from *os.File, into *pieces, listener io.Writer) bool {
	buffer := make([]byte, 8<<10)
	for {
		n, err := from.Read(buffer)
		if into.size+n > OutputLimit {
			*into = pieces{}
			return false
		}
		into.add(buffer[:n])
		if n > 0 && listener != nil {
			_, _ = listener.Write(buffer[:n]) // a listener's trouble is not the command's
		}
		if err != nil {
			return true
		}
		if s.ended.Load() {
			s.linger()
		}
	}
}

func (s *streams) linger() {
	for _, output := range s.outputs {
		_ = output.SetReadDeadline(time.Now().Add(lingerTime)) // fails only once it is closed
	}
}

// finish returns what the command, which has ended, printed.
func (s *streams) finish() Output {
	s.ended.Store(true)
	s.linger()
	s.readers.Wait()
	return Output{Stdout: s.collected[0].take(), Stderr: s.collected[1].take()}
}

func (s *streams) stopReading() { closeAll(s.outputs) }

// discardRest stops reading, and leaves each output a reader that outlives this process. Without one, the command would
// die of its next write.
func (s *streams) discardRest() {
	for _, output := range s.outputs {
		kept, err := duplicate(output)
		output.Close()
		if err != nil {
			continue // it has been read to its end
		}
		_ = syscall.SetNonblock(int(kept.Fd()), false) // can't fail on an open file
		reader := exec.Command("cat")
		reader.Stdin, reader.SysProcAttr = kept, &syscall.SysProcAttr{Setsid: true}
		err = reader.Start()
		go func() {
			defer kept.Close()
			if err == nil {
				_ = reader.Wait() // only to leave no zombie
			} else {
				_, _ = io.Copy(io.Discard, kept) // the next best
			}
		}()
	}
}

func duplicate(file *os.File) (*os.File, error) {
	raw, err := file.SyscallConn()
	if err != nil {
		return nil, err
	}
	var copied int
	var copyErr error
	err = raw.Control(func(fd uintptr) { copied, copyErr = unix.FcntlInt(fd, unix.F_DUPFD_CLOEXEC, 3) })
	if err = errors.Join(err, copyErr); err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(copied), file.Name()), nil
}

func (s *streams) close() {
	closeAll(s.child)
	closeAll(s.outputs)
	closeAll([]*os.File{s.input})
}

func closeAll(files []*os.File) {
	for _, file := range files {
		_ = file.Close() // harmless on one that is nil or closed
	}
}
