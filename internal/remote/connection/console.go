package connection

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"goplay/internal/remote/transport"
)

// saysStarted is the marker that a command prints once it runs as the right user.
const saysStarted = "started"

// console follows a command through login banners and password prompts. What the command itself says is told from
// those by a random token, in lines of the form "TOKEN:words".
type console struct {
	token    string
	become   Become
	terminal bool
	// stdout and stderr keep what was not a marker.
	stdout, stderr transport.Tail
	// alsoStderr, if set, gets standard error too.
	alsoStderr io.Writer
	input      *bufio.Reader

	mu      sync.Mutex
	process transport.Process
	// errorLine is standard error's unfinished line.
	errorLine         []byte
	started, answered bool
	// verdict is why goplay hung up.
	verdict error
}

// maxLine is more than any marker or prompt, and bounds what a line without an end can cost.
const maxLine = 1024

func newConsole(b Become, terminal bool) *console {
	return &console{token: rand.Text(), become: b, terminal: terminal}
}

// announce is shell text that prints a marker. Its own text, which sudo may quote in an error, is no marker.
func (c *console) announce(words string) string { return "echo " + c.token + `":"` + words }

func (c *console) start(ctx context.Context, link transport.Link, command transport.Command) (err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	command.Terminal, command.Stderr = c.terminal, c
	if c.process, err = link.Start(ctx, command); err == nil {
		c.input = bufio.NewReaderSize(c.process, 16<<10)
	}
	return err
}

// Write receives standard error.
func (c *console) Write(p []byte) (int, error) {
	_, _ = c.stderr.Write(p) // a Tail can't fail
	c.mu.Lock()
	c.errorLine = append(c.errorLine, p...)
	c.errorLine = c.errorLine[max(bytes.LastIndexByte(c.errorLine, '\n')+1, len(c.errorLine)-maxLine):]
	if c.answerPrompt(c.errorLine) {
		c.errorLine = nil
	}
	c.mu.Unlock()
	if c.alsoStderr != nil {
		return c.alsoStderr.Write(p)
	}
	return len(p), nil
}

// answerPrompt gives the password once. The caller holds the lock.
func (c *console) answerPrompt(line []byte) (wasPrompt bool) {
	if c.started || c.process == nil || !c.become.active() || !c.become.Method.IsPrompt(&c.become, string(line), c.token) {
		return false
	}
	switch {
	case c.become.Password == "":
		c.hangUpLocked(c.become.missingPassword())
	case c.answered:
		c.hangUpLocked(c.become.wrongPassword())
	default:
		c.answered = true
		_, _ = io.WriteString(c.process, c.become.Password+"\n") // if it is gone, its output ends
	}
	return true
}

func (c *console) hangUpLocked(verdict error) {
	if c.verdict == nil {
		c.verdict = verdict
	}
	c.process.Close()
}

func (c *console) hangUp(verdict error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.hangUpLocked(verdict)
}

// next returns the words of the next marker. It is not ok once the output has ended.
func (c *console) next() (words string, ok bool) {
	var line []byte
	defer func() { _, _ = c.stdout.Write(line) }()
	for {
		next, err := c.input.ReadByte()
		if err != nil {
			return "", false
		}
		if line = append(line, next); next == '\n' {
			before, words, found := strings.Cut(string(line), c.token+":")
			if found {
				line = []byte(before)
				return strings.TrimSpace(words), true
			}
			_, _ = c.stdout.Write(line)
			line = line[:0]
		} else if len(line) > 2*maxLine {
			_, _ = c.stdout.Write(line[:maxLine])
			line = line[maxLine:]
		} else if c.input.Buffered() == 0 {
			c.mu.Lock()
			if c.answerPrompt(line) {
				line = line[:0]
			}
			c.mu.Unlock()
		}
	}
}

// awaitStart waits for the command to run as the right user.
func (c *console) awaitStart(timeout time.Duration) error {
	limit := timeout + 2*time.Second
	expired := fmt.Errorf("Timeout (%.0fs) waiting for privilege escalation prompt: ", limit.Seconds())
	if !c.become.active() { // Ansible would wait for ever on a slow login script
		limit = max(10*timeout, 2*time.Minute)
		expired = fmt.Errorf("the host's shell did not run a command within %s", limit)
	}
	clock := time.AfterFunc(limit, func() { c.hangUp(expired) })
	defer clock.Stop()
	if _, ok := c.next(); !ok {
		return c.failure()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.started = true
	return nil
}

// failure explains why the output ended.
func (c *console) failure() error {
	// Output ends a moment before the exit code comes, but a command that only closed it might never exit.
	clock := time.AfterFunc(5*time.Second, c.process.Close)
	defer clock.Stop()
	code, err := c.process.Wait()
	c.process.Close()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.verdict != nil {
		return c.verdict
	}
	if err != nil {
		return unreachable(err)
	}
	exit := &exitError{code: code, stdout: c.stdout.String(), stderr: c.stderr.String(), started: c.started}
	if reason := c.become.diagnose(exit.stdout+exit.stderr, c.answered, c.terminal); reason != nil && !c.started {
		return reason
	}
	return exit
}

// exitError says that a command ended before it had done its job, on a machine that is still there.
type exitError struct {
	code           int
	stdout, stderr string
	started        bool
}

func (e *exitError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("goplay's agent ended with code %d: %s%s", e.code, e.stdout, e.stderr))
}
