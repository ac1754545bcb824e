package settings

import (
	"os"
	"os/user"
	"path/filepath"
	"strings"
)

func (from source) resolvePath(path string) string {
	if strings.Contains(path, "{{CWD}}") {
		path = strings.ReplaceAll(path, "{{CWD}}", AbsolutePath("."))
	}
	if path = expand(path); from.pos.Known() && !filepath.IsAbs(path) {
		return filepath.Join(filepath.Dir(from.pos.File), path)
	}
	return absolute(path)
}

// AbsolutePath expands ~ and $VARIABLES in a path that the user gave, and makes it absolute. Links stay as they are.
func AbsolutePath(path string) string { return absolute(expand(path)) }

func absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	// Python asks the kernel for the working folder, where Go would trust $PWD and its links.
	dir, _ := os.Getwd()
	if physical, err := filepath.EvalSymlinks(dir); err == nil {
		dir = physical
	}
	return filepath.Join(dir, path)
}

func expand(path string) string {
	if original := path; strings.Contains(path, "$") {
		path = os.Expand(path, func(name string) string {
			if text, ok := os.LookupEnv(name); ok {
				return text
			}
			if strings.Contains(original, "${"+name+"}") {
				return "${" + name + "}"
			}
			return "$" + name
		})
	}
	if !strings.HasPrefix(path, "~") {
		return path
	}
	name, rest, _ := strings.Cut(path[1:], "/")
	if home := os.Getenv("HOME"); name == "" && home != "" {
		return filepath.Join(home, rest)
	}
	find := user.Current
	if name != "" {
		find = func() (*user.User, error) { return user.Lookup(name) }
	}
	if account, err := find(); err == nil {
		return filepath.Join(account.HomeDir, rest)
	}
	return path
}
