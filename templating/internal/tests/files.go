package tests

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"goplay/internal/base/value"
	"goplay/internal/format/input"
	"goplay/internal/format/vault"
	"goplay/templating/internal/py"
)

func pathOf(input Value) (string, error) {
	path, ok := value.AsString(input)
	if !ok {
		return "", py.TypeErrorf("path should be string, bytes or os.PathLike, not %s", value.TypeName(input))
	}
	return path, nil
}

func onName(holds func(path string) bool) test { return pathTest(holds, false) }
func onPath(holds func(path string) bool) test { return pathTest(holds, true) }

func pathTest(holds func(path string) bool, onDisk bool) test {
	return func(c Context, input Value, args Args) (bool, error) {
		path, err := pathOf(input)
		if err == nil && onDisk {
			err = c.Settled(path)
		}
		return err == nil && holds(path), cmp.Or(err, args.Bind())
	}
}

func hasMode(stat func(string) (fs.FileInfo, error), holds func(fs.FileMode) bool) test {
	return onPath(func(path string) bool {
		info, err := stat(path)
		return err == nil && holds(info.Mode())
	})
}

func anyMode(fs.FileMode) bool { return true }

func isLink(mode fs.FileMode) bool { return mode&fs.ModeSymlink != 0 }

func isMount(path string) bool {
	var here, above syscall.Stat_t
	if syscall.Lstat(path, &here) != nil || here.Mode&syscall.S_IFMT != syscall.S_IFDIR || syscall.Stat(path+"/..", &above) != nil {
		return false
	}
	return here.Dev != above.Dev || here.Ino == above.Ino
}

func sameFile() test {
	return binary("f2", func(a, b Value) (bool, error) {
		var files [2]fs.FileInfo
		for i, v := range []Value{a, b} {
			path, err := pathOf(v)
			if err != nil {
				return false, err
			}
			if files[i], err = os.Stat(path); err != nil {
				return false, err
			}
		}
		return os.SameFile(files[0], files[1]), nil
	})
}

func isVaultedFile(_ Context, name Value, args Args) (bool, error) {
	path, err := pathOf(name)
	if err = cmp.Or(err, args.Bind()); err != nil {
		return false, err
	}
	content, err := input.ReadFile(path)
	if err != nil {
		return false, fmt.Errorf("Cannot test if the file '%s' is a vault: %w", path, err)
	}
	return vault.IsEncrypted(content), nil
}
