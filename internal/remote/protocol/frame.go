// Package protocol is what the controller and the agent say to each other: requests and byte streams, multiplexed over
// one pair of pipes. Only the controller opens streams, and it trusts nothing that the agent sends.
package protocol

import (
	"encoding/binary"
	"fmt"
	"io"
)

// Version changes whenever the two sides would no longer understand each other.
const Version = "4"

// MaxMessage is the size limit of one request or result. Files travel as streams, which have no limit.
const MaxMessage = 257 << 20 // both of a command's streams at their limit, and the rest of its result

const (
	headerSize = 9 // kind, stream, length
	maxFrame   = 128 << 10
	// window is how much may wait unread in one stream, which bounds the receiver's memory.
	window = 4 << 20
	// frameCost is charged for each frame, so that empty ones fill the window too.
	frameCost = 64
)

type kind byte

const (
	// These open a stream.
	kindCall kind = iota + 1
	kindSeries
	kindDownload
	kindDial
	kindDoubt // goes before one of the above
	kindPing

	kindData
	kindEnd
	kindError
	kindResult
	kindStdout
	kindStderr
	kindWantPayload
	kindStale

	// These are outside flow control.
	kindCredit
	kindCancel // of stream 0, it ends the session
	kindHeartbeat

	// flagMore says that the message goes on in the stream's next frame.
	flagMore kind = 0x80
)

func (k kind) opens() bool {
	k &^= flagMore
	return k >= kindCall && k <= kindPing
}

type frame struct {
	kind   kind
	stream uint32
	body   []byte
}

func (f frame) cost() int { return len(f.body) + frameCost }

func (f frame) appendTo(buffer []byte) []byte {
	buffer = append(buffer, byte(f.kind))
	buffer = binary.BigEndian.AppendUint32(buffer, f.stream)
	buffer = binary.BigEndian.AppendUint32(buffer, uint32(len(f.body)))
	return append(buffer, f.body...)
}

func readFrame(from io.Reader) (frame, error) {
	var header [headerSize]byte
	if _, err := io.ReadFull(from, header[:]); err != nil {
		return frame{}, err
	}
	f := frame{kind: kind(header[0]), stream: binary.BigEndian.Uint32(header[1:])}
	size := binary.BigEndian.Uint32(header[5:])
	if plain := f.kind &^ flagMore; size > maxFrame || plain == 0 || plain > kindHeartbeat {
		return frame{}, fmt.Errorf("%w: %q does not begin a frame", ErrViolation, header[:])
	}
	f.body = make([]byte, size)
	_, err := io.ReadFull(from, f.body)
	return f, err
}
