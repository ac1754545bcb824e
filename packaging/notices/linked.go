package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
)

// component is a module, or Go's runtime and standard library.
type component struct {
	title, root string
	isGo        bool
	// sources are the files that were compiled, as a set of full paths.
	sources map[string]bool
}

// listedPackage is what `go list` says of a package.
type listedPackage struct {
	Dir, Root       string
	Standard        bool
	GoFiles, SFiles []string
	Module          struct {
		Path, Version, Dir string
		Main               bool
	}
}

// linkedInto gives what the programs hold that is not the project's own, Go first.
func linkedInto(programs []*debug.BuildInfo) ([]*component, error) {
	byTitle := map[string]*component{}
	for _, program := range programs {
		packages, err := packagesOf(program)
		if err != nil {
			return nil, err
		}
		for _, p := range packages {
			if p.Module.Main {
				continue
			}
			owner := p.component(program.GoVersion)
			owner = cmp.Or(byTitle[owner.title], owner)
			byTitle[owner.title] = owner
			for _, name := range slices.Concat(p.GoFiles, p.SFiles) {
				owner.sources[filepath.Join(p.Dir, name)] = true
			}
		}
		for _, module := range program.Deps {
			if title := module.Path + " " + module.Version; byTitle[title] == nil {
				return nil, fmt.Errorf("%s holds %s, which these sources don't use: build it again", program.Path, title)
			}
		}
	}
	return slices.SortedFunc(maps.Values(byTitle), func(a, b *component) int { return cmp.Compare(a.title, b.title) }), nil
}

func (p *listedPackage) component(goVersion string) *component {
	if p.Standard {
		title := "Go's runtime and standard library " + goVersion
		return &component{title: title, root: p.Root, isGo: true, sources: map[string]bool{}}
	}
	return &component{title: p.Module.Path + " " + p.Module.Version, root: p.Module.Dir, sources: map[string]bool{}}
}

// packagesOf lists under the settings that the program was built with, since each platform and tag has its own imports.
func packagesOf(program *debug.BuildInfo) ([]listedPackage, error) {
	list := exec.Command("go", "list", "-deps", "-json")
	list.Env = os.Environ()
	list.Stderr = os.Stderr
	for _, setting := range program.Settings {
		switch {
		case setting.Key == "-tags":
			list.Args = append(list.Args, "-tags="+setting.Value)
		case setting.Key == "CGO_ENABLED" || strings.HasPrefix(setting.Key, "GO"):
			list.Env = append(list.Env, setting.Key+"="+setting.Value)
		}
	}
	list.Args = append(list.Args, program.Path)
	listing, err := list.Output()
	if err != nil {
		return nil, fmt.Errorf("listing the packages of %s: %w", program.Path, err)
	}

	var packages []listedPackage
	for decoder := json.NewDecoder(bytes.NewReader(listing)); decoder.More(); {
		var p listedPackage
		if err := decoder.Decode(&p); err != nil {
			return nil, err
		}
		packages = append(packages, p)
	}
	return packages, nil
}
