// Package searchpath finds the files that tasks and lookups name by a relative path.
package searchpath

import (
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"strings"
)

// SubfolderKey is the key of a term by which a with_first_found loop says which subfolder its task searches.
const SubfolderKey = "_subfolder"

// SubfolderFor returns the subfolder in which with_first_found looks on behalf of a module.
func SubfolderFor(module string) string {
	switch {
	case strings.Contains(module, "template"):
		return "templates"
	case strings.Contains(module, "var"):
		return "vars"
	}
	return "files"
}

// NotFoundError says which file is missing, and where it was looked for. It is an fs.ErrNotExist.
type NotFoundError struct {
	Name     string
	Searched []string
}

func (e *NotFoundError) Error() string {
	message := "Could not find or access '" + e.Name + "'"
	if len(e.Searched) > 0 {
		message += "\nSearched in:\n\t" + strings.Join(e.Searched, "\n\t")
	}
	return message + " on the Ansible Controller.\n" +
		"If you are using a module and expect the file to exist on the remote, see the remote_src option"
}

func (e *NotFoundError) Unwrap() error { return fs.ErrNotExist }

// Find returns the first file or folder called name in dirs, trying each one's subfolder (files, templates, vars)
// before the folder itself. Pass the task's search path followed by the playbook's folder.
// An absolute name, or one that starts with ~, is not searched for. An error of settled ends the search.
func Find(dirs []string, subfolder, name string, settled func(path string) error) (string, error) {
	missing := &NotFoundError{Name: name}
	var candidates []string
	if !strings.HasPrefix(name, "~") && !filepath.IsAbs(name) {
		candidates = Candidates(dirs, subfolder, name)
		missing.Searched = candidates
	} else if path, err := filepath.Abs(ExpandUser(ExpandVars(name))); err == nil {
		candidates = []string{path}
	}
	for _, path := range candidates {
		if err := settled(path); err != nil {
			return "", err
		} else if exists(path) {
			return path, nil
		}
	}
	return "", missing
}

// Candidates lists the paths that Find tries for a relative name, in order. They are not cleaned, since a trailing
// slash and a ".." after a link both carry meaning.
func Candidates(dirs []string, subfolder, name string) []string {
	firstPart, _, _ := strings.Cut(name, "/")
	candidates := make([]string, 0, 2*len(dirs))
	for _, dir := range dirs {
		if absolute, err := filepath.Abs(dir); err == nil {
			dir = absolute
		}
		if parent := filepath.Dir(dir); strings.HasSuffix(parent, "/tasks") && inRole(dir) {
			candidates = append(candidates, Join(filepath.Dir(parent), subfolder, name), Join(parent, name))
		}
		if firstPart != subfolder {
			candidates = append(candidates, Join(dir, subfolder, name))
		}
		candidates = append(candidates, Join(dir, name))
	}
	return candidates
}

// inRole reports whether dir, a folder inside tasks/, sits beside or holds a role's entry point.
func inRole(dir string) bool {
	for _, folder := range []string{filepath.Dir(dir), dir, dir + "/tasks", dir + "/meta"} {
		for _, entry := range []string{"main.yml", "main.yaml", "main"} {
			if exists(filepath.Join(folder, entry)) {
				return true
			}
		}
	}
	return false
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Join is Python's os.path.join: an absolute part starts over, and nothing is cleaned.
func Join(path string, parts ...string) string {
	for _, part := range parts {
		switch {
		case path == "" || strings.HasPrefix(part, "/"):
			path = part
		case strings.HasSuffix(path, "/"):
			path += part
		default:
			path += "/" + part
		}
	}
	return path
}

// ExpandUser is Python's os.path.expanduser. An unknown user's ~name stays as it is.
func ExpandUser(path string) string {
	if !strings.HasPrefix(path, "~") {
		return path
	}
	name, _, _ := strings.Cut(path[1:], "/")
	home, known := os.LookupEnv("HOME")
	if name != "" || !known {
		account, err := user.Current()
		if name != "" {
			account, err = user.Lookup(name)
		}
		if err != nil {
			return path
		}
		home = account.HomeDir
	}
	if expanded := strings.TrimRight(home, "/") + path[1+len(name):]; expanded != "" {
		return expanded
	}
	return "/"
}

// ExpandVars is Python's os.path.expandvars. Unlike os.ExpandEnv it leaves an unset variable as it is.
func ExpandVars(text string) string {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(text, "$")
		out.WriteString(before)
		if !found {
			return out.String()
		}
		length := len(rest) - len(strings.TrimLeftFunc(rest, isNameCharacter))
		name := rest[:length]
		if end := strings.IndexByte(rest, '}'); strings.HasPrefix(rest, "{") && end > 0 {
			name, length = rest[1:end], end+1
		}
		replacement, set := os.LookupEnv(name)
		if !set {
			replacement = "$" + rest[:length]
		}
		out.WriteString(replacement)
		text = rest[length:]
	}
}

func isNameCharacter(r rune) bool {
	return r == '_' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
}
