package pypath

import (
	"io/fs"
	"os"

	"goplay/internal/py/pwd"
)

// Local is this process's files, variables and users, for the controller. A module passes its Host instead.
var Local local

type local struct{}

func (local) Environ() []string                      { return os.Environ() }
func (local) Lstat(path string) (fs.FileInfo, error) { return os.Lstat(path) }
func (local) Readlink(path string) (string, error)   { return os.Readlink(path) }

func (local) ReadDir(path string) ([]string, error) {
	folder, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	return folder.Readdirnames(0)
}

func (local) User(nameOrID string) (*pwd.User, error) { return pwd.Lookup(nameOrID), nil }
