package installation

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

var (
	errNotAnsible = errors.New("the command is missing, or leads to goplay")
	errUnreadable = errors.New("the command is a program that can't be followed")
)

// start is what a command comes down to: a Python, and the script that it is given unless that is a module.
type start struct {
	python Python
	script string
}

// trail is what the wrappers so far have done. A nil trail is the process's own environment.
type trail struct {
	variables map[string]string
	visited   []string
}

func (t *trail) getenv(name string) string {
	if t != nil {
		if text, set := t.variables[name]; set {
			return text
		}
	}
	return os.Getenv(name)
}

// through returns a copy of the trail that has also passed this file.
func (t *trail) through(file string) *trail {
	next := &trail{variables: map[string]string{}, visited: []string{file}}
	if t != nil {
		maps.Copy(next.variables, t.variables)
		next.visited = append(next.visited, t.visited...)
	}
	return next
}

// follow goes through links, shims and wrappers to the Python that a command starts.
func follow(command string, before *trail) (start, error) {
	file, err := filepath.EvalSymlinks(command)
	if err != nil || !isProgram(file) || isGoplay(file) {
		return start{}, errNotAnsible
	}
	if before != nil && slices.Contains(before.visited, file) {
		return start{}, errNotAnsible
	}
	t := before.through(file)
	text := head(file)
	if !strings.HasPrefix(text, "#!") {
		if isPythonName(command) || isPythonName(file) {
			return start{python: Python{Path: command, variables: t.variables}}, nil
		}
		return start{}, errUnreadable
	}
	firstLine, _, _ := strings.Cut(text[2:], "\n")
	words := t.skipEnv(strings.Fields(firstLine))
	switch {
	case len(words) == 0:
		return start{}, errUnreadable
	case isPythonName(words[0]):
		return t.startPython(words[0], append(words[1:], file))
	case slices.Contains([]string{"sh", "bash", "dash", "ksh", "zsh"}, filepath.Base(words[0])):
		return t.followWrapper(command, text)
	}
	return start{}, errUnreadable
}

// run follows a program that is named as in a shell.
func (t *trail) run(name string) (start, error) {
	if strings.Contains(name, "/") {
		return follow(name, t)
	}
	for _, folder := range filepath.SplitList(t.getenv("PATH")) {
		started, err := follow(filepath.Join(folder, name), t)
		if !errors.Is(err, errNotAnsible) {
			return started, err
		}
	}
	return start{}, errNotAnsible
}

func (t *trail) startPython(name string, arguments []string) (start, error) {
	started, err := t.run(name)
	if err != nil {
		// The library may still be beside the script.
		started = start{python: Python{Path: name, variables: t.variables}}
	}
	for _, argument := range arguments {
		if argument == "-m" || argument == "-c" {
			break
		}
		if !strings.HasPrefix(argument, "-") {
			started.script, _ = filepath.EvalSymlinks(argument) // empty if it is no file
			break
		}
		started.python.addFlags(argument)
	}
	return started, nil
}

// skipEnv drops a leading `env` with its options, and notes the variables that it sets.
func (t *trail) skipEnv(words []string) []string {
	if len(words) == 0 || filepath.Base(words[0]) != "env" {
		return words
	}
	for i, word := range words[1:] {
		name, text, assigns := strings.Cut(word, "=")
		if assigns {
			t.variables[name] = text
		} else if !strings.HasPrefix(word, "-") {
			return words[i+1:]
		}
	}
	return nil
}

func isPythonName(path string) bool {
	name := strings.TrimPrefix(filepath.Base(path), "platform-")
	return strings.HasPrefix(name, "python") || strings.HasPrefix(name, "pypy")
}

// isGoplay recognises this program, a copy of it by its size, and another build by its name.
func isGoplay(file string) bool {
	if strings.HasPrefix(filepath.Base(file), "goplay") {
		return true
	}
	executable, _ := os.Executable() // without it, Stat fails
	self, err := os.Stat(executable)
	if err != nil {
		return false
	}
	info, err := os.Stat(file)
	return err == nil && info.Size() == self.Size()
}
