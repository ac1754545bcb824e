package bridge

import (
	"fmt"
	"os"
	"os/exec"

	"goplay/internal/base/value"
	"goplay/internal/format/installation"
)

// Lack says why a plugin that isn't native can't run on this controller, or gives nil. The kind is in words, such as
// "module" or "fact cache". The file is "" where Ansible would find it. No plugin is run.
func (b *Bridge) Lack(kind, name, file string) error {
	if b.options.Settings.NativeOnly {
		return unavailable("the %s %s is not native to goplay%s, and --native-only forbids it", kind, name, inFile(file))
	}
	if !needsAnsible(kind, file) {
		if _, err := exec.LookPath(Python()); err != nil && kind != "module" {
			return unavailable("the %s %s needs Python on the controller. "+
				"Install it with `apt-get install python3` or `dnf install python3`, or set GOPLAY_PYTHON", kind, name)
		}
		return nil
	}
	if !b.hasAnsible() {
		return unavailable("the %s %s needs ansible-core on the controller. Install it with `%s -m pip install ansible-core`", kind, name, Python())
	}
	return nil
}

// needsAnsible is false for a module in another language, and for a project's filter or test that is plain Python.
func needsAnsible(kind, file string) bool {
	if file == "" || kind != "module" && kind != "filter" && kind != "test" {
		return true
	}
	text, _ := os.ReadFile(file) // the run reports a file that can't be read
	if kind == "module" {
		return usesModuleUtils().Match(text)
	}
	return importsAnsible().Match(text)
}

// askForAnsible gives Python the last word where no Ansible was found without it.
func (b *Bridge) askForAnsible() bool {
	if installation.Current().Library != "" {
		return true
	}
	file, _ := b.inMain(call{function: "bundle.builtin_module", args: []value.Value{"ping"}}) // it fails without Ansible
	return value.Truthy(file)
}

// admit is the gate that every use passes: it enforces --native-only, and tells -v.
func (b *Bridge) admit(kind, name, file string) error {
	if b.options.Settings.NativeOnly {
		return b.Lack(kind, name, file)
	}
	if b.options.Settings.Verbosity > 0 {
		if _, repeated := b.announced.LoadOrStore([2]string{kind, name}, true); !repeated {
			b.options.Verbose(1, fmt.Sprintf("The %s %s%s runs through the Python bridge", kind, name, inFile(file)))
		}
	}
	return nil
}

// require is admit for a plugin that can't do without Ansible.
func (b *Bridge) require(kind, name, file string) error {
	if b.options.Settings.NativeOnly || !b.hasAnsible() {
		return b.Lack(kind, name, file)
	}
	return b.admit(kind, name, file)
}

func inFile(file string) string {
	if file == "" {
		return ""
	}
	return " (" + file + ")"
}

// ProjectPlugin returns the file of a project's own plugin of one of Ansible's kinds, or "".
func (b *Bridge) ProjectPlugin(kind, name string) string {
	return b.folders.fileOf(b.folders.current.Load(), kind, name)
}

// ProjectConnections names the project's own connection plugins.
func (b *Bridge) ProjectConnections() (plugins []string) {
	for _, file := range b.folders.files(b.folders.current.Load(), "connection") {
		plugins = append(plugins, file.name)
	}
	return plugins
}

// Unasked lists the files of the project's "callback" or "vars" plugins that seem to run without being enabled.
func (b *Bridge) Unasked(kind string) (paths []string) {
	for _, file := range b.folders.files(b.folders.current.Load(), kind) {
		if !waitsToBeEnabled().MatchString(file.text) {
			paths = append(paths, file.path)
		}
	}
	return paths
}
