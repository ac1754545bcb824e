package sshlink

import (
	"bytes"
	"net"
	"sync/atomic"
	"time"
)

// watchedConn notes when the host last spoke, and closes itself if the host falls silent during the login.
// It uses a timer, as a connection through a bastion or a command has no deadlines.
type watchedConn struct {
	net.Conn
	heard, greeted, timedOut, ended atomic.Bool
	// patience is the silence allowed, in nanoseconds. It is zero while the clock is stopped.
	patience atomic.Int64
	clock    *time.Timer
	// hurried asks for prompt acknowledgements; see acknowledgeNow.
	hurried atomic.Bool
}

func watchConn(conn net.Conn, patience time.Duration) *watchedConn {
	w := &watchedConn{Conn: conn}
	w.patience.Store(int64(patience))
	w.hurried.Store(true)
	w.clock = time.AfterFunc(patience, func() {
		if w.patience.Load() != 0 {
			w.timedOut.Store(true)
			conn.Close()
		}
	})
	return w
}

func (w *watchedConn) Read(p []byte) (int, error) {
	n, err := w.Conn.Read(p)
	if err != nil {
		w.ended.Store(true)
		return n, err
	}
	w.heard.Store(true)
	if !w.greeted.Load() {
		w.greeted.Store(bytes.Contains(p[:n], []byte("SSH-")))
	}
	if patience := w.patience.Load(); patience != 0 {
		w.clock.Reset(time.Duration(patience))
	}
	if tcp, ok := w.Conn.(*net.TCPConn); ok && w.hurried.Load() {
		acknowledgeNow(tcp)
	}
	return n, nil
}

func (w *watchedConn) Write(p []byte) (int, error) {
	n, err := w.Conn.Write(p)
	if err != nil {
		w.ended.Store(true)
	}
	return n, err
}

func (w *watchedConn) startClock(patience time.Duration) {
	w.patience.Store(int64(patience))
	w.clock.Reset(patience)
}

func (w *watchedConn) stopClock() {
	w.patience.Store(0)
	w.clock.Stop()
}
