package cli

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"goplay/cmd/goplay/internal/galaxy"
	"goplay/internal/base/value"
	"goplay/internal/format/yamlout"
)

func (t *galaxyTool) listRoles(only []string) error {
	anyFolder, anyRole := false, false
	for _, dir := range t.searchPath(t.settings.RolesPath) {
		entries, err := os.ReadDir(dir)
		if err != nil {
			t.console.Warn(fmt.Sprintf("- the configured path %s does not exist.", dir))
			continue
		}
		lines := []string{"# " + dir}
		for _, entry := range entries {
			if version, isRole := galaxy.RoleVersion(filepath.Join(dir, entry.Name())); isRole && (len(only) == 0 || only[0] == entry.Name()) {
				lines = append(lines, "- "+entry.Name()+", "+cmp.Or(version, "(unknown version)"))
			}
		}
		if anyFolder, anyRole = true, anyRole || len(lines) > 1; len(only) == 0 || len(lines) > 1 {
			t.console.Print(strings.Join(lines, "\n"))
		}
	}
	if !anyFolder {
		return optionsErrorf("- None of the provided paths were usable. Please specify a valid path with --roles-path")
	} else if len(only) > 0 && !anyRole {
		t.console.Warn(fmt.Sprintf("- the role %s was not found", only[0]))
	}
	return nil
}

func (t *galaxyTool) removeRoles(names []string) error {
	if len(names) == 0 {
		return usageErrorf("name at least one role to remove")
	}
	paths := t.searchPath(t.settings.RolesPath)
	for _, name := range names {
		i := slices.IndexFunc(paths, func(dir string) bool {
			_, isRole := galaxy.RoleVersion(filepath.Join(dir, name))
			return isRole
		})
		if i < 0 || !filepath.IsLocal(name) || filepath.Clean(name) == "." {
			t.console.Print(fmt.Sprintf("- %s is not installed, skipping.", name))
			continue
		}
		if err := os.RemoveAll(filepath.Join(paths[i], name)); err != nil {
			return err
		}
		t.console.Print("- successfully removed " + name)
	}
	return nil
}

func (t *galaxyTool) listCollections(only []string) error {
	listing := value.NewDict(0)
	for _, path := range t.searchPath(t.collectionRoots()) {
		versions, shown := galaxy.InstalledCollections(path), value.NewDict(0)
		for _, name := range slices.Sorted(maps.Keys(versions)) {
			if len(only) == 0 || only[0] == name {
				shown.Put(name, value.DictOf("version", versions[name]))
			}
		}
		if shown.Len() > 0 {
			listing.Put(galaxy.CollectionsRoot(path), shown)
		}
	}
	var text string
	var err error
	switch t.format {
	case "json":
		text, err = value.JSON(listing, value.JSONOptions{ASCII: true})
	case "yaml":
		text, err = yamlout.Dump(listing, yamlout.Options{Layout: yamlout.Block, SortKeys: true})
	case "human":
		text = collectionTables(listing)
	default:
		return usageErrorf("argument --format: invalid choice: '%s' (choose from 'human', 'yaml', 'json')", t.format)
	}
	if text != "" {
		t.console.Print(text)
	}
	return err
}

func collectionTables(listing *value.Dict) string {
	var text strings.Builder
	for _, root := range listing.Names() {
		rows, nameWidth, versionWidth := [][2]string{{"Collection", "Version"}, {}}, len("Collection"), len("Version")
		for _, name := range listing.Dict(root).Names() {
			version := listing.Dict(root).Dict(name).Text("version")
			rows, nameWidth, versionWidth = append(rows, [2]string{name, version}), max(nameWidth, len(name)), max(versionWidth, len(version))
		}
		rows[1] = [2]string{strings.Repeat("-", nameWidth), strings.Repeat("-", versionWidth)}
		text.WriteString("\n# " + root + "\n")
		for _, row := range rows {
			fmt.Fprintf(&text, "%-*s %-*s\n", nameWidth, row[0], versionWidth, row[1])
		}
	}
	return strings.TrimSuffix(text.String(), "\n")
}
