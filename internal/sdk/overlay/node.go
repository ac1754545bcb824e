package overlay

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"io/fs"

	"goplay/internal/sdk/host"
)

// maxContent is the largest file whose content is kept. Of a larger one only the digest is.
const maxContent = 256 << 10

// Node is a file, a folder or a link.
type Node struct {
	host.FileInfo
	Gone bool `json:",omitempty"`
	// OnDisk says that its content, or a folder's entries, are still those on the disk.
	OnDisk  bool   `json:",omitempty"`
	Content []byte `json:",omitempty"`
	// Digest stands for content that is too large to keep, or can't be read.
	Digest       string            `json:",omitempty"`
	Target       string            `json:",omitempty"`
	Xattrs       map[string][]byte `json:",omitempty"`
	Owner, Group string            `json:",omitempty"`
	// Touched says that its times were set. ByAccountTool says that only useradd and the like would write it.
	Touched, ByAccountTool bool `json:",omitempty"`
}

func (n *Node) isSpecial() bool { return n.Type&^(fs.ModeDir|fs.ModeSymlink) != 0 }

// fill gives the node its content, or the digest of too much.
func (n *Node) fill(content io.Reader) (err error) {
	hash := sha256.New()
	content = io.TeeReader(content, hash)
	if n.Content, err = io.ReadAll(io.LimitReader(content, maxContent+1)); err != nil {
		return err
	}
	rest, err := io.Copy(io.Discard, content)
	n.OnDisk, n.Digest = false, ""
	n.Size = int64(len(n.Content)) + rest
	if n.Size > maxContent {
		n.Content, n.Digest = nil, hex.EncodeToString(hash.Sum(nil))
	}
	return err
}
