package packages

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/fileattr"
	"goplay/modules/internal/hostfs"
)

const aptKeyrings = "/etc/apt/keyrings"

// deb822Fields maps each parameter that is a field of the sources file to that field.
func deb822Fields() map[string]module.Param {
	boolean := func(name, doc string) module.Param { return module.Param{Name: name, Type: module.Bool, Doc: doc} }
	list := func(name, doc string) module.Param {
		return module.Param{Name: name, Type: module.List, Elements: module.Str, Doc: doc}
	}
	types := list("types", "Whether to fetch binary packages, source packages or both.")
	types.Default, types.Choices = []string{"deb"}, []any{"deb", "deb-src"}
	return map[string]module.Param{
		"X-Repolib-Name":              {Name: "name", Required: true, Doc: "The source's name, which also gives its file's."},
		"Types":                       types,
		"URIs":                        list("uris", "The repository's addresses."),
		"Suites":                      list("suites", "Releases, or a path that ends in a slash."),
		"Components":                  list("components", "Sections of each release, such as `main`."),
		"Architectures":               list("architectures", "The architectures to fetch."),
		"Languages":                   list("languages", "The translations to fetch."),
		"Targets":                     list("targets", "The kinds of index to fetch."),
		"Signed-By":                   {Name: "signed_by", Doc: "The signing key: a URL, a path on the host, fingerprints, or the armoured key itself."},
		"Enabled":                     boolean("enabled", "Whether apt uses the source."),
		"Trusted":                     boolean("trusted", "Trust the source whatever its signature."),
		"Pdiffs":                      boolean("pdiffs", "Update indexes by their differences."),
		"By-Hash":                     boolean("by_hash", "Fetch indexes by their hash."),
		"Allow-Insecure":              boolean("allow_insecure", "Accept an unsigned repository."),
		"Allow-Weak":                  boolean("allow_weak", "Accept weak digests."),
		"Allow-Downgrade-To-Insecure": boolean("allow_downgrade_to_insecure", "Accept a repository that is no longer signed."),
		"Check-Date":                  boolean("check_date", "Refuse a release file dated in the future."),
		"Check-Valid-Until":           boolean("check_valid_until", "Refuse a release file that has expired."),
		"Date-Max-Future":             {Name: "date_max_future", Type: module.Int, Doc: "How many seconds ahead a release file's date may be."},
		"Inrelease-Path":              {Name: "inrelease_path", Doc: "Where the InRelease file is, relative to its usual place."},
	}
}

func byParamName(a, b module.Param) int { return strings.Compare(a.Name, b.Name) }

func deb822RepositoryModule() *module.Module {
	return &module.Module{
		Spec: module.Spec{
			Name: "ansible.builtin.deb822_repository", Summary: "Manage a .sources file of apt's, and its key.", CheckMode: true,
			Traits: module.Traits{Preview: module.PreviewIfUnchanged},
			Params: append(slices.SortedFunc(maps.Values(deb822Fields()), byParamName),
				module.Param{Name: "state", Default: "present", Choices: []any{"absent", "present"}, Doc: "Whether the file should exist."},
				module.Param{Name: "mode", Type: module.Raw, Default: "0644", Doc: "The file's mode."},
				flag("install_python_debian", "Has no effect: goplay doesn't need python3-debian."),
			),
		},
		Run: fileattr.Reporting(runDeb822Repository),
	}
}

func runDeb822Repository(ctx context.Context, call *module.Call) (*value.Dict, error) {
	slug := regexp.MustCompile(`[_\s]+`).ReplaceAllString(strings.ToLower(call.Args.String("name")), "-")
	slug = regexp.MustCompile(`[^a-z0-9-]+`).ReplaceAllString(slug, "")
	dest := "/etc/apt/sources.list.d/" + slug + ".sources"
	result := value.DictOf("repo", nil, "changed", false, "dest", dest, "key_filename", nil)
	if call.Args.String("state") == "absent" {
		for _, path := range []string{dest, aptKeyrings + "/" + slug + ".asc", aptKeyrings + "/" + slug + ".gpg"} {
			if !hostfs.Exists(call.Host, path) {
				continue
			}
			if result.Set("changed", true); !call.Check {
				if err := call.Host.Remove(path); err != nil {
					return nil, err
				}
			}
		}
		return result.Set("key_filename", aptKeyrings+"/"+slug+".gpg"), nil
	}

	args := call.Args.Values.Copy()
	if address := args.Text("signed_by"); isURL(address) && !strings.Contains(address, "\n") {
		path, changed, err := fetchAptKey(ctx, call, address, slug)
		if err != nil {
			return nil, err
		}
		args.Set("signed_by", path)
		result.Set("changed", changed).Set("key_filename", path)
	}
	text := deb822Text(args)
	changed, err := ensureFile(ctx, call, dest, text, &fileattr.Attributes{Mode: call.Args.Raw("mode")})
	return result.Set("repo", text).Set("changed", changed || result.True("changed")), err
}

func fetchAptKey(ctx context.Context, call *module.Call, address, slug string) (path string, changed bool, err error) {
	key, err := downloadText(ctx, call.Host, address, true)
	if err != nil {
		return "", false, module.Failf(nil, "Could not fetch signed_by key: %v", err)
	}
	path = aptKeyrings + "/" + slug + ".gpg"
	if strings.Contains(key, armouredKeyMark) {
		path = aptKeyrings + "/" + slug + ".asc"
	}
	if !call.Check && !hostfs.Exists(call.Host, aptKeyrings) {
		if err := call.Host.Mkdir(aptKeyrings, 0o755); err != nil {
			return "", false, err
		}
	}
	changed, err = ensureFile(ctx, call, path, key, &fileattr.Attributes{Mode: 0o644})
	return path, changed, err
}

// deb822Text writes the fields in the order of their parameters' names.
func deb822Text(args *value.Dict) string {
	fields := deb822Fields()
	var text strings.Builder
	for _, field := range slices.SortedFunc(maps.Keys(fields), func(a, b string) int { return byParamName(fields[a], fields[b]) }) {
		v := args.Value(fields[field].Name)
		written := " " + strings.Join(value.Strings(v), " ")
		switch {
		case v == nil:
			continue
		case v == true:
			written = " yes"
		case v == false:
			written = " no"
		case strings.Contains(written, "\n"):
			folded := ""
			for _, line := range lines(strings.TrimSpace(written)) {
				if line = strings.TrimSpace(line); line == "" {
					line = "."
				}
				folded += "\n    " + line
			}
			written = folded
		}
		text.WriteString(field + ":" + strings.TrimSuffix(written, " ") + "\n")
	}
	return text.String()
}

// ensureFile gives a file its content and attributes, or in check mode only says whether it would change.
func ensureFile(ctx context.Context, call *module.Call, path, text string, attributes *fileattr.Attributes) (changed bool, err error) {
	current, err := readIfPresent(call.Host, path)
	if changed = current != text; err == nil && changed && !call.Check {
		err = attributes.Write(ctx, call, path, strings.NewReader(text))
	}
	if err != nil {
		return false, err
	}
	adjusted, err := attributes.Apply(ctx, call, path, nil)
	return changed || adjusted, err
}
