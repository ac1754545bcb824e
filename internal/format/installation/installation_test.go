package installation

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// tree maps a path to its content, or to "-> TARGET" for a link. @ stands for the tree's root.
type tree map[string]string

const interpreter = "\x7fELF"

func release(version string) string {
	return "from __future__ import annotations\n\n__version__ = '" + version + "'\n"
}

// base has a Debian system with 2.14, a virtual environment with 2.16, and goplay's links. Each test adds to it.
var base = tree{
	"usr/bin/python3.11":                               interpreter,
	"usr/bin/python3":                                  "-> python3.11",
	"usr/bin/ansible-playbook":                         "#!@/usr/bin/python3\n",
	"usr/lib/python3/dist-packages/ansible/release.py": release("2.14.18"),

	"venv/pyvenv.cfg":           "home = @/usr/bin\ninclude-system-site-packages = false\nversion = 3.11.2\n",
	"venv/bin/python":           "-> @/usr/bin/python3",
	"venv/bin/python3":          "-> python",
	"venv/bin/ansible-playbook": "#!@/venv/bin/python\n",
	"venv/bin/ansible-config":   "#!@/venv/bin/python\n",
	"venv/lib/python3.11/site-packages/ansible/release.py": release("2.16.3"),

	"opt/goplay":             interpreter,
	"links/ansible-playbook": "-> @/opt/goplay",
}

func (files tree) plant(t *testing.T, root string) {
	for name, content := range files {
		path := filepath.Join(root, name)
		content = strings.NewReplacer(`"$@"`, `"$@"`, "@", root).Replace(content)
		err := os.MkdirAll(filepath.Dir(path), 0o755)
		if err == nil {
			err = os.RemoveAll(path)
		}
		target, isLink := strings.CutPrefix(content, "-> ")
		if err == nil && isLink {
			err = os.Symlink(target, path)
		} else if err == nil {
			err = os.WriteFile(path, []byte(content), 0o755)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

func wrapperOf(lines ...string) tree {
	return tree{"bin/ansible-playbook": "#!/bin/sh\n" + strings.Join(lines, "\n") + "\n"}
}

func pyenvWith(name, content string) tree {
	shim := "#!/usr/bin/env bash\nset -e\n[ -n \"$PYENV_DEBUG\" ] && set -x\n\nprogram=\"${0##*/}\"\n\n" +
		"export PYENV_ROOT=\"@/pyenv\"\nexec \"@/pyenv/libexec/pyenv\" exec \"$program\" \"$@\"\n"
	files := tree{"bin/ansible-playbook": shim, "bin/python3": shim, "pyenv/version": "3.12.2\n", name: content}
	for python, ansible := range map[string]string{"3.12.2": "2.17.1", "3.12.10": "2.19.4"} {
		prefix := "pyenv/versions/" + python
		files[prefix+"/bin/python3.12"] = interpreter
		files[prefix+"/bin/python3"] = "-> python3.12"
		files[prefix+"/bin/ansible-playbook"] = "#!@/" + prefix + "/bin/python3.12\n"
		files[prefix+"/lib/python3.12/site-packages/ansible/release.py"] = release(ansible)
	}
	return files
}

var userSite = "home/.local/lib/python3.11/site-packages/ansible/release.py"

var layouts = []struct {
	name  string
	files tree
	// path comes before the system's folder. variable is NAME=value.
	path, variable, calledAs string
	version, python          string
	unreadable               bool
}{
	{name: "Debian", version: "2.14.18", python: "usr/bin/python3"},
	{name: "behind goplay's links", path: "links:venv/bin", version: "2.16.3", python: "venv/bin/python"},
	{name: "replaced by goplay's links", files: tree{"venv/bin/ansible-playbook": "-> @/opt/goplay"}, path: "venv/bin", version: "2.16.3"},
	{
		name: "called by its path", files: tree{"venv/bin/ansible-playbook": "-> @/opt/goplay"},
		calledAs: "venv/bin/ansible-playbook", version: "2.16.3",
	},
	{name: "a stray ansible-config", files: tree{"bin/ansible-config": "-> @/venv/bin/ansible-config"}, version: "2.14.18"},
	{name: "no command is left", files: tree{"usr/bin/ansible-playbook": "-> @/opt/goplay"}, version: "2.14.18"},
	{name: "none", files: tree{"usr/bin/ansible-playbook": "-> gone", "usr/lib/python3/dist-packages/ansible/release.py": "-> gone"}},
	{name: "pip as root", files: tree{"usr/local/lib/python3.11/dist-packages/ansible/release.py": release("2.18.1")}, version: "2.18.1"},
	{name: "user site", files: tree{userSite: release("2.10.17")}, version: "2.10.17"},
	{name: "user site turned off", files: tree{userSite: release("2.10.17")}, variable: "PYTHONNOUSERSITE=1", version: "2.14.18"},
	{name: "user site of another Python", files: tree{strings.Replace(userSite, "3.11", "3.9", 1): release("2.10.17")}, version: "2.14.18"},
	{name: "user site hidden by an environment", files: tree{userSite: release("2.10.17")}, path: "venv/bin", version: "2.16.3"},
	{
		name: "an environment that sees the system's",
		files: tree{
			"venv/pyvenv.cfg": "home = @/usr/bin\ninclude-system-site-packages = true\nversion_info = 3.11.2\n",
			"venv/bin/python": interpreter,
			"venv/lib/python3.11/site-packages/ansible/release.py": "-> gone",
		},
		path: "venv/bin", version: "2.14.18", python: "venv/bin/python",
	},
	{
		name: "RPM",
		files: tree{
			"rpm/bin/ansible-playbook":                            "#! @/rpm/libexec/platform-python -sP\n",
			"rpm/libexec/platform-python":                         "-> platform-python3.11",
			"rpm/libexec/platform-python3.11":                     interpreter,
			"rpm/lib/python3.11/site-packages/ansible/release.py": release("2.15.3"),
			userSite: release("2.10.17"),
		},
		path: "rpm/bin", version: "2.15.3",
	},
	{
		name: "Python 2",
		files: tree{
			"old/bin/ansible-playbook": "-> ansible", "old/bin/ansible": "#!@/old/bin/python\n", "old/bin/python": interpreter,
			"old/lib/python2.7/site-packages/ansible/release.py": release("2.9.27"),
		},
		path: "old/bin", version: "2.9.27",
	},
	{
		name:     "pipx",
		files:    tree{"bin/ansible-playbook": "-> @/venv/bin/ansible-playbook", "venv/bin/ansible-playbook": "#!@/venv/bin/python -E\n", "other/ansible/release.py": release("2.20.0")},
		variable: "PYTHONPATH=@/other", version: "2.16.3",
	},
	{name: "env takes the first Python", files: tree{"bin/ansible-playbook": "#!/usr/bin/env python3\n"}, path: "bin:venv/bin", version: "2.16.3"},
	{name: "env with options", files: tree{"bin/ansible-playbook": "#!/usr/bin/env -S python3 -I\n", userSite: release("2.10.17")}, version: "2.14.18"},
	{name: "pip's long path", files: wrapperOf(`'''exec' "@/venv/bin/python" "$0" "$@"`, `' '''`, `if x: (`), version: "2.16.3", python: "venv/bin/python"},
	{
		name: "uv's relocatable script",
		files: tree{
			"bin/ansible-playbook":      "-> @/venv/bin/ansible-playbook",
			"venv/bin/ansible-playbook": "#!/bin/sh\n'''exec' \"$(dirname -- \"$(realpath -- \"$0\")\")\"/'python' \"$0\" \"$@\"\n' '''\n",
		},
		version: "2.16.3", python: "venv/bin/python",
	},
	{name: "a wrapper", files: wrapperOf(`python3 -c pass`, `ROOT=@/venv`, `exec "$ROOT/bin/$(basename "$0")" "$@"`), version: "2.16.3"},
	{name: "a wrapper that activates", files: wrapperOf(`. @/venv/bin/activate && ansible-playbook "$@"`), version: "2.16.3"},
	{name: "a wrapper of a module", files: wrapperOf(`here=$(cd "$(dirname "$0")" && pwd)`, `exec env A=1 $here/../venv/bin/python -m ansible playbook "$@"`), version: "2.16.3"},
	{name: "a wrapper of goplay", files: wrapperOf(`exec goplay run "$@"`), version: "2.14.18"},
	{name: "a wrapper of itself", files: wrapperOf(`exec ansible-playbook <(date) "$@"`), version: "2.14.18"},
	{name: "a wrapper that can't be followed", files: wrapperOf(`exec docker run image "$@"`), version: "2.14.18", unreadable: true},
	{name: "pyenv's global", files: pyenvWith("unused", ""), version: "2.17.1", python: "pyenv/versions/3.12.2/bin/python3.12"},
	{name: "pyenv's local", files: pyenvWith(".python-version", "# ours\n3.12\n"), version: "2.19.4"},
	{name: "pyenv's shell", files: pyenvWith(".python-version", "3.12\n"), variable: "PYENV_VERSION=3.8.1:3.12.2", version: "2.17.1"},
	{name: "pyenv's system", files: pyenvWith("pyenv/version", "system\n"), version: "2.14.18"},
	{name: "pyenv's Python under env", files: pyenvWith("bin/ansible-playbook", "#!/usr/bin/env python3\n"), version: "2.17.1"},
	{
		name: "a source checkout",
		files: tree{
			"src/bin/ansible-playbook":        "-> ../lib/ansible/cli/playbook.py",
			"src/lib/ansible/cli/playbook.py": "#!/usr/bin/env python3\n",
			"src/lib/ansible/release.py":      release("2.21.0.dev0"),
		},
		path: "src/bin", variable: "PYTHONPATH=@/src/lib", version: "2.21.0.dev0",
	},
	{
		name: "a .pth file",
		files: tree{
			"venv/lib/python3.11/site-packages/ansible/release.py": "-> gone",
			"venv/lib/python3.11/site-packages/easy-install.pth":   "import sys\n@/src/lib\n",
			"src/lib/ansible/release.py":                           release("2.12.0rc1"),
		},
		path: "venv/bin", version: "2.12.0rc1",
	},
	{
		name: "an editable install",
		files: tree{
			"venv/lib/python3.11/site-packages/ansible/release.py":                          "-> gone",
			"venv/lib/python3.11/site-packages/ansible_core-2.19.dist-info/direct_url.json": `{"dir_info": {"editable": true}, "url": "file://@/my%20src"}`,
			"my src/lib/ansible/release.py":                                                 release("2.19.0b2"),
		},
		path: "venv/bin", version: "2.19.0b2",
	},
	{name: "a chosen Python", variable: "GOPLAY_PYTHON=@/venv/bin/python", version: "2.16.3", python: "venv/bin/python"},
	{name: "a chosen Python with no Ansible", files: tree{"bare/bin/python3.13": interpreter}, variable: "GOPLAY_PYTHON=@/bare/bin/python3.13", version: "2.14.18", python: "bare/bin/python3.13"},
}

func TestLayouts(t *testing.T) {
	for _, layout := range layouts {
		t.Run(layout.name, func(t *testing.T) {
			root, err := filepath.EvalSymlinks(t.TempDir())
			if err != nil {
				t.Fatal(err)
			}
			base.plant(t, root)
			layout.files.plant(t, root)
			tree{"project/site.yml": ""}.plant(t, root)
			t.Chdir(filepath.Join(root, "project"))
			for _, name := range strings.Fields("GOPLAY_PYTHON PYTHONPATH PYTHONUSERBASE PYTHONNOUSERSITE PYENV_VERSION PYENV_DIR") {
				t.Setenv(name, "")
			}
			t.Setenv("HOME", filepath.Join(root, "home"))
			t.Setenv("PATH", strings.ReplaceAll(":"+layout.path+":bin:usr/bin", ":", ":"+root+"/")[1:])
			if name, text, set := strings.Cut(layout.variable, "="); set {
				t.Setenv(name, strings.ReplaceAll(text, "@", root))
			}

			found := find(filepath.Join(root, ".", layout.calledAs))
			if found.Version != layout.version || (found.Unreadable != "") != layout.unreadable {
				t.Errorf("found %+v, want version %q", found, layout.version)
			}
			if want := filepath.Join(root, layout.python); layout.python != "" && found.Python.Path != want {
				t.Errorf("the Python is %s, want %s", found.Python.Path, want)
			}
		})
	}
}
