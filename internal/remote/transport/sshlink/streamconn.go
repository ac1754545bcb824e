package sshlink

import (
	"errors"
	"io"
	"net"
	"time"
)

// streamConn is as much of a net.Conn as SSH needs.
type streamConn struct {
	io.Reader
	io.Writer
	close func()
}

func (c streamConn) Close() error {
	c.close()
	return nil
}

func (streamConn) LocalAddr() net.Addr              { return &net.TCPAddr{} }
func (streamConn) RemoteAddr() net.Addr             { return &net.TCPAddr{} }
func (streamConn) SetDeadline(time.Time) error      { return errors.ErrUnsupported }
func (streamConn) SetReadDeadline(time.Time) error  { return errors.ErrUnsupported }
func (streamConn) SetWriteDeadline(time.Time) error { return errors.ErrUnsupported }

// interruptible makes Close end a Read at once. An SSH channel's own Read lasts until the other side agrees.
func interruptible(channel io.ReadWriteCloser) streamConn {
	reader, writer := io.Pipe()
	go func() {
		_, err := io.Copy(writer, channel)
		writer.CloseWithError(err)
	}()
	return streamConn{Reader: reader, Writer: channel, close: func() {
		reader.Close()
		go channel.Close()
	}}
}
