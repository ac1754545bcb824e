package galaxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"goplay/internal/base/value"
	"goplay/internal/format/yamlout"
)

const installInfo = "meta/.galaxy_install_info"

func roleMeta(dir string) string { return firstFile(dir, "meta/main.yml", "meta/main.yaml") }

// RoleVersion says whether dir holds a role, and which version was installed if that is recorded.
func RoleVersion(dir string) (version string, isRole bool) {
	version, _ = recordedVersion(dir)
	return version, roleMeta(dir) != ""
}

func recordedVersion(dir string) (version string, recorded bool) {
	content, _ := readYAML(filepath.Join(dir, installInfo)) // absent unless a tool installed the role
	info, recorded := content.(*value.Dict)
	return text(info, "version"), recorded
}

// InstallRoles installs roles, and then those that they depend on, into dir.
func (in *Installer) InstallRoles(ctx context.Context, roles []Role, dir string) error {
	asked := len(roles)
	for i := 0; i < len(roles); i++ {
		role := roles[i]
		force := in.ForceDependencies || in.Force && i < asked
		if !in.isWanted(role, filepath.Join(dir, role.name), force) {
			continue
		}
		dependencies, err := in.installRole(ctx, role, dir, force)
		if err != nil {
			in.Warn(fmt.Sprintf("- %s was NOT installed successfully: %s", role.name, err))
			if !in.IgnoreErrors || ctx.Err() != nil {
				return errors.New("- you can use --ignore-errors to skip failed roles and finish processing the list.")
			}
		}
		for _, dependency := range dependencies {
			if slices.ContainsFunc(roles, func(r Role) bool { return r.name == dependency.name }) {
				continue
			}
			if _, installed := recordedVersion(filepath.Join(dir, dependency.name)); !installed {
				in.Say("- adding dependency: " + dependency.String())
			}
			roles = append(roles, dependency)
		}
	}
	return nil
}

func (in *Installer) isWanted(role Role, target string, force bool) bool {
	version, installed := recordedVersion(target)
	switch wanted := cmp.Or(role.version, "unspecified"); {
	case !installed:
	case force:
		in.Say(fmt.Sprintf("- changing role %s from %s to %s", role.name, version, wanted))
	case version != role.version && role.version != "":
		in.Warn(fmt.Sprintf("- %s (%s) is already installed - use --force to change version to %s", role.name, version, wanted))
	default:
		in.Say(fmt.Sprintf("- %s is already installed, skipping.", Role{name: role.name, version: version}))
	}
	return !installed || force
}

func (in *Installer) installRole(ctx context.Context, role Role, dir string, force bool) (dependencies []Role, err error) {
	target := filepath.Join(dir, role.name)
	if _, err := os.Lstat(target); err == nil && !force {
		return nil, fmt.Errorf("the specified role %s appears to already exist. Use --force to replace it.", role.name)
	} else if err == nil && roleMeta(target) == "" {
		return nil, fmt.Errorf("%s doesn't appear to contain a role. Remove it yourself if the role should go there.", target)
	}
	stage, err := newStage(dir)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(stage)
	unpacked := filepath.Join(stage, "role")
	if err := in.fetchRole(ctx, &role, stage, unpacked); err != nil {
		return nil, err
	}
	ready, err := findRole(unpacked)
	if err == nil {
		err = checkLinks(ready) // before anything is read or written through one
	}
	if err == nil && !in.NoDependencies {
		dependencies, err = roleDependencies(ready)
	}
	if err != nil {
		return nil, err
	}
	in.Say(fmt.Sprintf("- extracting %s to %s", role.name, target))
	info := value.DictOf("install_date", time.Now().UTC().Format(time.ANSIC), "version", role.version)
	if err := writeYAML(filepath.Join(ready, installInfo), info); err != nil {
		return nil, err
	}
	if err := place(ready, target, stage); err != nil {
		return nil, err
	}
	in.Say(fmt.Sprintf("- %s was installed successfully", role))
	return dependencies, nil
}

func writeYAML(path string, content *value.Dict) error {
	written, err := yamlout.Dump(content, yamlout.Options{Layout: yamlout.Block, SortKeys: true})
	if err != nil {
		return err
	}
	return os.WriteFile(path, []byte(written), 0o644)
}

// fetchRole fills in the version that a server chose.
func (in *Installer) fetchRole(ctx context.Context, role *Role, stage, into string) (err error) {
	archive := filepath.Join(stage, "archive")
	switch {
	case role.scm == "git" && in.KeepGitFolder:
		return in.checkOut(ctx, role.source, role.version, into)
	case role.scm == "git":
		clone := filepath.Join(stage, "clone")
		if err = in.checkOut(ctx, role.source, role.version, clone); err == nil {
			err = in.git(ctx, clone, "archive", "--format=tar", "--output", archive, "HEAD")
		}
	case role.scm != "":
		err = fmt.Errorf("the scm %s is not supported", role.scm)
	case firstFile("", role.source) != "":
		archive = role.source
	case strings.Contains(role.source, "://"):
		in.Say("- downloading role from " + withoutSecrets(role.source))
		err = in.Servers.anonymous().download(ctx, role.source, "", archive)
	default:
		err = in.downloadRole(ctx, role, archive)
	}
	if err != nil {
		return err
	}
	return unpack(archive, into)
}

// findRole returns the shallowest folder that has a meta/main.yml.
func findRole(top string) (found string, err error) {
	err = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && roleMeta(path) != "" {
			if found == "" || strings.Count(path, "/") < strings.Count(found, "/") {
				found = path
			}
			return fs.SkipDir
		}
		return err
	})
	if err == nil && found == "" {
		err = errors.New("this role does not appear to have a meta/main.yml file.")
	}
	return found, err
}

// roleDependencies leaves out plain names, which are roles that the project has itself.
func roleDependencies(dir string) (roles []Role, err error) {
	content, err := readYAML(roleMeta(dir))
	if err != nil {
		return nil, err
	}
	meta, _ := content.(*value.Dict)
	entries := value.Listed(meta.Value("dependencies"))
	if file := firstFile(dir, "meta/requirements.yml", "meta/requirements.yaml"); file != "" {
		if content, err = readYAML(file); err != nil {
			return nil, err
		}
		entries = slices.Concat(entries, value.Listed(content))
	}
	for _, entry := range entries {
		role, err := roleOf(entry)
		if err != nil {
			return nil, err
		}
		if role.scm != "" || strings.Contains(role.source, ".") {
			roles = append(roles, role)
		}
	}
	return roles, nil
}

type roleRecord struct {
	ID         int
	User       string `json:"github_user"`
	Repository string `json:"github_repo"`
	Branch     string `json:"github_branch"`
}

type roleRelease struct {
	Name    string
	Address string `json:"download_url"`
}

// roleServer is the first that has the API for roles.
func (all *Servers) roleServer(ctx context.Context) (s *server, roles *url.URL, err error) {
	for _, s = range all.searched {
		if roles, err = s.endpoint(ctx, "roles/", "v1"); err == nil {
			break
		}
	}
	return s, roles, err
}

func (in *Installer) downloadRole(ctx context.Context, role *Role, archive string) error {
	dot := strings.LastIndexByte(role.source, '.')
	if dot < 0 {
		return fmt.Errorf("Invalid role name (%s). Specify role as format: username.rolename", role.source)
	}
	owner, name := role.source[:dot], role.source[dot+1:]
	s, roles, err := in.Servers.roleServer(ctx)
	if err != nil {
		return err
	}
	in.Say(fmt.Sprintf("- downloading role '%s', owned by %s", name, owner))
	query := url.Values{"owner__username": {owner}, "name": {name}}
	found, err := list[roleRecord](ctx, s, roles.ResolveReference(&url.URL{RawQuery: query.Encode()}))
	if err != nil {
		return err
	} else if len(found) == 0 {
		return fmt.Errorf("- sorry, %s was not found on %s.", role.source, s.name)
	}
	record := found[0]
	releases, err := list[roleRelease](ctx, s, roles.ResolveReference(&url.URL{Path: strconv.Itoa(record.ID) + "/versions/", RawQuery: "page_size=50"}))
	if err != nil {
		return err
	}
	release, err := record.choose(releases, role.version)
	if err != nil {
		return err
	}
	role.version = release.Name
	address := cmp.Or(release.Address, fmt.Sprintf("https://github.com/%s/%s/archive/%s.tar.gz", record.User, record.Repository, release.Name))
	if address, err = resolveDownload(roles, address); err != nil {
		return err
	}
	in.Say("- downloading role from " + withoutSecrets(address))
	return s.anonymous().download(ctx, address, "", archive)
}

func (r roleRecord) choose(releases []roleRelease, version string) (roleRelease, error) {
	branch := cmp.Or(r.Branch, "master")
	slices.SortFunc(releases, func(a, b roleRelease) int { return compareVersions(b.Name, a.Name) })
	var names []string
	for _, release := range releases {
		if version == "" || version == release.Name {
			return release, nil
		}
		names = append(names, release.Name)
	}
	if len(releases) > 0 && version != branch {
		return roleRelease{}, fmt.Errorf("- the specified version (%s) was not found in the list of available versions (%s).",
			version, strings.Join(names, ", "))
	}
	return roleRelease{Name: cmp.Or(version, branch)}, nil
}
