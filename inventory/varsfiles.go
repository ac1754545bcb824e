package inventory

import (
	"os"
	"path/filepath"
	"strings"

	"goplay/internal/base/diag"
	"goplay/internal/base/value"
)

// varsOwner is the host or group whose variables are wanted.
type varsOwner struct {
	name   string
	isHost bool
	late   bool // added by a task, which may have written its file after the folder was listed
}

type varsKey struct {
	plugin, dir string
	owner       varsOwner
}

type varsFolder struct {
	dir    string
	isHost bool
}

// varsFiles finds and remembers what group_vars, host_vars and other vars plugins give.
type varsFiles struct {
	sourceDirs []string
	loaded     map[varsKey][]*value.Dict
	// listings save four failed look-ups for each host that has no file.
	listings map[varsFolder]map[string]bool
}

func (f varsFolder) path() string {
	if f.isHost {
		return filepath.Join(f.dir, "host_vars")
	}
	return filepath.Join(f.dir, "group_vars")
}

func (f *varsFiles) mayHold(folder varsFolder, owner varsOwner) bool {
	if strings.Contains(owner.name, "/") || owner.late {
		return !filepath.IsAbs(owner.name) // a chroot is named by its path
	}
	names, listed := f.listings[folder]
	if !listed {
		entries, _ := os.ReadDir(folder.path()) // most projects lack one of the folders
		names = make(map[string]bool, 2*len(entries))
		for _, entry := range entries {
			name := entry.Name()
			names[name], names[strings.TrimSuffix(name, filepath.Ext(name))] = true, true
		}
		if f.listings == nil {
			f.listings = map[varsFolder]map[string]bool{}
		}
		f.listings[folder] = names
	}
	return names[owner.name]
}

func readVarsFiles(options *Options, folder, name string) ([]*value.Dict, error) {
	paths, err := options.Loader.VarsFiles(folder, name, options.Settings.YAMLExtensions)
	if err != nil {
		return nil, err
	}
	var layers []*value.Dict
	for _, path := range paths {
		content, _, err := options.Loader.Load(path)
		if err != nil {
			return nil, diag.Syntaxf(diag.Pos{}, "%w", err)
		}
		if vars, ok := content.(*value.Dict); ok {
			layers = append(layers, vars)
		} else if value.Truthy(content) {
			return nil, diag.Syntaxf(diag.Pos{File: path, Line: 1, Column: 1},
				"failed to combine variables, expected dicts but got a '%s' in %s", value.TypeName(content), path).
				WithHint("A variable file is YAML, with lines like `name: value`.")
		}
	}
	return layers, nil
}
