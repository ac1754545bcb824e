package packages

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/pypath"
	"goplay/internal/py/pyurl"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/fileattr"
	"goplay/modules/internal/hostfs"
)

func aptRepositoryModule() *module.Module {
	return &module.Module{
		Spec: module.Spec{
			Name: "ansible.builtin.apt_repository", Summary: "Add or remove a line of apt's sources.", CheckMode: true,
			Traits: module.Traits{
				Preview:      module.PreviewSetting,
				SettingFiles: sourceFiles,
			},
			Params: append([]module.Param{
				{Name: "repo", Required: true, Doc: "The line, or `ppa:owner/name`."},
				{Name: "state", Default: "present", Choices: []any{"absent", "present"}, Doc: "Whether apt should have the source."},
				{Name: "filename", Doc: "The file in sources.list.d, without `.list`. The default comes from the URL."},
				{Name: "mode", Type: module.Raw, Doc: "The mode of the file that gains the line."},
				{Name: "codename", Doc: "The release to use for a PPA, instead of the host's."},
				{Name: "update_cache", Type: module.Bool, Default: true, Aliases: []string{"update-cache"},
					Doc: "Update the package lists after a change, and undo the change if that fails."},
				{Name: "install_python_apt", Type: module.Bool, Default: true, Doc: "Has no effect: goplay doesn't need python3-apt."},
				validateCertsParam(),
			}, aptUpdateParams()...),
			Uninterruptible: true,
		},
		Run: fileattr.Reporting(runAptRepository),
	}
}

func sourceFiles(args module.Args) []string {
	files := []string{"/etc/apt/sources.list", "/etc/apt/sources.list.d"}
	if name := args.String("filename"); strings.Contains(name, "/") {
		files = append(files, name+".list")
	}
	return files
}

func runAptRepository(ctx context.Context, call *module.Call) (*value.Dict, error) {
	sources, err := loadAptSources(ctx, call.Host)
	if err != nil {
		return nil, err
	}
	before := sources.texts()
	if err := editSources(ctx, call, sources); err != nil {
		return nil, err
	}
	after := sources.texts()
	changed := !maps.Equal(before, after)
	only := func(in, notIn map[string]string) []string {
		return slices.DeleteFunc(slices.Sorted(maps.Keys(in)), func(path string) bool { return notIn[path] != "" })
	}
	result := value.DictOf("changed", changed, "repo", call.Args.Raw("repo"), "sources_added", only(after, before),
		"sources_removed", only(before, after), "state", call.Args.Raw("state"), "diff", value.NewList())
	if changed && call.Diff {
		result.Set("diff", sourcesDiff(sources, before, after))
	}
	wanted := call.Args.String("state") == "present"
	host.Preview(call.Host, host.RuleSetting("", pyurl.Redact(call.Args.String("repo")), wanted != changed, wanted))
	if call.Args.Bool("update_cache") {
		host.Preview(call.Host, host.IndexRefresh{})
	}
	if !changed || call.Check {
		return result, nil
	}
	if err = saveSources(ctx, call, sources); err == nil && call.Args.Bool("update_cache") {
		err = aptUpdate(ctx, call, 60)
	}
	if err != nil {
		return nil, errors.Join(err, restoreSources(call.Host, sources))
	}
	return result, nil
}

func editSources(ctx context.Context, call *module.Call, sources *aptSources) error {
	repo := call.Args.String("repo")
	if repo == "" {
		return module.Failf(nil, "Please set argument 'repo' to a non-empty value")
	}
	line := parseSourceLine(repo)
	stem := sourceFileStem(line.source)
	var archive *ppa
	if strings.HasPrefix(repo, "ppa:") {
		archive = parsePPA(call, repo)
		line, stem = parseSourceLine(archive.source()), fileStem(repo+"_"+archive.codename)
	}
	if !line.valid || !line.enabled {
		return module.Failf(nil, "Invalid repository string: %s", strings.TrimSpace(repo))
	}
	if call.Args.String("state") == "absent" {
		sources.remove(line.source)
		return nil
	}
	if archive != nil && !sources.enabled(line.source) && !call.Check {
		if err := archive.trust(ctx, call); err != nil {
			return err
		}
	}
	sources.add(line.source, cmp.Or(call.Args.String("filename"), stem)+".list")
	return nil
}

// sourceFileStem names a source's file after its URL, without the scheme and credentials.
func sourceFileStem(source string) string {
	words := strings.Fields(regexp.MustCompile(`\[[^\]]+\]|\w+://`).ReplaceAllString(source, ""))
	if len(words) < 2 {
		return "sources"
	}
	address := words[1]
	if _, rest, found := strings.Cut(address, "@"); found {
		address = rest
	}
	return fileStem(address)
}

func fileStem(text string) string {
	return strings.Join(regexp.MustCompile(`[a-zA-Z0-9]+`).FindAllString(text, -1), "_")
}

// sourcesDiff shows the files that come or go. Like Ansible's, it leaves out those that are edited.
func sourcesDiff(sources *aptSources, before, after map[string]string) (diffs []*value.Dict) {
	for _, file := range sources.files {
		header := func(text string) string {
			if text == "" {
				return "/dev/null"
			}
			return file.path
		}
		if old, text := before[file.path], after[file.path]; (old == "") != (text == "") {
			diffs = append(diffs, value.DictOf("before", old, "after", text, "before_header", header(old), "after_header", header(text)))
		}
	}
	return diffs
}

// saveSources writes every file in normal form, as Ansible does, and removes those with no lines.
func saveSources(ctx context.Context, call *module.Call, sources *aptSources) error {
	for _, file := range sources.files {
		var err error
		attributes, path := &fileattr.Attributes{}, pypath.Real(call.Host, file.path)
		if file.extended {
			attributes.Mode = call.Args.Raw("mode")
		}
		switch text := file.text(); {
		case text == "":
			err = call.Host.Remove(file.path)
		case text != file.original:
			if err = hostfs.MkdirAll(call.Host, pypath.Dir(path)); err == nil {
				err = attributes.Write(ctx, call, path, strings.NewReader(text))
			}
			if err == nil {
				_, err = attributes.Apply(ctx, call, path, nil)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func restoreSources(h host.Host, sources *aptSources) (err error) {
	for _, file := range sources.files {
		if !file.existed {
			err = errors.Join(err, h.RemoveAll(file.path))
		} else if now, _ := readIfPresent(h, file.path); now != file.original {
			err = errors.Join(err, h.WriteFile(pypath.Real(h, file.path), strings.NewReader(file.original), host.WriteOptions{}))
		}
	}
	return err
}
