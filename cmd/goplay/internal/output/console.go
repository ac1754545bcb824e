// Package output turns a run's events into what people and other programs read.
package output

import (
	"bufio"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"goplay/internal/format/settings"
)

const (
	minColumns = 79
	// flushDelay batches the writes of a fast run, and is too short for a reader to notice.
	flushDelay = 20 * time.Millisecond
)

// Console owns standard output, standard error and the log file. It is safe for concurrent use.
type Console struct {
	settings *settings.Settings
	palette  palette
	columns  int
	// moduleWarnings is action_warnings.
	moduleWarnings bool
	stdoutIsTTY    bool
	// A guarded stream gets no control codes from the text that is printed.
	guardStdout, guardStderr bool
	// aroundNotice prints a warning or an error by calling show.
	aroundNotice func(kind string, show func())

	mu           sync.Mutex
	stdout       *bufio.Writer
	stderr       io.Writer
	flushPending bool
	log          *logFile
	said         map[string]bool
	status       statusLine
}

// NewConsole writes to the two streams. Close it to flush.
func NewConsole(s *settings.Settings, stdout, stderr io.Writer) *Console {
	c := &Console{
		settings: s,
		stdout:   bufio.NewWriterSize(stdout, 64<<10),
		stderr:   stderr,
		columns:  minColumns,
		said:     map[string]bool{},
	}
	c.moduleWarnings = switchOption(s, "ANSIBLE_ACTION_WARNINGS", "defaults", "action_warnings", true)
	var width int
	width, c.stdoutIsTTY = terminalWidth(stdout)
	_, c.guardStderr = terminalWidth(stderr)
	c.guardStdout = c.stdoutIsTTY
	c.aroundNotice = func(_ string, show func()) { show() }
	c.columns = max(minColumns, width-1)
	c.status.width = func() int { width, _ := terminalWidth(stdout); return width }
	if s.ForceColor || c.stdoutIsTTY && !s.NoColor && os.Getenv("TERM") != "dumb" {
		c.palette = newPalette(s)
	}
	if s.LogPath != "" {
		var err error
		if c.log, err = openLog(s); err != nil {
			c.Warn("log file at '" + s.LogPath + "' is not writeable and we cannot create it, aborting")
		}
	}
	return c
}

func terminalWidth(w io.Writer) (width int, isTerminal bool) {
	file, ok := w.(*os.File)
	if !ok {
		return 0, false
	}
	width, _, err := term.GetSize(int(file.Fd()))
	return width, err == nil
}

// Print writes a line to standard output.
func (c *Console) Print(text string) { c.print(plain, text) }

// Relay prints what a plugin printed, as it is and on the same stream. Ansible's Display has logged it, if it was meant to be.
func (c *Console) Relay(stderr bool, text string) {
	c.writeEnding(stderr, c.paint(stderr, plain, text), "")
}

// Verbose prints a line at that verbosity or above.
func (c *Console) Verbose(level int, text string) {
	if c.settings.Verbosity >= level {
		c.printTo(c.settings.VerboseToStderr, verboseTone, text)
	}
}

func (c *Console) print(t tone, text string) { c.printTo(false, t, text) }

// printTo ends the text with a newline, unless it has one.
func (c *Console) printTo(stderr bool, t tone, text string) {
	text = strings.TrimSuffix(text, "\n")
	c.write(stderr, c.paint(stderr, t, text))
	c.log.write(t, text)
}

// printPainted prints pieces that went through paint already.
func (c *Console) printPainted(painted, logged string) {
	c.write(false, strings.TrimSuffix(painted, "\n"))
	c.log.write(plain, strings.TrimSuffix(logged, "\n"))
}

// paint colours text, and keeps whatever control codes it holds from a terminal.
func (c *Console) paint(stderr bool, t tone, text string) string {
	if stderr && c.guardStderr || !stderr && c.guardStdout {
		text = showControls(text)
	}
	return c.palette.paint(t, text)
}

func (c *Console) write(stderr bool, line string) { c.writeEnding(stderr, line, "\n") }

// writeEnding ignores errors: a reader that went away must not stop a run halfway.
func (c *Console) writeEnding(stderr bool, text, ending string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.status.erase(c.stdout)
	if stderr {
		_ = c.stdout.Flush()
		_, _ = io.WriteString(c.stderr, text+ending)
	} else {
		_, _ = c.stdout.WriteString(text)
		_, _ = c.stdout.WriteString(ending)
	}
	c.flushSoon()
}

func (c *Console) writeRaw(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, _ = c.stdout.WriteString(text)
	c.flushSoon()
}

func (c *Console) flushSoon() {
	if !c.flushPending {
		c.flushPending = true
		time.AfterFunc(flushDelay, c.Flush)
	}
}

// Flush writes what is buffered.
func (c *Console) Flush() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.flushPending = false
	c.status.draw(c.stdout)
	_ = c.stdout.Flush()
}

// Close flushes, and closes the log.
func (c *Console) Close() {
	c.Yield()
	c.log.close()
}

func (c *Console) banner(title string) {
	title = strings.TrimSpace(title)
	c.Print("\n" + title + " " + strings.Repeat("*", max(3, c.columns-textWidth(title))))
}

// firstTime reports whether key is new.
func (c *Console) firstTime(key string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	first := !c.said[key]
	c.said[key] = true
	return first
}
