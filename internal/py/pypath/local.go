package pypath

import (
	"io/fs"
	"os"
	"os/user"
	"strconv"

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

func (local) User(nameOrID string) (*pwd.User, error) {
	account, err := user.Lookup(nameOrID)
	if err != nil {
		account, err = user.LookupId(nameOrID)
	}
	if err != nil {
		return nil, nil
	}
	uid, _ := strconv.Atoi(account.Uid)
	gid, _ := strconv.Atoi(account.Gid)
	return &pwd.User{Name: account.Username, UID: uid, GID: gid, Comment: account.Name, Home: account.HomeDir}, nil
}
