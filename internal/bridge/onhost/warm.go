package onhost

import (
	"bufio"
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"goplay/internal/base/value"
	"goplay/internal/remote/agent"
	"goplay/internal/sdk/host"
)

//go:embed forkserver.py
var forkServerSource string

const bootstrap = `-c 'import sys
if sys.version_info < (3, 6): sys.exit("goplay needs Python 3.6 or later to run this module: set ansible_python_interpreter")
exec(compile(sys.stdin.buffer.read(int(sys.stdin.buffer.readline())), "<goplay>", "exec"))'`

// maxIdle bounds the memory that waiting interpreters hold.
const maxIdle = 8

// forkServer is an interpreter that has loaded one module's code, and forks for each call of it.
type forkServer struct {
	// key is all that an interpreter takes in when it starts.
	key     string
	process *exec.Cmd
	input   io.WriteCloser
	replies *json.Decoder
	stderr  bytes.Buffer
	// watched are the interpreter and its import path, and stamp is their state when it started.
	watched []string
	stamp   string
}

var idle struct {
	sync.Mutex
	servers []*forkServer // the longest unused first
}

func runWarm(ctx context.Context, machine *host.Machine, interpreter string, args *value.Dict, bundle []byte) (host.Output, error) {
	// A module whose interpreter's folder has gone with an earlier task makes one of its own.
	key := strings.Join(append(machine.Environ(), agent.LoginFolder(), interpreter, args.Text("hash")), "\x00")
	server := takeIdle(key)
	if server == nil {
		server = &forkServer{key: key}
		if err := server.start(machine, interpreter); err != nil {
			return host.Output{}, err
		}
		if err := server.load(ctx, args.Text("name"), bundle); err != nil {
			return server.stop(), context.Cause(ctx)
		}
	}
	output, err := server.call(ctx, args.Text("arguments"))
	if err != nil {
		return server.stop(), context.Cause(ctx)
	}
	putIdle(server)
	return output, nil
}

func takeIdle(key string) *forkServer {
	idle.Lock()
	defer idle.Unlock()
	for {
		at := slices.IndexFunc(idle.servers, func(s *forkServer) bool { return s.key == key })
		if at < 0 {
			return nil
		}
		server := idle.servers[at]
		idle.servers = slices.Delete(idle.servers, at, at+1)
		// A task may have installed a library since, or ended the interpreter, which then can't take a blank line.
		if _, err := io.WriteString(server.input, "\n"); err == nil && stampOf(server.watched) == server.stamp {
			return server
		}
		go server.stop()
	}
}

func putIdle(server *forkServer) {
	idle.Lock()
	defer idle.Unlock()
	if idle.servers = append(idle.servers, server); len(idle.servers) > maxIdle {
		go idle.servers[0].stop()
		idle.servers = slices.Delete(idle.servers, 0, 1)
	}
}

func stampOf(paths []string) string {
	var stamp []byte
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			stamp = fmt.Append(stamp, path, info.ModTime().UnixNano())
		}
	}
	return string(stamp)
}

func (s *forkServer) start(machine *host.Machine, interpreter string) (err error) {
	s.process = exec.Command("/bin/sh", "-c", interpreter+" "+bootstrap)
	s.process.Env, s.process.Stderr, s.process.WaitDelay = machine.Environ(), &s.stderr, time.Second
	s.process.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if s.input, err = s.process.StdinPipe(); err != nil {
		return err
	}
	replies, err := s.process.StdoutPipe()
	if err != nil {
		return err
	}
	s.replies = json.NewDecoder(bufio.NewReader(replies))
	return s.process.Start()
}

func (s *forkServer) load(ctx context.Context, name string, bundle []byte) error {
	defer killOnCancel(ctx, s.process.Process.Pid)()
	if _, err := fmt.Fprintf(s.input, "%d\n%s%s\n%d\n%s", len(forkServerSource), forkServerSource, name, len(bundle), bundle); err != nil {
		return err
	}
	err := s.replies.Decode(&s.watched)
	s.stamp = stampOf(s.watched)
	return err
}

func (s *forkServer) call(ctx context.Context, arguments string) (host.Output, error) {
	var child int
	if _, err := io.WriteString(s.input, arguments+"\n"); err != nil {
		return host.Output{}, err
	}
	if err := s.replies.Decode(&child); err != nil {
		return host.Output{}, err
	}
	defer killOnCancel(ctx, child)()
	var output host.Output
	if err := s.replies.Decode(&output); err != nil {
		return output, err
	}
	return output, ctx.Err()
}

func killOnCancel(ctx context.Context, group int) (disarm func() bool) {
	return context.AfterFunc(ctx, func() { _ = syscall.Kill(-group, syscall.SIGKILL) }) // it may have ended by now
}

// stop ends the interpreter, and returns what it had to say for itself.
func (s *forkServer) stop() host.Output {
	_ = s.input.Close()
	patience, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	defer killOnCancel(patience, s.process.Process.Pid)()
	_ = s.process.Wait() // the code says as much
	return host.Output{Code: s.process.ProcessState.ExitCode(), Stderr: s.stderr.String()}
}
