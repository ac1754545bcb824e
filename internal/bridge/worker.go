package bridge

import (
	"bufio"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"strings"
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

// worker is one Python process. It serves one call at a time, during which it may ask questions.
type worker struct {
	bridge   *Bridge
	process  *exec.Cmd
	requests *os.File
	replies  *bufio.Reader
	// ended is closed once the process has been waited for.
	ended chan struct{}
	// knows is the view of the folders that it was last told of.
	knows  *view
	broken bool
}

// call is a function of the Python package, with its arguments.
type call struct {
	function string
	args     []value.Value
	// trust is packer's.
	trust bool
	// answer, if set, serves the questions that are particular to this call.
	answer func(question string, args []value.Value) (value.Value, error)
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

func (b *Bridge) startWorker() (*worker, error) {
	theirRequests, requests, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirRequests.Close()
	replies, theirReplies, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, requests.Close())
	}
	defer theirReplies.Close()

	process := workerCommand()
	process.ExtraFiles, process.WaitDelay = []*os.File{theirRequests, theirReplies}, grace
	process.Stdout = printer(func(text string) { b.options.Print(false, text) })
	process.Stderr = printer(func(text string) { b.options.Print(true, text) })
	// An interrupt is goplay's to handle, and a group can be killed whole.
	process.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := process.Start(); err != nil {
		_, _ = requests.Close(), replies.Close()
		return nil, fmt.Errorf("this plugin needs Python on the controller, and goplay could not start it (%w). "+
			"Install it with `apt-get install python3` or `dnf install python3`, or set GOPLAY_PYTHON", err)
	}
	w := &worker{bridge: b, process: process, requests: requests, replies: bufio.NewReaderSize(replies, 1<<16), ended: make(chan struct{})}
	go func() {
		_ = process.Wait() // a call that it interrupts reports how it ended
		close(w.ended)
		// A child of the plugin's may hold the other end open.
		time.AfterFunc(grace, func() { _ = replies.Close() })
	}()
	_, _ = requests.Write(packageSources()) // the first call meets the same failure
	return w, nil
}

// stop lets the worker finish what plugins left for its exit, within reason.
func (w *worker) stop() {
	_ = w.requests.Close()
	w.killUnlessEnded()
}

func (w *worker) killUnlessEnded() {
	select {
	case <-w.ended:
	case <-time.After(grace):
		_ = syscall.Kill(-w.process.Process.Pid, syscall.SIGKILL) // it may have ended by now
		<-w.ended
	}
}

func (w *worker) call(ctx context.Context, c call) (value.Value, error) {
	if current := w.bridge.folders.current.Load(); w.knows != current {
		w.knows = current
		if _, err := w.call(ctx, call{function: "project.configure", args: []value.Value{w.bridge.configuration(current)}}); err != nil {
			w.broken = true
			return nil, err
		}
	}
	disarm := context.AfterFunc(ctx, func() {
		_ = w.process.Process.Signal(syscall.SIGUSR1) // it may have ended by now
		w.killUnlessEnded()
	})
	result, err := w.converse(c)
	w.broken = !disarm() || w.broken
	return result, err
}

func (w *worker) converse(c call) (value.Value, error) {
	values := packer{trust: c.trust}
	line, err := values.line(append([]value.Value{c.function}, c.args...)...)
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
			return args[0], nil
		case "failed":
			return nil, pluginError(args[0].(*value.Dict))
		case "print":
			w.bridge.options.Print(value.Truthy(args[0]), value.Str(args[1]))
		case "warn":
			w.bridge.options.Warn(value.Str(args[0]))
		default:
			values.trust = true
			answer, err := w.answer(c, values.lazy, kind, args)
			if err == nil {
				line, err = values.line(answer, nil)
			}
			if asked, ok := errors.AsType[*value.Unknown](err); ok {
				unknown = asked
			}
			if err != nil {
				line, _ = values.line(nil, err.Error()) // text always encodes
			}
		}
	}
}

// exchange sends line, unless it is empty, and reads the next message.
func (w *worker) exchange(line string) ([]value.Value, error) {
	if line != "" {
		if _, err := io.WriteString(w.requests, line); err != nil {
			return nil, err
		}
	}
	reply, err := w.replies.ReadBytes('\n')
	if err != nil {
		return nil, err
	}
	return unpackLine(reply)
}

func (w *worker) lost() error {
	w.broken = true
	w.stop()
	return fmt.Errorf("the plugin's Python ended before it had an answer (%s)", w.process.ProcessState)
}

func (w *worker) answer(c call, lazy []action.Variables, question string, args []value.Value) (value.Value, error) {
	switch question {
	case "keys":
		return value.ListOf(lazy[args[0].(int)].Keys()), nil
	case "item":
		item, found, err := lazy[args[0].(int)].Item(value.Str(args[1]))
		if !found {
			return nil, err
		}
		return value.NewList(item), err
	case "read":
		content, wasVault, err := w.bridge.options.Loader.Read(value.Str(args[0]))
		return value.Tuple{value.Bytes(content), !wasVault}, err
	case "load":
		data, _, err := w.bridge.options.Loader.Load(value.Str(args[0]))
		return data, err
	}
	if c.answer == nil {
		return nil, errors.New("only an action plugin can reach a host")
	}
	return c.answer(question, args)
}

func pluginError(report *value.Dict) error {
	err := &PluginError{
		message: report.Text("message"), text: report.Text("text"), class: report.Text("class"),
		traceback: report.Text("trace"), undefined: report.True("undefined"),
	}
	if line, _ := report.Value("line").(int); line > 0 {
		err.place = &diag.Error{Pos: diag.Pos{File: report.Text("file"), Line: int32(line), Column: 1}, Message: err.message}
	}
	return err
}
