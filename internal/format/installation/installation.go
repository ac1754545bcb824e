// Package installation finds the Ansible that is installed on the controller. It reads files, and starts no program.
package installation

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Installation is a Python, and the Ansible that it would import if there is one.
type Installation struct {
	Python Python
	// Version and Library, the folder that holds the package `ansible`, are empty where there is no Ansible.
	Version, Library string
	// Source is the command or the interpreter that led to it.
	Source string
	// Unreadable is a command of Ansible's that came earlier, and whose release could not be told.
	Unreadable string
}

// Current returns the installation that this process's environment leads to.
var Current = sync.OnceValue(func() Installation { return find(os.Args[0]) })

func find(calledAs string) Installation {
	chosen := os.Getenv("GOPLAY_PYTHON")
	if chosen == "" {
		return findByCommands(calledAs)
	}
	own := ofPython(newPython(chosen))
	if own.Version != "" {
		return own
	}
	// The job's release is still that of its commands, though plugins can't import it.
	found := findByCommands(calledAs)
	found.Python, found.Library = own.Python, ""
	return found
}

func findByCommands(calledAs string) Installation {
	unreadable := ""
	for _, command := range commands(calledAs) {
		found, err := ofCommand(command)
		if err == nil {
			found.Source, found.Unreadable = command, unreadable
			return found
		}
		if errors.Is(err, errUnreadable) {
			unreadable = cmp.Or(unreadable, command)
		}
	}
	found := ofPython(newPython("python3"))
	found.Unreadable = unreadable
	return found
}

// commands lists Ansible's commands, starting with the one that a job would have run without goplay.
func commands(calledAs string) []string {
	folders := filepath.SplitList(os.Getenv("PATH"))
	if strings.HasPrefix(filepath.Base(calledAs), "ansible") && strings.Contains(calledAs, "/") {
		folders = slices.Insert(folders, 0, filepath.Dir(calledAs))
	}
	var likely, others []string
	for _, folder := range folders {
		folder, _ = filepath.Abs(folder) // without a working folder it is empty, and holds nothing
		playbook := filepath.Join(folder, "ansible-playbook")
		// goplay has no ansible-console, so that one is left where its links have replaced the rest.
		siblings := []string{filepath.Join(folder, "ansible-config"), filepath.Join(folder, "ansible-console")}
		if isProgram(playbook) {
			likely = append(append(likely, playbook), siblings...)
		} else {
			others = append(others, siblings...)
		}
	}
	return slices.Concat(likely, others)
}

// RealPlaybookCommand returns the first ansible-playbook on PATH that doesn't lead to goplay, or "".
func RealPlaybookCommand() string {
	for _, command := range commands("") {
		if filepath.Base(command) != "ansible-playbook" {
			continue
		}
		if _, err := follow(command, nil); !errors.Is(err, errNotAnsible) {
			return command
		}
	}
	return ""
}

func ofCommand(command string) (Installation, error) {
	started, err := follow(command, nil)
	if err != nil {
		return Installation{}, err
	}
	if found := ofPython(started.python); found.Version != "" {
		return found, nil
	}
	if started.script == "" {
		return Installation{}, errUnreadable
	}
	// The script finds its library by means of its own, or is in an environment that has not been activated.
	if own := filepath.Join(filepath.Dir(started.script), "python3"); isProgram(own) {
		if found := ofPython(newPython(own)); found.Version != "" {
			return found, nil
		}
	}
	for _, library := range librariesNear(started.script) {
		if version := versionIn(library); version != "" {
			return Installation{Python: started.python, Version: version, Library: library}, nil
		}
	}
	return Installation{}, errUnreadable
}

// librariesNear lists where a source checkout, or a package with a prefix of its own, keeps what a script imports.
func librariesNear(script string) []string {
	if library, _, inside := strings.Cut(script, "/ansible/cli/"); inside {
		return []string{library}
	}
	lib := filepath.Join(script, "..", "..", "lib")
	libraries := []string{lib}
	for _, name := range namesIn(lib, "python") {
		libraries = append(libraries, filepath.Join(lib, name, "site-packages"))
	}
	return libraries
}

func ofPython(python Python) Installation {
	for library := range python.SearchPath() {
		if version := versionIn(library); version != "" {
			return Installation{Python: python, Version: version, Library: library, Source: python.Path}
		}
	}
	return Installation{Python: python}
}

var versionLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^__version__\b[^=\n]*= *['"]([^'"\n]+)['"]`)
})

// versionIn reads the one file that ansible, ansible-base and ansible-core all have, however they were installed.
func versionIn(library string) string {
	text := head(filepath.Join(library, "ansible", "release.py"))
	if text == "" {
		return ""
	}
	match := versionLine().FindStringSubmatch(text)
	if match == nil {
		return ""
	}
	return match[1]
}

// newPython finds the interpreter that a name or a path leads to.
func newPython(name string) Python {
	path, err := exec.LookPath(name)
	if err != nil && name == "python3" {
		return Python{Path: "/usr/bin/python3"}
	}
	if err != nil {
		return Python{Path: name}
	}
	if started, err := follow(path, nil); err == nil && started.script == "" {
		return started.python
	}
	return Python{Path: path}
}
