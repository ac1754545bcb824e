package files

import (
	"crypto/md5"
	"crypto/sha1"
	"errors"
	"hash"
	"io"
	"sync"

	"goplay/modules/internal/hostfs"
)

// verifier hashes what passes through it, and turns the end of a short or altered stream into an error, so that the
// file never moves into place.
type verifier struct {
	content   io.Reader
	missing   int64
	expected  string
	sha1, md5 hash.Hash
}

func newVerifier(content io.Reader, size int64, checksum string) *verifier {
	return &verifier{content: content, missing: size, expected: checksum, sha1: sha1.New(), md5: md5.New()}
}

func (v *verifier) Read(buffer []byte) (int, error) {
	n, err := v.content.Read(buffer)
	v.md5.Write(buffer[:n])
	return n, v.note(buffer[:n], err)
}

// WriteTo sizes its buffers to the file. For a large one, MD5, the slowest step, runs beside the others.
func (v *verifier) WriteTo(to io.Writer) (written int64, err error) {
	const chunk = 256 << 10
	if v.missing < 4*chunk {
		return io.CopyBuffer(struct{ io.Writer }{to}, struct{ io.Reader }{v}, make([]byte, min(max(v.missing, 512), chunk)))
	}
	var hashing sync.WaitGroup
	defer hashing.Wait()
	for buffers := [2][]byte{make([]byte, chunk), make([]byte, chunk)}; ; buffers[0], buffers[1] = buffers[1], buffers[0] {
		n, readErr := v.content.Read(buffers[0])
		data := buffers[0][:n]
		hashing.Wait()
		hashing.Go(func() { v.md5.Write(data) })
		if _, err := to.Write(data); err != nil {
			return written, err
		}
		written += int64(n)
		if err := v.note(data, readErr); errors.Is(err, io.EOF) {
			return written, nil
		} else if err != nil {
			return written, err
		}
	}
}

func (v *verifier) note(data []byte, err error) error {
	v.missing -= int64(len(data))
	v.sha1.Write(data)
	if !errors.Is(err, io.EOF) {
		return err
	}
	if actual := hostfs.Hex(v.sha1); v.expected != "" && actual != v.expected {
		return mismatch(actual, v.expected)
	} else if v.expected == "" && v.missing > 0 {
		return io.ErrUnexpectedEOF
	}
	return err
}
