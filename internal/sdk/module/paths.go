package module

import (
	"os"
	"strconv"
	"strings"

	"goplay/internal/sdk/host"
)

// ExpandPath expands $VARIABLES and a leading ~, as a Path parameter does.
func ExpandPath(h host.Host, path string) string { return expandPath(path, h.Getenv, h) }

// ExpandUser is Python's os.path.expanduser: it replaces a leading ~ or ~user, and leaves an unknown user as it is.
func ExpandUser(h host.Host, path string) string { return expandUser(path, h.Getenv, h) }

// ExpandVars is Python's os.path.expandvars: it replaces $NAME and ${NAME}, and leaves those that are not set.
func ExpandVars(h host.Host, text string) string {
	return expandVars(text, func(name string) (string, bool) {
		for _, entry := range h.Environ() {
			if v, found := strings.CutPrefix(entry, name+"="); found {
				return v, true
			}
		}
		return "", false
	})
}

// expandPath expands on h or, without one, on this machine with getenv's variables.
func expandPath(path string, getenv func(string) string, h host.Host) string {
	if !strings.ContainsAny(path, "$~") {
		return path
	}
	if h != nil {
		return ExpandUser(h, ExpandVars(h, path))
	}
	path = expandVars(path, func(name string) (string, bool) { return getenv(name), getenv(name) != "" })
	return expandUser(path, getenv, host.Local(host.Options{}))
}

func expandUser(path string, getenv func(string) string, accounts host.Accounts) string {
	if !strings.HasPrefix(path, "~") {
		return path
	}
	name, _, _ := strings.Cut(path[1:], "/")
	home := getenv("HOME")
	if name != "" || home == "" {
		key := name
		if key == "" {
			key = strconv.Itoa(os.Getuid())
		}
		user, err := accounts.User(key)
		if err != nil || user == nil || name != "" && user.Name != name {
			return path
		}
		home = user.Home
	}
	if expanded := strings.TrimRight(home, "/") + path[1+len(name):]; expanded != "" {
		return expanded
	}
	return "/"
}

func expandVars(text string, lookup func(name string) (string, bool)) string {
	var expanded strings.Builder
	for {
		before, rest, found := strings.Cut(text, "$")
		expanded.WriteString(before)
		if !found {
			return expanded.String()
		}
		name, length := variableAt(rest)
		if v, set := lookup(name); name != "" && set {
			expanded.WriteString(v)
		} else {
			expanded.WriteString("$" + rest[:length])
		}
		text = rest[length:]
	}
}

// variableAt reads NAME or {NAME} from the start of text.
func variableAt(text string) (name string, length int) {
	if end := strings.IndexByte(text, '}'); end > 0 && text[0] == '{' {
		return text[1:end], end + 1
	}
	rest := strings.TrimLeftFunc(text, func(r rune) bool {
		return r == '_' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
	})
	return text[:len(text)-len(rest)], len(text) - len(rest)
}
