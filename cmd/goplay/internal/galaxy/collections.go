package galaxy

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// CollectionsRoot returns the ansible_collections folder of an entry of the collections path.
func CollectionsRoot(path string) string {
	if filepath.Base(path) == "ansible_collections" {
		return path
	}
	return filepath.Join(path, "ansible_collections")
}

func installedUnder(path string) map[string]*candidate {
	found, root := map[string]*candidate{}, CollectionsRoot(path)
	for _, namespace := range subfolders(root) {
		for _, dir := range subfolders(namespace) {
			name := filepath.Base(namespace) + "." + filepath.Base(dir)
			if !isCollectionName(name) {
				continue
			}
			c, err := readCollection(dir)
			if err != nil { // Ansible uses a collection that has no description too
				c = &candidate{version: "*"}
			}
			found[name] = &candidate{name: name, version: c.version, dependencies: c.dependencies, installed: true}
		}
	}
	return found
}

func subfolders(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir) // a folder that is missing has none
	for _, entry := range entries {
		if info, err := os.Stat(filepath.Join(dir, entry.Name())); err == nil && info.IsDir() {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// InstalledCollections returns the version of each collection under one entry of the collections path.
func InstalledCollections(path string) map[string]string {
	versions := map[string]string{}
	for name, c := range installedUnder(path) {
		versions[name] = c.version
	}
	return versions
}

// InstallCollections installs collections and their dependencies under path, unless one of searched has them already.
func (in *Installer) InstallCollections(ctx context.Context, wanted []Collection, path string, searched []string) error {
	root := CollectionsRoot(path)
	stage, err := newStage(root)
	if err != nil {
		return err
	}
	defer os.RemoveAll(stage)
	r := &resolver{
		Installer: in, stage: stage, installed: installedUnder(path),
		fetched: map[Collection][]*candidate{}, fixed: map[string]*candidate{}, published: map[string][]*candidate{},
	}
	for _, other := range searched {
		for name, c := range installedUnder(other) {
			if r.installed[name] == nil {
				r.installed[name] = c
			}
		}
	}
	if err := r.resolve(ctx, wanted); err != nil {
		return err
	}
	if !slices.ContainsFunc(r.chosen, func(c *candidate) bool { return !c.installed }) {
		in.Say("Nothing to do. All requested collections are already installed. If you want to reinstall them, consider using `--force`.")
		return nil
	}
	in.Say("Process install dependency map\nStarting collection install process")
	for _, c := range r.chosen {
		if err := r.install(ctx, c, root); err != nil && in.IgnoreErrors && ctx.Err() == nil {
			in.Warn(fmt.Sprintf("Failed to install collection %s:%s but skipping due to --ignore-errors being set. Error: %s", c.name, c.version, err))
		} else if err != nil {
			return err
		}
	}
	return nil
}

// ErrSignatures is the answer to anything that asks for signatures to be checked.
var ErrSignatures = errors.New("checking the signatures of collections is not supported; --disable-gpg-verify installs without it")

func (r *resolver) resolve(ctx context.Context, wanted []Collection) error {
	var needs []need
	for _, each := range wanted {
		if each.signed && !r.IgnoreSignatures {
			return ErrSignatures
		}
		more, err := r.needsOf(ctx, each, nil)
		if err != nil {
			return err
		}
		needs = append(needs, more...)
	}
	return r.solve(ctx, needs, 0)
}

func (r *resolver) install(ctx context.Context, c *candidate, root string) error {
	if c.installed {
		r.Say(fmt.Sprintf("'%s:%s' is already installed, skipping.", c.name, c.version))
		return nil
	}
	target := filepath.Join(root, strings.Replace(c.name, ".", "/", 1))
	r.Say(fmt.Sprintf("Installing '%s:%s' to '%s'", c.name, c.version, target))
	if c.server != nil {
		downloaded, err := r.download(ctx, c.server, c.address, c.checksum)
		if err != nil {
			return err
		} else if downloaded.name != c.name {
			return fmt.Errorf("the archive for %s holds %s", c.name, downloaded.name)
		}
		c.dir = downloaded.dir
	}
	if err := place(c.dir, target, r.stage); err != nil {
		return err
	}
	r.Say(fmt.Sprintf("%s:%s was installed successfully", c.name, c.version))
	return nil
}

func (r *resolver) download(ctx context.Context, from *server, address, checksum string) (*candidate, error) {
	scratch, err := os.MkdirTemp(r.stage, "download")
	if err != nil {
		return nil, err
	}
	archive := filepath.Join(scratch, "archive")
	if err := from.download(ctx, address, checksum, archive); err != nil {
		return nil, err
	}
	return unpackCollection(archive, filepath.Join(scratch, "content"))
}

func unpackCollection(archive, dir string) (*candidate, error) {
	if err := unpack(archive, dir); err != nil {
		return nil, err
	} else if err := checkLinks(dir); err != nil {
		return nil, err
	} else if err := verifyFiles(dir); err != nil {
		return nil, err
	}
	return readCollection(dir)
}

// fetch stages the collections of a source that is not a server.
func (r *resolver) fetch(ctx context.Context, wanted Collection) ([]*candidate, error) {
	scratch, err := os.MkdirTemp(r.stage, "source")
	if err != nil {
		return nil, err
	}
	var one *candidate
	switch wanted.kind {
	case "url":
		one, err = r.download(ctx, r.Servers.anonymous(), wanted.source, "")
	case "file":
		one, err = unpackCollection(wanted.source, filepath.Join(scratch, "content"))
	case "git":
		address, folder, _ := strings.Cut(wanted.source, "#")
		clone := filepath.Join(scratch, "clone")
		if err := r.checkOut(ctx, address, wanted.version, clone); err != nil {
			return nil, err
		}
		return buildAll(filepath.Join(clone, filepath.Clean("/"+folder)), scratch)
	default:
		return buildAll(wanted.source, scratch)
	}
	if err != nil {
		return nil, err
	}
	if kept := r.installed[one.name]; kept != nil && kept.version == one.version && !r.Force && !r.ForceDependencies {
		one = kept
	}
	return []*candidate{one}, nil
}
