package installation

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// followPyenv finds the program that a shim of pyenv's stands for.
func (t *trail) followPyenv(program string) (start, error) {
	root := cmp.Or(t.getenv("PYENV_ROOT"), filepath.Join(t.getenv("HOME"), ".pyenv"))
	for _, version := range t.pyenvVersions(root) {
		if version == "system" {
			break
		}
		if path := filepath.Join(pyenvFolder(root, version), "bin", program); isProgram(path) {
			return follow(path, t)
		}
	}
	return t.run(program)
}

// pyenvVersions lists the selected versions: the shell's, or else the nearest folder's, or else the global ones.
func (t *trail) pyenvVersions(root string) []string {
	if chosen := t.getenv("PYENV_VERSION"); chosen != "" {
		return strings.Split(chosen, ":")
	}
	working, _ := os.Getwd() // without one, only the global choice is left
	for folder := cmp.Or(t.getenv("PYENV_DIR"), working); ; folder = filepath.Dir(folder) {
		if file := filepath.Join(folder, ".python-version"); isFile(file) {
			return versionsIn(file)
		}
		if folder == filepath.Dir(folder) {
			return versionsIn(filepath.Join(root, "version"))
		}
	}
}

func versionsIn(file string) []string {
	var versions []string
	for line := range strings.Lines(head(file)) {
		line, _, _ = strings.Cut(line, "#")
		versions = append(versions, strings.Fields(line)...)
	}
	return versions
}

// pyenvFolder returns a version's folder. One such as 3.12 stands for the latest 3.12.N.
func pyenvFolder(root, version string) string {
	versions := filepath.Join(root, "versions")
	exact := filepath.Join(versions, version)
	if isFolder(exact) {
		return exact
	}
	best, bestMinor, bestRevision := exact, -1, -1
	for _, name := range namesIn(versions, version+".") {
		parts := strings.Split(name, ".")
		if len(parts) != 3 {
			continue
		}
		minor, _ := strconv.Atoi(parts[1]) // the revision tells a release from an environment's name
		revision, err := strconv.Atoi(parts[2])
		if err == nil && cmp.Or(minor-bestMinor, revision-bestRevision) > 0 {
			best, bestMinor, bestRevision = filepath.Join(versions, name), minor, revision
		}
	}
	return best
}
