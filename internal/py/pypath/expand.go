package pypath

import (
	"cmp"
	"os"
	"slices"
	"strconv"
	"strings"

	"goplay/internal/py/pwd"
)

// Environment is what a process knows of its variables and of the machine's users.
type Environment interface {
	Environ() []string
	// User gives nil for a missing user.
	User(nameOrID string) (*pwd.User, error)
}

// Expand expands $VARIABLES and then a leading ~, as Ansible does in a path.
func Expand(env Environment, name string) string { return ExpandUser(env, ExpandVars(env, name)) }

// ExpandUser is os.path.expanduser: it replaces a leading ~ or ~user, and leaves an unknown user as it is.
func ExpandUser(env Environment, name string) string {
	if !strings.HasPrefix(name, "~") {
		return name
	}
	login, _, _ := strings.Cut(name[1:], "/")
	home, known := homeOf(env, login)
	if !known {
		return name
	}
	return cmp.Or(strings.TrimRight(home, "/")+name[1+len(login):], "/")
}

// homeOf takes an empty login for the current user.
func homeOf(env Environment, login string) (string, bool) {
	if login == "" {
		if home, set := LookupVariable(env.Environ(), "HOME"); set {
			return home, true
		}
	}
	user, err := env.User(cmp.Or(login, strconv.Itoa(os.Getuid())))
	// ~0 is not root's home: a number is no name.
	if err != nil || user == nil || login != "" && login != user.Name && login == strconv.Itoa(user.UID) {
		return "", false
	}
	return user.Home, true
}

// ExpandVars is os.path.expandvars: it replaces $NAME and ${NAME}, and leaves those that are not set.
func ExpandVars(env Environment, text string) string {
	if !strings.Contains(text, "$") {
		return text
	}
	variables := env.Environ()
	var expanded strings.Builder
	for {
		before, rest, found := strings.Cut(text, "$")
		expanded.WriteString(before)
		if !found {
			return expanded.String()
		}
		name, length := variableAt(rest)
		if content, set := LookupVariable(variables, name); set {
			expanded.WriteString(content)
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
	length = len(text) - len(rest)
	return text[:length], length
}

// LookupVariable is os.LookupEnv for a list of NAME=value, in which the last one counts.
func LookupVariable(variables []string, name string) (string, bool) {
	for _, entry := range slices.Backward(variables) {
		if key, content, _ := strings.Cut(entry, "="); key == name && name != "" {
			return content, true
		}
	}
	return "", false
}
