package hostfs

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"encoding/hex"
	"fmt"
	"hash"
	"io"

	"goplay/internal/sdk/host"
)

// NewHash returns the hash that Python's hashlib has under this name, or nil.
func NewHash(algorithm string) hash.Hash {
	switch algorithm {
	case "md5":
		return md5.New()
	case "sha1":
		return sha1.New()
	case "sha224":
		return sha256.New224()
	case "sha256":
		return sha256.New()
	case "sha384":
		return sha512.New384()
	case "sha512":
		return sha512.New()
	case "sha3_224":
		return sha3.New224()
	case "sha3_256":
		return sha3.New256()
	case "sha3_384":
		return sha3.New384()
	case "sha3_512":
		return sha3.New512()
	}
	return nil
}

// Hex is a hash's sum so far.
func Hex(sum hash.Hash) string { return hex.EncodeToString(sum.Sum(nil)) }

// Digest hashes a file.
func Digest(h host.FileQueries, path, algorithm string) (string, error) {
	sum := NewHash(algorithm)
	if sum == nil {
		return "", fmt.Errorf("unknown checksum algorithm %s", algorithm)
	}
	if err := CopyTo(h, sum, path); err != nil {
		return "", err
	}
	return Hex(sum), nil
}

// CopyTo streams a file's content.
func CopyTo(h host.FileQueries, to io.Writer, path string) error {
	file, err := h.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(to, file)
	return err
}
