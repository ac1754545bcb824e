//go:build !noextras

package files

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/fnmatch"
	"goplay/internal/py/pypath"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/fileattr"
	"goplay/modules/internal/hostfs"
	"goplay/modules/internal/upload"
	"goplay/modules/internal/web"
)

func unarchiveModule() *module.Module {
	list := func(name, doc string) module.Param {
		return module.Param{Name: name, Type: module.List, Elements: module.Str, Default: value.NewList(), Doc: doc}
	}
	return &module.Module{Run: fileattr.Reporting(runUnarchive), Spec: module.Spec{
		Name: "ansible.builtin.unarchive", Summary: "Unpack a tar or zip archive, with the host's GNU tar or unzip.", CheckMode: true,
		Traits: module.Traits{Preview: module.PreviewIfUnchanged, Reach: module.ReachPaths},
		Params: fileattr.Params(
			module.Param{Name: "src", Type: module.Path, Required: true, Doc: "The archive. With `remote_src` it may be a URL."},
			module.Param{Name: "dest", Type: module.Path, Required: true, Doc: "An existing folder."},
			module.Param{Name: "remote_src", Type: module.Bool, Default: false, Doc: "`src` is on the host."},
			module.Param{Name: "copy", Type: module.Bool, Default: true, Doc: "The opposite of `remote_src`."},
			module.Param{Name: "creates", Type: module.Path, Doc: "Skip the task if this exists."},
			list("include", "Unpack only these."), list("exclude", "Leave these out."), list("extra_opts", "Further options for tar or unzip."),
			module.Param{Name: "keep_newer", Type: module.Bool, Default: false, Doc: "Keep files that are newer than the archive's."},
			module.Param{Name: "list_files", Type: module.Bool, Default: false, Doc: "Return the members as `files`."},
			module.Param{Name: "io_buffer_size", Type: module.Int, Default: 65536, Doc: "How many bytes to read at a time when comparing."},
			module.Param{Name: "validate_certs", Type: module.Bool, Default: true, Doc: "Verify the certificate of a URL's server."},
			module.Param{Name: "decrypt", Type: module.Bool, Default: true, Doc: "Decrypt a source that is a vault."},
		),
		Rules: module.Rules{MutuallyExclusive: [][]string{{"include", "exclude"}}},
	}}
}

// unpacking is one archive and the folder that it goes to.
type unpacking struct {
	*module.Call
	src, dest  string
	attributes *fileattr.Attributes
}

// comparison is what a look at an archive and its destination found.
type comparison struct {
	handler string // Ansible's name for the format
	members []string
	current bool
	diff    string
	extract []string // the command
}

func runUnarchive(ctx context.Context, call *module.Call) (*value.Dict, error) {
	h, dest := call.Host, call.Args.String("dest")
	if marker := call.Args.String("creates"); marker != "" && hostfs.Exists(h, marker) {
		call.HeldBack = true
		return value.DictOf("skipped", true, "msg", "skipped, since "+marker+" exists"), nil
	}
	if _, err := h.Stat(dest); isUnexaminable(err) {
		return nil, errors.New(unexaminableMessage(shownPath(call, dest), err))
	}
	if !hostfs.IsDir(h, dest) {
		return nil, fmt.Errorf("dest '%s' must be an existing dir", shownPath(call, dest))
	}
	if !path.IsAbs(dest) {
		call.Warnf("Relative destination path '%s' was resolved to absolute path '%s'.", dest, pypath.Abs(dest))
	}
	src, err := obtainArchive(ctx, call)
	if err != nil {
		return nil, err
	}
	u := &unpacking{Call: call, src: pypath.Abs(src), dest: dest, attributes: fileattr.From(call.Args)}
	found, err := u.compare(ctx)
	if call.Check && errors.Is(err, errNoHandler) { // Ansible takes whatever isn't a zip for a tar
		return skippedForTar(), nil
	} else if err != nil {
		return nil, err
	}
	if call.Check {
		u.forecast(ctx, found)
	}
	if call.Check && found.handler != "ZipArchive" {
		return skippedForTar(), nil
	}
	result := value.DictOf("handler", found.handler, "dest", dest, "src", u.src, "changed", !found.current)
	if !found.current && !call.Check {
		output, err := h.Run(ctx, host.Command{Argv: found.extract, Env: []string{parsableLocale}})
		result.Set("extract_results", value.DictOf("cmd", found.extract, "rc", output.Code, "out", output.Stdout, "err", output.Stderr))
		if err != nil || output.Code != 0 {
			return result.Set("changed", false), fmt.Errorf("failed to unpack %s to %s", u.src, dest)
		}
	}
	if found.diff != "" {
		result.Set("diff", value.DictOf("prepared", found.diff))
	}
	if !call.Check {
		changed, err := u.applyAttributes(ctx, found.members)
		if err != nil {
			return nil, err
		}
		result.Set("changed", changed || !found.current)
	}
	if call.Args.Bool("list_files") {
		result.Set("files", found.members)
	}
	return result, nil
}

// forecast tells a plan what check mode keeps to itself.
func (u *unpacking) forecast(ctx context.Context, found *comparison) {
	changes := !found.current
	if !changes {
		adjusts, err := u.applyAttributes(ctx, found.members)
		changes = adjusts || err != nil
	}
	host.Preview(u.Host, host.Forecast{Changes: changes})
}

const parsableLocale = "LC_ALL=C.UTF-8"

// obtainArchive gives the archive's path on the host.
func obtainArchive(ctx context.Context, call *module.Call) (string, error) {
	h, src := call.Host, call.Args.String("src")
	switch {
	case call.Payload != nil:
		return upload.Spool(call, "source")
	case hostfs.Exists(h, src):
		return src, nil
	case !strings.Contains(src, "://"):
		return "", fmt.Errorf("Source '%s' does not exist", src)
	}
	call.Payload = &module.Payload{Size: -1, Open: func() (io.ReadCloser, error) {
		return web.Open(ctx, h, src, web.Options{Insecure: !call.Args.Bool("validate_certs")})
	}}
	spooled, err := upload.Spool(call, web.FileName(src))
	if err != nil {
		return "", fmt.Errorf("Failure downloading %s, %w", src, err)
	}
	return spooled, nil
}

var errNoHandler = errors.New("Failed to find handler")

func skippedForTar() *value.Dict {
	return value.DictOf("skipped", true, "msg", "remote module (ansible.legacy.unarchive) does not support check mode when using gtar")
}

func (u *unpacking) compare(ctx context.Context) (*comparison, error) {
	file, err := u.Host.Open(u.src)
	if err != nil {
		return nil, fmt.Errorf("Source '%s' not readable", u.src)
	}
	defer file.Close()
	magic := make([]byte, 2)
	if _, err := io.ReadFull(file, magic); errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("Invalid archive '%s', the file is 0 bytes", u.src)
	}
	var found *comparison
	if bytes.Equal(magic, []byte("PK")) {
		found, err = u.compareZip(file)
	}
	if found == nil {
		var tarErr error
		found, tarErr = u.compareTar(ctx, bytes.Equal(magic, []byte{0x1f, 0x8b}))
		err = errors.Join(err, tarErr)
	}
	if found == nil { // a zip may follow other data, as in a self-extracting one
		found, _ = u.compareZip(file)
	}
	if found == nil {
		return nil, fmt.Errorf("%w for \"%s\". Make sure the required command to extract the file is installed.\n%w", errNoHandler, u.src, err)
	}
	return found, nil
}

func (u *unpacking) excluded(member string) bool {
	for _, pattern := range u.Args.Strings("exclude") {
		if fnmatch.Match(strings.TrimRight(pattern, "/"), member) {
			return true
		}
	}
	return false
}

// applyAttributes covers the members and their top folders, and nothing that a member's name leads out to.
func (u *unpacking) applyAttributes(ctx context.Context, members []string) (changed bool, err error) {
	if *u.attributes == (fileattr.Attributes{}) {
		return false, nil
	}
	seen, links := map[string]bool{}, map[string]bool{}
	for _, member := range members {
		if hostfs.IsLink(u.Host, path.Join(u.dest, member)) {
			links[path.Clean(member)] = true
		}
	}
	for _, member := range members {
		escapes := member != "" && !filepath.IsLocal(member) // --strip-components names dest itself ""
		for folder := path.Dir(path.Clean(member)); !escapes && folder != "."; folder = path.Dir(folder) {
			escapes = links[folder]
		}
		top, _, _ := strings.Cut(member, "/")
		for _, name := range []string{member, top} {
			target := path.Join(u.dest, name)
			if escapes || seen[target] || !hostfs.Lexists(u.Host, target) {
				continue
			}
			seen[target] = true
			if name != "" && path.Clean(name) == "." { // the folder itself, even if dest is a link to it
				target = pypath.Join(pypath.Abs(u.dest), name)
			}
			did, err := u.attributes.Apply(ctx, u.Call, target, nil)
			if changed = changed || did; err != nil {
				return changed, err
			}
		}
	}
	return changed, nil
}
