package files

import (
	"bytes"
	"crypto/sha1"
	"errors"
	"fmt"
	"io"
	"os"

	"goplay/internal/base/value"
	"goplay/internal/format/vault"
	"goplay/internal/py/oserror"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/hostfs"
)

// heldLimit is the size up to which a file is read into memory. A larger one streams from the disk.
const heldLimit = 1 << 20

// source is content on the controller. What is decrypted or rendered never touches the disk.
type source struct {
	path    string
	name    string // inside a folder, if that isn't the last part of path
	size    int64
	perm    uint32
	content []byte
	held    bool
}

func heldSource(path string, content []byte) *source {
	return &source{path: path, content: content, size: int64(len(content)), held: true}
}

func permissions(info os.FileInfo) uint32 {
	perm := uint32(info.Mode().Perm())
	for flag, bit := range map[os.FileMode]uint32{os.ModeSetuid: 0o4000, os.ModeSetgid: 0o2000, os.ModeSticky: 0o1000} {
		if info.Mode()&flag != 0 {
			perm |= bit
		}
	}
	return perm
}

// openSource honours the task's `decrypt`.
func openSource(call *action.Call, path string) (*source, error) {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("could not find src=%s, it is not an ordinary file", path)
	}
	s := &source{path: path}
	var head []byte
	if err == nil {
		s.size, s.perm, s.held = info.Size(), permissions(info), info.Size() <= heldLimit
		if s.held {
			head, err = os.ReadFile(path)
		} else {
			head, err = readHead(path, 64)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("could not find src=%s, %s", path, oserror.Describe(err))
	}
	if vault.IsEncrypted(head) && flag(call.Args, "decrypt", true) {
		if head, _, err = call.ReadFile(path); errors.Is(err, vault.ErrNoSecrets) {
			return nil, &action.AbortError{Cause: fmt.Errorf("A vault password or secret must be specified to decrypt %s", path)}
		} else if err != nil {
			return nil, err
		}
		s.held = true
	}
	if s.held {
		s.content, s.size = head, int64(len(head))
	}
	return s, nil
}

func readHead(path string, length int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, length))
}

func (s *source) open() (io.ReadCloser, error) {
	if s.held {
		return io.NopCloser(bytes.NewReader(s.content)), nil
	}
	return os.Open(s.path)
}

func (s *source) payload() *module.Payload {
	return &module.Payload{Size: s.size, Open: s.open, Final: s.held}
}

func (s *source) copyTo(to io.Writer) error {
	content, err := s.open()
	if err != nil {
		return err
	}
	defer content.Close()
	_, err = io.Copy(to, content)
	return err
}

func (s *source) checksum() (string, error) {
	sum := sha1.New()
	err := s.copyTo(sum)
	return hostfs.Hex(sum), err
}

// addToDiff completes the diff whose first half the host gave.
func (s *source) addToDiff(result *value.Dict, header string, limit int) error {
	diffs, _ := value.AsItems(result.Value("diff"))
	if len(diffs) != 1 {
		return nil
	}
	half, ok := diffs[0].(*value.Dict)
	if !ok {
		return nil
	}
	diff := half.Copy()
	result.Set("diff", value.NewList(diff))
	if limit > 0 && s.size > int64(limit) {
		diff.Set("src_larger", limit)
		return nil
	}
	var content bytes.Buffer
	if err := s.copyTo(&content); err != nil {
		return err
	}
	if bytes.IndexByte(content.Bytes(), 0) >= 0 {
		diff.Set("src_binary", 1)
	} else {
		diff.Set("after_header", header).Set("after", value.Unsafe(content.String()))
	}
	return nil
}

func findSource(call *action.Call, name string) (*source, error) {
	path, err := call.FindFile("files", name)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, notAFile(path)
	}
	return openSource(call, path)
}

// notAFile is what Ansible says of a folder where it needs a file.
func notAFile(path string) error {
	return fmt.Errorf("Could not find or access '%s' on the Ansible Controller.\n"+
		"If you are using a module and expect the file to exist on the remote, see the remote_src option", path)
}
