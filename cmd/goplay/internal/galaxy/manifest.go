package galaxy

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"goplay/internal/base/value"
)

// A built collection describes itself in MANIFEST.json and FILES.json, and its source in galaxy.yml.
const (
	manifestFile = "MANIFEST.json"
	filesFile    = "FILES.json"
	sourceFile   = "galaxy.yml"
)

// fileRecord is an entry of FILES.json. A folder's checksum is null.
type fileRecord struct {
	Name         string  `json:"name"`
	Type         string  `json:"ftype"`
	ChecksumType *string `json:"chksum_type"`
	Checksum     *string `json:"chksum_sha256"`
	Format       int     `json:"format"`
}

func checksumOf(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

func describedBy(dir string) string { return firstFile(dir, manifestFile, sourceFile) }

func readInfo(dir string) (*value.Dict, error) {
	file := describedBy(dir)
	if file == "" {
		return nil, errors.New("it has no MANIFEST.json or galaxy.yml, so it is not a collection")
	}
	read := readYAML
	if filepath.Base(file) == manifestFile {
		read = readCollectionInfo
	}
	content, err := read(file)
	info, _ := content.(*value.Dict)
	return info, err
}

func readCollectionInfo(file string) (value.Value, error) {
	content, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	parsed, err := value.ParseJSON(content)
	manifest, _ := parsed.(*value.Dict)
	return manifest.Value("collection_info"), err
}

func readCollection(dir string) (*candidate, error) {
	info, err := readInfo(dir)
	if err != nil {
		return nil, err
	}
	c := &candidate{
		name: text(info, "namespace") + "." + text(info, "name"), version: cmp.Or(text(info, "version"), "*"),
		dir: dir, dependencies: map[string]string{},
	}
	for name := range info.Dict("dependencies").Named() {
		c.dependencies[name] = text(info.Dict("dependencies"), name)
	}
	if !isCollectionName(c.name) {
		return nil, fmt.Errorf("%q is not a collection's name, which has the form namespace.name", c.name)
	}
	return c, nil
}

// verifyFiles checks an unpacked collection against its own list of files.
func verifyFiles(dir string) error {
	var listing struct{ Files []fileRecord }
	content, err := os.ReadFile(filepath.Join(dir, filesFile))
	if err != nil || json.Unmarshal(content, &listing) != nil {
		return errors.New("the archive has no valid FILES.json, so it is not a built collection")
	}
	for _, file := range listing.Files {
		if file.Type == "file" && file.Checksum != nil {
			if content, err := os.ReadFile(filepath.Join(dir, filepath.Clean("/"+file.Name))); err != nil || checksumOf(content) != *file.Checksum {
				return fmt.Errorf("Checksum mismatch for '%s' inside the collection", file.Name)
			}
		}
	}
	return nil
}

// buildAll builds the collection in dir, or else those in its subfolders.
func buildAll(dir, scratch string) (built []*candidate, err error) {
	sources := []string{dir}
	if describedBy(dir) == "" {
		sources = slices.DeleteFunc(subfolders(dir), func(sub string) bool { return describedBy(sub) == "" })
	}
	if len(sources) == 0 {
		return nil, errors.New("this is not a collection's name (namespace.name), an archive, or a folder with a galaxy.yml or MANIFEST.json")
	}
	for i, source := range sources {
		c, err := readCollection(source)
		if err != nil {
			return nil, err
		}
		c.dir = filepath.Join(scratch, strconv.Itoa(i))
		if err := build(source, c.dir); err != nil {
			return nil, err
		}
		built = append(built, c)
	}
	return built, nil
}

// build copies what belongs to a collection into a new folder, and writes its manifest.
func build(source, into string) error {
	info, err := readInfo(source)
	if err != nil {
		return err
	}
	stage, err := os.Stat(filepath.Dir(filepath.Dir(into))) // it is inside the source when a project installs itself
	if err != nil {
		return err
	}
	members, err := membersOf(source, info, stage)
	if err != nil {
		return err
	}
	records := make([]fileRecord, len(members))
	for i, m := range members {
		if records[i], err = copyMember(source, into, m); err != nil {
			return err
		}
	}
	manifest, files, err := describe(info, records)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(filepath.Join(into, filesFile), files, 0o644), os.WriteFile(filepath.Join(into, manifestFile), manifest, 0o644))
}

func copyMember(source, into string, m member) (fileRecord, error) {
	content, record, err := m.read(source)
	switch to := filepath.Join(into, m.name); {
	case err != nil:
		return record, err
	case m.link != "":
		return record, os.Symlink(m.link, to)
	case m.mode.IsDir():
		return record, os.Mkdir(to, 0o755)
	default:
		return record, os.WriteFile(to, content, installedMode(m.mode))
	}
}

func recordOf(name string, content []byte) fileRecord {
	return fileRecord{Name: name, Type: "file", ChecksumType: new("sha256"), Checksum: new(checksumOf(content)), Format: 1}
}

// describe gives the content of MANIFEST.json and of FILES.json.
func describe(info *value.Dict, records []fileRecord) (manifest, files []byte, err error) {
	files, err = json.MarshalIndent(map[string]any{"files": records, "format": 1}, "", " ")
	if err != nil {
		return nil, nil, err
	}
	described := value.NewDict(0)
	for _, key := range []string{
		"namespace", "name", "version", "authors", "readme", "tags", "description", "license", "license_file",
		"dependencies", "repository", "documentation", "homepage", "issues",
	} {
		switch v := info.Value(key); key {
		case "authors", "tags", "license":
			described.Put(key, value.NewList(value.Listed(v)...))
		case "dependencies":
			described.Put(key, info.Dict(key).Copy())
		case "version":
			described.Put(key, cmp.Or(text(info, key), "*"))
		case "license_file":
			described.Put(key, nil)
			if value.Truthy(v) {
				described.Put(key, v)
			}
		default:
			described.Put(key, v)
		}
	}
	listing := value.DictOf("name", filesFile, "ftype", "file", "chksum_type", "sha256", "chksum_sha256", checksumOf(files), "format", 1)
	written, err := value.JSON(value.DictOf("collection_info", described, "file_manifest_file", listing, "format", 1),
		value.JSONOptions{Indent: " ", ASCII: true})
	return []byte(written), files, err
}
