// Package pyhttp is goplay's one HTTP client. It has the habits of Python's urllib, as Ansible sets that up: a URL is
// sent as it was written, and proxies, CA roots, .netrc and names are read afresh for each request.
package pyhttp

import (
	"context"
	"io"
	"io/fs"
	"net"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"goplay/internal/py/pypath"
	"goplay/internal/py/pysocket"
)

// Machine is where a request starts from.
type Machine interface {
	pypath.Environment
	OpenFile(path string) (*File, error)
	ReadDir(path string) ([]string, error)
	// Dial's timeout bounds the attempt at each of a name's addresses.
	Dial(ctx context.Context, network, address string, timeout time.Duration) (net.Conn, error)
}

// File is an open file of a Machine.
type File struct {
	io.ReadCloser
	Size     int64
	Modified time.Time
	Perm     fs.FileMode
	// Foreign says that it belongs to another user.
	Foreign bool
}

// Local is this process's machine.
var Local Machine = local{pypath.Local}

type local struct{ pypath.Environment }

func (local) ReadDir(path string) ([]string, error) { return pypath.Local.ReadDir(path) }

func (local) OpenFile(path string) (*File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	content, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	file := &File{ReadCloser: content, Size: info.Size(), Modified: info.ModTime(), Perm: info.Mode().Perm()}
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		file.Foreign = int(stat.Uid) != os.Getuid()
	}
	return file, nil
}

func (local) Dial(ctx context.Context, network, address string, timeout time.Duration) (net.Conn, error) {
	return pysocket.Dialer{Timeout: timeout}.Dial(ctx, network, address)
}

func readFile(m Machine, path string) ([]byte, error) {
	file, err := m.OpenFile(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}

func lookupEnv(m Machine, name string) (string, bool) {
	for _, entry := range slices.Backward(m.Environ()) {
		if text, found := strings.CutPrefix(entry, name+"="); found {
			return text, true
		}
	}
	return "", false
}

func getenv(m Machine, name string) string {
	text, _ := lookupEnv(m, name)
	return text
}

// rootStore is a Machine as TLS sees it.
type rootStore struct{ Machine }

func (s rootStore) Getenv(name string) string            { return getenv(s.Machine, name) }
func (s rootStore) ReadFile(path string) ([]byte, error) { return readFile(s.Machine, path) }
