package files

import (
	"crypto/md5"
	"crypto/sha1"
	"errors"
	"hash"
	"io"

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
	v.missing -= int64(n)
	v.sha1.Write(buffer[:n])
	v.md5.Write(buffer[:n])
	if !errors.Is(err, io.EOF) {
		return n, err
	}
	if actual := hostfs.Hex(v.sha1); v.expected != "" && actual != v.expected {
		return n, mismatch(actual, v.expected)
	} else if v.expected == "" && v.missing > 0 {
		return n, io.ErrUnexpectedEOF
	}
	return n, err
}
