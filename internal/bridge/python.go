package bridge

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
)

// installation is the controller's Python.
type installation struct {
	python string
	// hasAnsible is false where no sign of Ansible was found. Python has the last word.
	hasAnsible bool
}

var installed = sync.OnceValue(func() installation {
	if chosen := os.Getenv("GOPLAY_PYTHON"); chosen != "" {
		return installation{chosen, true}
	}
	for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
		// goplay may stand in for any of Ansible's commands but this one.
		if script := filepath.Join(folder, "ansible-config"); filepath.IsAbs(folder) {
			if python, exists := interpreterOf(script); exists {
				return installation{python, true}
			}
		}
	}
	return installation{usualPython(), false}
})

// Python returns the interpreter of the installed Ansible, or else the python3 on PATH. It starts nothing.
func Python() string { return installed().python }

func usualPython() string {
	if path, err := exec.LookPath("python3"); err == nil {
		return path
	}
	return "/usr/bin/python3"
}

// interpreterOf reads the Python out of a script's first line, or out of the second, where pip puts a long path.
func interpreterOf(script string) (python string, exists bool) {
	file, err := os.Open(script)
	if err != nil {
		return "", false
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(bufio.NewReader(file), 1024)) // what can't be read names no interpreter
	match := regexp.MustCompile(`^#!(?:/bin/sh\n'''exec' "?| *(?:/usr/bin/env +)?)((?:/[^\n"]*?/)?python[\d.]*)[\s"]`).FindSubmatch(head)
	if match == nil {
		return usualPython(), true // a version manager's shim, which picks the same Python as its python3 does
	}
	python = string(match[1])
	if path, err := exec.LookPath(python); err == nil && !strings.Contains(python, "/") {
		return path, true
	}
	return python, true
}

// SitePackages finds the folders in which an installed Ansible keeps its collections, without starting Python.
var SitePackages = sync.OnceValue(func() (dirs []string) {
	var prefixes []string
	for _, program := range []string{Python(), "ansible-doc", "python3"} {
		if path, err := exec.LookPath(program); err == nil {
			prefixes = append(prefixes, filepath.Dir(filepath.Dir(path)))
			if real, err := filepath.EvalSymlinks(path); err == nil {
				prefixes = append(prefixes, filepath.Dir(filepath.Dir(real)))
			}
		}
	}
	for _, prefix := range append(prefixes, filepath.Join(os.Getenv("HOME"), ".local"), "/usr/local", "/usr") {
		found, _ := filepath.Glob(filepath.Join(prefix, "lib", "python3*", "*-packages")) // the pattern is valid
		dirs = append(dirs, found...)
	}
	return dirs
})
