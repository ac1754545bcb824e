package bridge

import (
	"os"
	"os/exec"
	"slices"
	"sync"

	"goplay/internal/format/installation"
)

// Python returns the interpreter of the installed Ansible, or else the python3 on PATH. It starts nothing.
func Python() string { return installation.Current().Python.Path }

// SitePackages lists the folders in which that Python looks for Ansible and its collections.
var SitePackages = sync.OnceValue(func() []string {
	installed := installation.Current()
	folders := slices.Collect(installed.Python.SearchPath())
	if installed.Library != "" && !slices.Contains(folders, installed.Library) {
		folders = slices.Insert(folders, 0, installed.Library)
	}
	return folders
})

// mayHaveAnsible is false where no sign of Ansible was found. Python has the last word.
func mayHaveAnsible() bool {
	installed := installation.Current()
	return installed.Version != "" || installed.Unreadable != "" || os.Getenv("GOPLAY_PYTHON") != ""
}

// workerCommand starts Python as the installed Ansible's own commands do, and tells it where that Ansible is.
func workerCommand() *exec.Cmd {
	installed := installation.Current()
	arguments := slices.Concat(installed.Python.Flags, []string{"-c", bootstrap, installed.Library})
	command := exec.Command(installed.Python.Path, arguments...)
	command.Env = installed.Python.Environment()
	return command
}
