package output

import "bufio"

// statusLine is the last line of a terminal, which is erased before anything else is written there.
// Its methods need the console's lock.
type statusLine struct {
	text   string
	width  func() int
	shown  bool
	paused bool
}

func (s *statusLine) erase(w *bufio.Writer) {
	if s.shown {
		_, _ = w.WriteString("\r\x1b[K")
		s.shown = false
	}
}

func (s *statusLine) draw(w *bufio.Writer) {
	if s.text == "" || s.shown || s.paused {
		return
	}
	// A line that wrapped could not be erased.
	_, _ = w.WriteString("\x1b[7m" + truncate(s.text, s.width()-1) + "\x1b[0m")
	s.shown = true
}

func (c *Console) setStatus(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if text != c.status.text {
		c.status.erase(c.stdout)
		c.status.text = text
		c.flushSoon()
	}
}

// Yield flushes and leaves the terminal to a prompt, until resume is called.
func (c *Console) Yield() (resume func()) {
	pause := func(paused bool) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.status.erase(c.stdout)
		c.status.paused = paused
		_ = c.stdout.Flush()
	}
	pause(true)
	return func() { pause(false) }
}
