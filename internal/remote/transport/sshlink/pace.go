package sshlink

import "io"

// burst is the most that a pacedWriter sends before it waits for sshd.
const burst = 256 << 10

// pacedWriter keeps sshd from running far ahead of the command that it feeds. sshd copies a channel's whole backlog
// each time that it grows, which triples the cost of an upload. A pause costs a round trip, so this is for near hosts.
type pacedWriter struct {
	to io.Writer
	// catchUp returns once sshd has handled all that was written.
	catchUp func()
	unpaced int
}

func (w *pacedWriter) Write(p []byte) (written int, err error) {
	for len(p) > 0 && err == nil {
		if w.unpaced == burst {
			w.catchUp()
			w.unpaced = 0
		}
		var n int
		n, err = w.to.Write(p[:min(len(p), burst-w.unpaced)])
		p, written, w.unpaced = p[n:], written+n, w.unpaced+n
	}
	return written, err
}
