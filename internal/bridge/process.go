package bridge

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
	"net"
	"os"
	"strings"
	"sync"
	"syscall"
	"time"

	"goplay/internal/base/diag"
	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
)

//go:embed python/bootstrap.py
var bootstrap string

//go:embed python/goplay_bridge/*.py
var sources embed.FS

// grace is how long a worker has to say where it was, or to finish, before it is killed.
const grace = 2 * time.Second

// mainProcess stands for Ansible's main one. It loads Ansible once, runs the plugins that belong to no task, and
// forks for each task on each host. So a task's plugins inherit what Ansible's would, and leave nothing behind.
type mainProcess struct {
	*worker
	// channels carries each fork's socket.
	channels *net.UnixConn
	// ended is closed once the process has been waited for.
	ended chan struct{}
	state *os.ProcessState

	mutex sync.Mutex
	// finished lists the forks that may be reaped.
	finished []int
}

func packageSources() []byte {
	modules := map[string]string{}
	paths, _ := fs.Glob(sources, "python/goplay_bridge/*.py") // embedded files are always there
	for _, path := range paths {
		text, _ := sources.ReadFile(path)
		name := strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(path, "python/"), ".py"), "/__init__")
		modules[strings.ReplaceAll(name, "/", ".")] = string(text)
	}
	line, _ := json.Marshal(modules)
	return append(line, '\n')
}

// printer passes on what a worker's own children, or its C libraries, print.
type printer func(text string)

func (p printer) Write(text []byte) (int, error) {
	p(string(text))
	return len(text), nil
}

// socketPair returns goplay's end of a new connection, and Python's.
func socketPair() (*net.UnixConn, *os.File, error) {
	syscall.ForkLock.RLock() // no program that starts meanwhile may inherit them
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(ends[0])
		syscall.CloseOnExec(ends[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, nil, err
	}
	ours, theirs := os.NewFile(uintptr(ends[0]), "goplay"), os.NewFile(uintptr(ends[1]), "python")
	defer ours.Close()
	connection, err := net.FileConn(ours)
	if err != nil {
		return nil, nil, errors.Join(err, theirs.Close())
	}
	return connection.(*net.UnixConn), theirs, nil
}

// main returns the main process, and starts one if there is none that lives.
func (b *Bridge) main() (*mainProcess, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if err := b.ctx.Err(); err != nil {
		return nil, err
	}
	if b.process != nil && b.process.Alive() {
		return b.process, nil
	}
	if b.process != nil {
		b.process.stop()
	}
	var err error
	b.process, err = b.startMain()
	return b.process, err
}

func (b *Bridge) startMain() (*mainProcess, error) {
	socket, theirSocket, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer theirSocket.Close()
	channels, theirChannels, err := socketPair()
	if err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	defer theirChannels.Close()

	command := workerCommand()
	command.ExtraFiles, command.WaitDelay = []*os.File{theirSocket, theirChannels}, grace
	command.Stdout = printer(func(text string) { b.options.Print(false, text) })
	command.Stderr = printer(func(text string) { b.options.Print(true, text) })
	// An interrupt is goplay's to handle, and a group can be killed whole.
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := command.Start(); err != nil {
		_, _ = socket.Close(), channels.Close()
		return nil, diag.Errorf(diag.Pos{}, "this plugin needs Python on the controller, and goplay could not start it (%w). "+
			"Install it with `apt-get install python3` or `dnf install python3`, or set GOPLAY_PYTHON", err).WithKind(diag.Unavailable)
	}
	m := &mainProcess{channels: channels, ended: make(chan struct{})}
	m.worker = newWorker(b, command.Process.Pid, socket, m.ending)
	go func() {
		_ = command.Wait() // a call that it interrupts reports how it ended
		m.state = command.ProcessState
		close(m.ended)
		// A child of the plugin's may hold the other end open.
		time.AfterFunc(grace, func() { _ = socket.Close() })
	}()
	_, _ = socket.Write(packageSources()) // the first call meets the same failure
	return m, nil
}

// stop lets the process finish what plugins left for its exit, within reason.
func (m *mainProcess) stop() {
	_, _ = m.socket.Close(), m.channels.Close()
	select {
	case <-m.ended:
	case <-time.After(grace):
		m.kill()
		<-m.ended
	}
}

func (m *mainProcess) ending() string {
	m.stop()
	return m.state.String()
}

// fork is the process of one task on one host.
type fork struct {
	*worker
	parent *mainProcess
	// connected says that it may hold a connection of Ansible's, and reaped that its number is free again.
	connected, reaped bool
}

func (m *mainProcess) fork() (*fork, error) {
	socket, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	m.mutex.Lock()
	finished := m.finished
	m.finished = nil
	m.mutex.Unlock()
	f := &fork{parent: m}
	f.worker = newWorker(m.bridge, 0, socket, f.ending)
	// The socket goes during the call's turn, or another fork could take it.
	handOver := func() error {
		f.knows = m.knows
		_, _, err := m.channels.WriteMsgUnix([]byte{0}, syscall.UnixRights(int(theirs.Fd())), nil)
		return err
	}
	pid, err := m.callLimited(call{function: "worker.fork", args: []value.Value{value.ListOf(finished)}, before: handOver})
	if err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	f.pid = pid.(int)
	return f, nil
}

func (f *fork) ending() string {
	f.kill() // if it only closed its socket
	f.reaped = true
	how, err := f.parent.callLimited(call{function: "worker.ending_of", args: []value.Value{f.pid}})
	if err != nil {
		return err.Error()
	}
	return value.Str(how)
}

// End implements action.Process.
func (f *fork) End() {
	if f.connected && f.Alive() {
		_, _ = f.callLimited(call{function: "actions.finish"}) // the task has its result
	}
	if !f.Alive() && !f.reaped {
		f.kill()
	}
	_ = f.socket.Close() // which it takes for its cue
	f.bridge.handles.releaseAll(f.worker)
	if !f.reaped {
		f.parent.mutex.Lock()
		defer f.parent.mutex.Unlock()
		f.parent.finished = append(f.parent.finished, f.pid)
	}
}

// inMain makes a call in the main process, within the time that one call of a plugin has.
func (b *Bridge) inMain(c call) (value.Value, error) {
	m, err := b.main()
	if err != nil {
		return nil, err
	}
	return m.callLimited(c)
}

// prepare loads something in the main process, once, so that no fork has to. A fault is the task's to meet.
func (b *Bridge) prepare(function string, args ...value.Value) {
	key := function + value.Repr(value.Tuple(args))
	once, _ := b.prepared.LoadOrStore(key, &sync.Once{})
	once.(*sync.Once).Do(func() { _, _ = b.inMain(call{function: function, args: args}) })
}

// forkOf returns a session's process.
func (b *Bridge) forkOf(session *action.Session) (*fork, error) {
	process, err := session.Process(func() (action.Process, error) {
		m, err := b.main()
		if err != nil {
			return nil, err
		}
		return m.fork()
	})
	if err != nil {
		return nil, err
	}
	return process.(*fork), nil
}

// limited is the context of a call that no task's `timeout` reaches.
func (b *Bridge) limited() (context.Context, context.CancelFunc) {
	if seconds := b.options.Settings.PluginTimeout; seconds > 0 {
		return context.WithTimeout(b.ctx, time.Duration(seconds)*time.Second)
	}
	return context.WithCancel(b.ctx)
}
