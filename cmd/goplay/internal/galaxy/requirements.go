package galaxy

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"goplay/internal/base/diag"
	"goplay/internal/base/value"
)

// Requirements are what a requirements.yml asks for.
type Requirements struct {
	Roles       []Role
	Collections []Collection
}

// ReadRequirements reads a mapping of roles and collections, or the older plain list of roles.
func ReadRequirements(file string) (*Requirements, error) {
	r := &Requirements{}
	return r, r.read(file, nil)
}

func (r *Requirements) read(file string, including []string) error {
	if slices.Contains(including, file) {
		return fmt.Errorf("the requirements file %s includes itself", file)
	} else if firstFile("", file) == "" {
		return fmt.Errorf("The requirements file '%s' does not exist.", file)
	}
	content, err := readYAML(file)
	if err != nil {
		return diag.Errorf(diag.Pos{}, "Failed to parse the requirements yml at '%s': %w", file, err).WithExit(diag.ExitError)
	} else if content == nil {
		return fmt.Errorf("No requirements found in file '%s'", file)
	}
	sections, isDict := content.(*value.Dict)
	if !isDict {
		sections = value.DictOf("roles", content)
	}
	for _, key := range sections.Names() {
		if key != "roles" && key != "collections" {
			return diag.Errorf(sections.KeyPos(key), "Expecting only 'roles' and/or 'collections' as base keys in the requirements file. Found: %s", key).
				WithHint(diag.Suggest(key, []string{"roles", "collections"}))
		}
	}
	for _, entry := range value.Listed(sections.Value("roles")) {
		if fields, _ := entry.(*value.Dict); fields.Has("include") {
			err = r.read(text(fields, "include"), append(including, file))
		} else {
			var role Role
			role, err = roleOf(entry)
			r.Roles = append(r.Roles, role)
		}
		if err != nil {
			return err
		}
	}
	for _, entry := range value.Listed(sections.Value("collections")) {
		collection, err := collectionOf(entry)
		if err != nil {
			return diag.Errorf(cmp.Or(value.PosOf(entry), sections.KeyPos("collections")), "%w", err)
		}
		r.Collections = append(r.Collections, collection)
	}
	return nil
}

// Role is a role to install.
type Role struct{ name, source, scm, version string }

func (r Role) String() string {
	if r.version == "" {
		return r.name
	}
	return r.name + " (" + r.version + ")"
}

// ParseRole reads "source[,version[,name]]".
func ParseRole(spec string) (Role, error) {
	parts := append(strings.Split(strings.TrimSpace(spec), ","), "", "")
	if len(parts) > 5 {
		return Role{}, fmt.Errorf("Invalid role line (%s). Proper format is 'role_name[,version[,name]]'", withoutSecrets(spec))
	}
	return Role{source: parts[0], version: parts[1], name: parts[2]}.completed()
}

func roleOf(entry value.Value) (Role, error) {
	fields, isDict := entry.(*value.Dict)
	if !isDict {
		return ParseRole(value.Str(entry))
	}
	name := cmp.Or(text(fields, "role"), text(fields, "name"))
	role := Role{source: cmp.Or(text(fields, "src"), name), scm: text(fields, "scm"), version: text(fields, "version")}
	if fields.Has("src") {
		role.name = name
	}
	if source := role.source; strings.HasPrefix(source, "http") && strings.Contains(source, "github.com") && !strings.HasSuffix(source, ".tar.gz") {
		role.scm = "git"
	}
	role, err := role.completed()
	if err != nil {
		return role, diag.Errorf(fields.Pos, "%w", err)
	}
	return role, nil
}

func (r Role) completed() (Role, error) {
	if scm, address, ok := strings.Cut(r.source, "+"); ok && (scm == "git" || scm == "hg") {
		r.scm, r.source = scm, address
	}
	if r.name == "" {
		r.name = strings.TrimSuffix(strings.TrimSuffix(path.Base(withoutSecrets(r.source)), ".git"), ".tar.gz")
	}
	switch {
	case r.source == "":
		return r, fmt.Errorf("Must specify name or src for role")
	case !filepath.IsLocal(r.name) || filepath.Clean(r.name) == ".":
		return r, fmt.Errorf("%q can't be a role's name, since it is no folder inside the roles path", r.name)
	}
	return r, nil
}

// Collection is a collection to install.
type Collection struct {
	kind string // galaxy, git, url, file or dir
	// name is known from the start only for the kind galaxy, whose source is a server or nothing.
	name, source, version string
	signed                bool
}

// ParseCollection reads "namespace.name[:versions]", "git+address[#folder][,version]", an address or a path.
func ParseCollection(spec string) (Collection, error) {
	if end := strings.IndexAny(spec, ":<>=!"); end > 0 && isCollectionName(spec[:end]) {
		return Collection{name: spec[:end], version: strings.TrimPrefix(spec[end:], ":")}.completed()
	}
	return Collection{name: spec}.completed()
}

func collectionOf(entry value.Value) (Collection, error) {
	fields, isDict := entry.(*value.Dict)
	if !isDict {
		return ParseCollection(value.Str(entry))
	}
	return Collection{
		kind: text(fields, "type"), name: text(fields, "name"), source: text(fields, "source"), version: text(fields, "version"),
		signed: fields.True("signatures"),
	}.completed()
}

func isCollectionName(name string) bool {
	isIdentifier := func(part string) bool {
		return part != "" && !unicode.IsDigit(rune(part[0])) &&
			!strings.ContainsFunc(part, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	}
	namespace, short, _ := strings.Cut(name, ".")
	return isIdentifier(namespace) && isIdentifier(short)
}

func kindOf(source string) string {
	switch {
	case strings.HasPrefix(source, "git+"), strings.HasPrefix(source, "git@"):
		return "git"
	case strings.Contains(source, "://"):
		return "url"
	case firstFile("", source) != "":
		return "file"
	}
	return "dir"
}

func (c Collection) completed() (Collection, error) {
	if isCollectionName(c.name) && (c.kind == "galaxy" || c.kind == "" && (c.source == "" || strings.HasPrefix(c.source, "http") || !strings.Contains(c.source, "/"))) {
		c.kind, c.version = "galaxy", cmp.Or(c.version, "*")
		return c, nil
	}
	c.source, c.name = cmp.Or(c.source, c.name), ""
	switch c.kind = cmp.Or(c.kind, kindOf(c.source)); {
	case c.source == "" || c.kind == "galaxy":
		return c, fmt.Errorf("%q is not a collection's name, which has the form namespace.name", c.source)
	case !slices.Contains([]string{"git", "url", "file", "dir", "subdirs"}, c.kind):
		return c, fmt.Errorf("a collection's type is one of file, galaxy, git, dir, subdirs or url, not %s", c.kind)
	case c.kind == "git":
		address, version, _ := strings.Cut(strings.TrimPrefix(c.source, "git+"), ",")
		c.source, c.version = address, cmp.Or(version, c.version)
	}
	return c, nil
}
