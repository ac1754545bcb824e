package installation

import (
	"cmp"
	"encoding/json"
	"iter"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Python is an interpreter, as one of Ansible's commands starts it.
type Python struct {
	Path string
	// Flags are those of its options that change where it looks for modules.
	Flags []string
	// variables are what wrappers set on the way to it.
	variables map[string]string
}

func (p *Python) addFlags(option string) {
	if strings.HasPrefix(option, "--") || strings.HasPrefix(option, "-W") || strings.HasPrefix(option, "-X") {
		return
	}
	for _, letter := range "EIs" {
		if strings.ContainsRune(option, letter) {
			p.Flags = append(p.Flags, "-"+string(letter))
		}
	}
}

func (p Python) has(flag string) bool {
	return slices.Contains(p.Flags, flag) || slices.Contains(p.Flags, "-I")
}

// getenv reads one of Python's own variables.
func (p Python) getenv(name string) string {
	if p.has("-E") {
		return ""
	}
	return cmp.Or(p.variables[name], os.Getenv(name))
}

// Environment is that of this process, with those of Python's variables that a wrapper sets.
func (p Python) Environment() []string {
	environment := os.Environ()
	for name, text := range p.variables {
		if strings.HasPrefix(name, "PYTHON") {
			environment = append(environment, name+"="+text)
		}
	}
	return environment
}

// SearchPath gives the folders of sys.path, in order, without the standard library.
func (p Python) SearchPath() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, folder := range filepath.SplitList(p.getenv("PYTHONPATH")) {
			folder, _ = filepath.Abs(folder) // without a working folder it is empty, and no folder
			if isFolder(folder) && !yield(folder) {
				return
			}
		}
		for _, site := range p.siteFolders() {
			if !isFolder(site) {
				continue
			}
			if !yield(site) {
				return
			}
			for _, folder := range foldersAddedBy(site) {
				if !yield(folder) {
					return
				}
			}
		}
	}
}

// siteFolders lists where packages may be installed for it: in its virtual environment, for the user, and for all.
func (p Python) siteFolders() []string {
	var folders []string
	executable, err := filepath.EvalSymlinks(p.Path)
	if err != nil {
		return nil
	}
	environment := filepath.Dir(filepath.Dir(p.Path))
	config := virtualConfig(environment)
	version := cmp.Or(versionInName(executable), minorOf(cmp.Or(config["version"], config["version_info"])))
	if config != nil {
		version = cmp.Or(version, onlyVersionIn(environment))
		folders = plainSiteFolders(environment, version)
		if !strings.EqualFold(config["include-system-site-packages"], "true") {
			return folders
		}
	}
	prefix := filepath.Dir(filepath.Dir(executable))
	if prefix == environment && config["home"] != "" { // the environment has a copy of the interpreter
		prefix = filepath.Dir(config["home"])
	}
	version = cmp.Or(version, onlyVersionIn(prefix))
	return slices.Concat(folders, p.userSiteFolders(version), p.systemSiteFolders(prefix, version))
}

func (p Python) userSiteFolders(version string) []string {
	if p.has("-s") || p.getenv("PYTHONNOUSERSITE") != "" {
		return nil
	}
	if base := cmp.Or(p.variables["PYTHONUSERBASE"], os.Getenv("PYTHONUSERBASE")); base != "" { // read even under -E
		return plainSiteFolders(base, version)
	}
	home, _ := os.UserHomeDir() // without one, there are no such folders
	onMacOS := filepath.Join(home, "Library", "Python", version, "lib", "python", "site-packages")
	return append(plainSiteFolders(filepath.Join(home, ".local"), version), onMacOS)
}

func (p Python) systemSiteFolders(prefix, version string) []string {
	local := filepath.Join(prefix, "local")
	major, _, _ := strings.Cut(version, ".")
	onDebian := []string{
		filepath.Join(local, "lib", "python"+version, "dist-packages"),
		filepath.Join(prefix, "lib", "python"+major, "dist-packages"),
		filepath.Join(prefix, "lib", "python"+version, "dist-packages"),
	}
	switch {
	case slices.ContainsFunc(onDebian, isFolder):
		return onDebian
	case p.has("-s"): // with which Red Hat's Python leaves out what pip has installed
		return plainSiteFolders(prefix, version)
	}
	return append(plainSiteFolders(local, version), plainSiteFolders(prefix, version)...)
}

func plainSiteFolders(prefix, version string) []string {
	return []string{
		filepath.Join(prefix, "lib", "python"+version, "site-packages"),
		filepath.Join(prefix, "lib64", "python"+version, "site-packages"),
	}
}

// virtualConfig reads pyvenv.cfg. It is nil for a folder that is no virtual environment.
func virtualConfig(folder string) map[string]string {
	path := filepath.Join(folder, "pyvenv.cfg")
	if !isFile(path) {
		return nil
	}
	config := map[string]string{}
	for line := range strings.Lines(head(path)) {
		key, text, _ := strings.Cut(line, "=")
		config[strings.ToLower(strings.TrimSpace(key))] = strings.TrimSpace(text)
	}
	return config
}

// versionInName gives 3.12 for python3.12, and "" for python3.
func versionInName(path string) string {
	_, version, _ := strings.Cut(filepath.Base(path), "python")
	return minorOf(strings.TrimSuffix(version, "m"))
}

func minorOf(version string) string {
	parts := strings.Split(version, ".")
	if len(parts) < 2 {
		return ""
	}
	return parts[0] + "." + parts[1]
}

// onlyVersionIn tells the version of an interpreter whose name doesn't, from the one library under its prefix.
func onlyVersionIn(prefix string) string {
	lib := filepath.Join(prefix, "lib")
	var versions []string
	for _, name := range namesIn(lib, "python") {
		folder, _ := filepath.EvalSymlinks(filepath.Join(lib, name)) // a broken link has no version
		if version := versionInName(folder); version != "" && !slices.Contains(versions, version) {
			versions = append(versions, version)
		}
	}
	if len(versions) != 1 {
		return ""
	}
	return versions[0]
}

// foldersAddedBy lists what a site folder's .pth files name, and the sources of an editable Ansible.
func foldersAddedBy(site string) []string {
	var folders []string
	for _, name := range namesIn(site, "") {
		path := filepath.Join(site, name)
		if strings.HasSuffix(name, ".pth") {
			folders = append(folders, foldersInPathFile(path)...)
		} else if strings.HasPrefix(name, "ansible") && strings.HasSuffix(name, ".dist-info") {
			folders = append(folders, editableLibrary(path))
		}
	}
	return slices.DeleteFunc(folders, func(folder string) bool { return !isFolder(folder) })
}

func foldersInPathFile(path string) []string {
	var folders []string
	for line := range strings.Lines(head(path)) {
		line = strings.TrimSpace(line)
		if line == "" || strings.HasPrefix(line, "#") || strings.HasPrefix(line, "import ") {
			continue
		}
		if !filepath.IsAbs(line) {
			line = filepath.Join(filepath.Dir(path), line)
		}
		folders = append(folders, line)
	}
	return folders
}

// editableLibrary reads where `pip install -e` was pointed (PEP 610), or gives "".
func editableLibrary(distInfo string) string {
	var origin struct {
		URL     string
		DirInfo struct{ Editable bool } `json:"dir_info"`
	}
	if json.Unmarshal([]byte(head(filepath.Join(distInfo, "direct_url.json"))), &origin) != nil || !origin.DirInfo.Editable {
		return ""
	}
	address, err := url.Parse(origin.URL)
	if err != nil {
		return ""
	}
	return filepath.Join(address.Path, "lib")
}
