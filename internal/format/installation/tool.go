package installation

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// RealTool returns the words that start one of Ansible's commands, such as ansible-doc, and the environment for it.
// The words are nil if there is none but goplay's.
func RealTool(name string) (words, environment []string) {
	for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
		command, _ := filepath.Abs(filepath.Join(folder, name)) // without a working folder it is empty, and no program
		if _, err := follow(command, nil); !errors.Is(err, errNotAnsible) {
			return []string{command}, os.Environ()
		}
	}
	// goplay's link may have replaced the command, whose code is in the library from 2.13 on.
	installed := Current()
	short := strings.TrimPrefix(name, "ansible-")
	if _, err := os.Stat(filepath.Join(installed.Library, "ansible", "__main__.py")); installed.Library == "" || err != nil {
		return nil, nil
	}
	python := installed.Python
	return slices.Concat([]string{python.Path}, python.Flags, []string{"-m", "ansible", short}), python.Environment()
}
