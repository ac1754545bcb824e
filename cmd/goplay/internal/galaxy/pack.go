package galaxy

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	"goplay/internal/base/diag"
	"goplay/internal/base/value"
)

// Packer holds the options of one `galaxy collection build`.
type Packer struct {
	// Folder gets the archives.
	Folder    string
	Force     bool
	Say, Warn func(string)
}

var (
	requiredKeys = []string{"authors", "name", "namespace", "readme", "version"}
	optionalKeys = []string{
		"description", "license", "license_file", "tags", "dependencies", "repository", "documentation", "homepage", "issues",
		"build_ignore", "manifest",
	}
)

// Pack makes the archive of the collection whose galaxy.yml is in source.
func (p *Packer) Pack(source string) error {
	info, err := p.readSource(filepath.Join(source, sourceFile))
	if err != nil {
		return err
	}
	members, err := membersOf(source, info, nil)
	if err != nil {
		return err
	}
	if members, err = p.settleLinks(source, members); err != nil {
		return err
	}
	namespace, name := text(info, "namespace"), text(info, "name")
	archive := filepath.Join(p.Folder, namespace+"-"+name+"-"+text(info, "version")+".tar.gz")
	if _, err := os.Lstat(archive); err == nil && !p.Force {
		return fmt.Errorf("The file '%s' already exists. You can use --force to re-create the collection artifact.", archive)
	}
	if err := writeArchive(archive, source, info, members); err != nil {
		return err
	}
	p.Say(fmt.Sprintf("Created collection for %s.%s at %s", namespace, name, archive))
	return nil
}

func (p *Packer) readSource(file string) (*value.Dict, error) {
	parsed, err := readYAML(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("The collection galaxy.yml path '%s' does not exist.", file)
	} else if err != nil {
		return nil, err
	}
	info, _ := parsed.(*value.Dict)
	if missing := slices.DeleteFunc(slices.Clone(requiredKeys), info.Has); len(missing) > 0 {
		return nil, fmt.Errorf("The collection galaxy.yml at '%s' is missing the following mandatory keys: %s", file, strings.Join(missing, ", "))
	}
	if name := text(info, "namespace") + "." + text(info, "name"); !isCollectionName(name) {
		return nil, diag.Errorf(info.KeyPos("name"), "%q is not a collection's name, which has the form namespace.name", name)
	}
	if version := text(info, "version"); version == "" || strings.ContainsRune(version, '/') {
		return nil, diag.Errorf(info.KeyPos("version"), "%q is not a version", version)
	}
	unknown := slices.DeleteFunc(info.Names(), func(key string) bool { return slices.Contains(slices.Concat(requiredKeys, optionalKeys), key) })
	if len(unknown) > 0 {
		p.Warn(fmt.Sprintf("Found unknown keys in collection galaxy.yml at '%s': %s", file, strings.Join(unknown, ", ")))
	}
	return info, nil
}

// settleLinks makes the links relative that stay inside the collection. One that leaves it becomes a copy of its
// file, or is dropped if it leads to a folder.
func (p *Packer) settleLinks(source string, members []member) ([]member, error) {
	root, err := filepath.EvalSymlinks(source)
	if err != nil {
		return nil, err
	}
	var kept []member
	for _, m := range members {
		if m.link != "" {
			place := filepath.Join(root, m.name)
			target, err := filepath.EvalSymlinks(place)
			if err != nil {
				return nil, err
			}
			m.link = ""
			if within, _ := filepath.Rel(root, target); filepath.IsLocal(within) {
				m.link, _ = filepath.Rel(filepath.Dir(place), target) // both are absolute
			} else if m.mode.IsDir() {
				p.Warn(fmt.Sprintf("Skipping '%s' as it is a symbolic link to a directory outside the collection", filepath.Join(source, m.name)))
				continue
			}
		}
		kept = append(kept, m)
	}
	return kept, nil
}

// writeArchive puts the collection's description first, where servers look for it.
func writeArchive(path, source string, info *value.Dict, members []member) error {
	var records []fileRecord
	contents := map[string][]byte{}
	for _, m := range members {
		content, record, err := m.read(source)
		if err != nil {
			return err
		}
		records, contents[m.name] = append(records, record), content
	}
	var err error
	if contents[manifestFile], contents[filesFile], err = describe(info, records); err != nil {
		return err
	}
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	archive := tar.NewWriter(compressor)
	for _, m := range append([]member{{name: manifestFile}, {name: filesFile}}, members[1:]...) {
		if err := addMember(archive, m, contents[m.name]); err != nil {
			return err
		}
	}
	if err := errors.Join(archive.Close(), compressor.Close(), os.MkdirAll(filepath.Dir(path), 0o777)); err != nil {
		return err
	}
	return renameio.WriteFile(path, packed.Bytes(), 0o644)
}

func addMember(archive *tar.Writer, m member, content []byte) error {
	header := &tar.Header{Name: m.name, Typeflag: tar.TypeReg, Mode: int64(installedMode(m.mode)), ModTime: time.Now().Truncate(time.Second)}
	switch {
	case m.link != "":
		header.Typeflag, header.Linkname, content = tar.TypeSymlink, m.link, nil
	case m.mode.IsDir():
		header.Typeflag, header.Name = tar.TypeDir, m.name+"/"
	}
	header.Size = int64(len(content))
	if err := archive.WriteHeader(header); err != nil {
		return err
	}
	_, err := archive.Write(content)
	return err
}
