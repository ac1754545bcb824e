// Package galaxy installs roles and collections, from Galaxy servers, git and archives, into Ansible's layout. It
// also starts new ones, and packs collections.
package galaxy

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/format/input"
	"goplay/internal/format/yaml"
	"goplay/internal/py/pyurl"
)

// Installer holds the options of one `galaxy install`.
type Installer struct {
	Servers   *Servers
	Say, Warn func(string)

	Force, ForceDependencies, NoDependencies, IgnoreErrors bool
	KeepGitFolder                                          bool // roles
	Prereleases, Upgrade, Offline, IgnoreSignatures        bool // collections
}

// withoutSecrets hides the credentials and the query of an address that is about to be shown or saved.
func withoutSecrets(address string) string {
	if !strings.Contains(address, "://") {
		return address
	}
	if before, _, after, found := pyurl.CutUserinfo(address); found {
		address = before + after
	}
	parts, err := pyurl.Split(address)
	if err != nil || parts.Query == "" {
		return address
	}
	parts.Query = ""
	return parts.String()
}

func readYAML(path string) (value.Value, error) {
	content, err := input.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return yaml.Parse(content, yaml.Options{File: path})
}

// text reads a key that YAML may have taken for a number.
func text(d *value.Dict, key string) string {
	if v := d.Value(key); v != nil {
		return value.Str(v)
	}
	return ""
}

// firstFile returns the first of the names that is a file in dir, or "".
func firstFile(dir string, names ...string) string {
	for _, name := range names {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && !info.IsDir() {
			return filepath.Join(dir, name)
		}
	}
	return ""
}

// checkOut clones a repository into dir, at a branch, tag or commit.
func (in *Installer) checkOut(ctx context.Context, address, version, dir string) error {
	if strings.HasPrefix(version, "-") {
		return fmt.Errorf("%q is not a branch, a tag or a commit", version)
	}
	if err := in.git(ctx, "", "clone", "--quiet", "--", address, dir); err != nil {
		return fmt.Errorf("could not clone %s: %s", withoutSecrets(address), strings.ReplaceAll(err.Error(), address, withoutSecrets(address)))
	}
	if version == "" || version == "*" {
		return nil
	}
	if err := in.git(ctx, dir, "checkout", "--quiet", version, "--"); err != nil {
		return fmt.Errorf("could not check out %s of %s: %w", version, withoutSecrets(address), err)
	}
	return nil
}

func (in *Installer) git(ctx context.Context, dir string, args ...string) error {
	if in.Servers.IgnoreCerts {
		args = append([]string{"-c", "http.sslVerify=false"}, args...)
	}
	command := exec.CommandContext(ctx, "git", args...)
	command.Dir = dir
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s (%w)", strings.TrimSpace(string(output)), err)
	}
	return nil
}
