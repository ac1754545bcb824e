package packages

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/fnmatch"
	"goplay/internal/py/oserror"
	"goplay/internal/sdk/module"
)

func zypperRepositoryModule() *module.Module {
	return &module.Module{
		Spec: module.Spec{
			Name: "community.general.zypper_repository", Summary: "Add, change or remove a repository of zypper's.",
			Traits: module.Traits{Preview: module.PreviewIfUnchanged},
			Params: []module.Param{
				{Name: "name", Doc: "The repository's alias."},
				{Name: "repo", Doc: "Its address, the path or address of a .repo file, or `*` to refresh all."},
				{Name: "state", Default: "present", Choices: []any{"present", "absent"}, Doc: "Whether zypper should have it."},
				{Name: "description", Doc: "Its readable name."},
				{Name: "priority", Type: module.Int, Doc: "Its rank. Lower wins."},
				{Name: "enabled", Type: module.Bool, Default: true, Doc: "Whether it is used."},
				{Name: "autorefresh", Type: module.Bool, Default: true, Aliases: []string{"refresh"}, Doc: "Let zypper refresh it when it is stale."},
				flag("disable_gpg_check", "Accept it and its packages without signatures."),
				flag("runrefresh", "Refresh it now."),
				flag("auto_import_keys", "Refresh it after a change, and trust its key."),
				flag("overwrite_multiple", "Replace both, when the name and the address match different repositories."),
			},
			Uninterruptible: true,
		},
		Run: runZypperRepository,
	}
}

// zypperRepository holds flags as zypper prints them: "1" or "0". An empty field is one that the task leaves open.
type zypperRepository struct {
	Alias       string `xml:"alias,attr"`
	Name        string `xml:"name,attr"`
	Priority    string `xml:"priority,attr"`
	Enabled     string `xml:"enabled,attr"`
	Autorefresh string `xml:"autorefresh,attr"`
	GPGCheck    string `xml:"gpgcheck,attr"`
	URL         string `xml:"url"`
}

func (r zypperRepository) fields() *value.Dict {
	return value.DictOf("url", r.URL, "alias", r.Alias, "name", r.Name, "priority", r.Priority,
		"enabled", r.Enabled, "gpgcheck", r.GPGCheck, "autorefresh", r.Autorefresh).Map(func(v value.Value) value.Value {
		if v == "" {
			return nil
		}
		return v
	})
}

// sameAddress allows for the variables in a wanted address, which zypper prints expanded.
func sameAddress(wanted, have string) bool {
	pattern := strings.NewReplacer("[", "[[]", "?", "[?]", "*", "[*]", "$releasever", "*", "${releasever}", "*", "$basearch", "*", "${basearch}", "*")
	plain := strings.NewReplacer("file://", "dir:", "file:", "dir:", "dir://", "dir:")
	return wanted != "" && fnmatch.Match(pattern.Replace(plain.Replace(strings.TrimRight(wanted, "/"))), plain.Replace(strings.TrimRight(have, "/")))
}

func (r zypperRepository) differsFrom(have zypperRepository) bool {
	for name, wanted := range r.fields().Named() {
		if wanted != nil && name != "url" && wanted != have.fields().Value(name) {
			return true
		}
	}
	return !sameAddress(r.URL, have.URL)
}

func runZypperRepository(ctx context.Context, call *module.Call) (*value.Dict, error) {
	args := call.Args
	if args.String("repo") == "*" || args.String("name") == "*" {
		if !args.Bool("runrefresh") {
			return nil, module.Failf(nil, "repo=* can only be used with the runrefresh option.")
		}
		return value.DictOf("changed", false, "runrefresh", true), refreshZypperRepository(ctx, call, "")
	}
	wanted, err := wantedZypperRepository(ctx, call)
	if err != nil {
		return nil, err
	}
	matching, err := matchingZypperRepositories(ctx, call, wanted)
	if err != nil {
		return nil, err
	}
	present := args.String("state") == "present"
	changed := present != (len(matching) > 0) || len(matching) > 1 || present && wanted.differsFrom(matching[0])
	if changed {
		for _, old := range matching {
			err = cmp.Or(err, zypperDo(ctx, call, "removerepo", "--", old.Alias))
		}
	}
	if err == nil && changed && present {
		err = zypperDo(ctx, call, arguments(always("addrepo", "--check"), when(wanted.Name != "", "--name", wanted.Name),
			when(wanted.Priority != "", "--priority", wanted.Priority), when(wanted.Enabled == "0", "--disable"),
			when(wanted.GPGCheck == "1", "--gpgcheck"), when(wanted.GPGCheck != "1", "--no-gpgcheck"), when(wanted.Autorefresh == "1", "--refresh"),
			always("--", wanted.URL, wanted.Alias))...)
	}
	if err == nil && present && (args.Bool("runrefresh") || changed && args.Bool("auto_import_keys")) {
		err = refreshZypperRepository(ctx, call, wanted.Alias)
	}
	if err != nil {
		return nil, err
	}
	return value.DictOf("changed", changed, "repodata", wanted.fields().Set("priority", args.Raw("priority")), "state", args.Raw("state")), nil
}

func wantedZypperRepository(ctx context.Context, call *module.Call) (zypperRepository, error) {
	args := call.Args
	digit := map[bool]string{true: "1", false: "0"}
	r := zypperRepository{
		Alias: args.String("name"), Name: args.String("description"), URL: args.String("repo"),
		Enabled: digit[args.Bool("enabled")], Autorefresh: digit[args.Bool("autorefresh")], GPGCheck: digit[!args.Bool("disable_gpg_check")],
	}
	if args.Given("priority") {
		r.Priority = strconv.Itoa(args.Int("priority"))
	}
	switch present, fromFile := args.String("state") == "present", strings.HasSuffix(r.URL, ".repo"); {
	case present && r.URL == "":
		return r, module.Failf(nil, "Module option state=present requires repo")
	case !present && r.URL == "" && r.Alias == "":
		return r, module.Failf(nil, "Alias or repo parameter required when state=absent")
	case fromFile && r.Alias != "":
		return r, module.Failf(nil, "Incompatible option: 'name'. Do not use name when adding .repo files")
	case fromFile:
		return r, r.readFile(ctx, call)
	case present && r.Alias == "":
		return r, module.Failf(nil, "Name required when adding non-repo files.")
	}
	return r, nil
}

// readFile takes the repository from the .repo file that r.URL names.
func (r *zypperRepository) readFile(ctx context.Context, call *module.Call) (err error) {
	path := r.URL
	if isURL(path) {
		if path, err = downloadFile(ctx, call.Host, path, true); err != nil {
			return err
		}
	}
	content, err := call.Host.ReadFile(path)
	if err != nil {
		return module.Failf(nil, "Error opening .repo file from provided path: %s", oserror.Describe(err))
	}
	file, err := parseRepoFile(r.URL, string(content))
	if err != nil {
		return err
	}
	if len(file.Sections) != 1 {
		return module.Failf(nil, "Invalid format, .repo file contains %d repositories, expected 1", len(file.Sections))
	}
	options := map[string]string{}
	for _, option := range file.Options(file.Sections[0]) {
		options[option.Key] = option.Value
	}
	if options["baseurl"] == "" {
		return module.Failf(nil, "No baseurl found in .repo file")
	}
	r.Alias, r.URL, r.Name = file.Sections[0].Name, options["baseurl"], cmp.Or(options["name"], r.Name)
	r.Enabled, r.Autorefresh, r.GPGCheck = cmp.Or(options["enabled"], r.Enabled), cmp.Or(options["autorefresh"], r.Autorefresh), cmp.Or(options["gpgcheck"], r.GPGCheck)
	if key := options["gpgkey"]; key != "" {
		call.Args.Values.Set("auto_import_keys", true)
	}
	return nil
}

func matchingZypperRepositories(ctx context.Context, call *module.Call, wanted zypperRepository) ([]zypperRepository, error) {
	command, err := tool(call.Host, "zypper", "--quiet", "--non-interactive", "--xmlout", "repos")
	if err != nil {
		return nil, err
	}
	output, err := call.Host.Query(ctx, tracelessZypper(command, false))
	if err == nil && output.Code != 0 && output.Code != zypperNoRepositories {
		err = module.CommandFailed([]string{"zypper", "repos"}, output)
	}
	matching := slices.DeleteFunc(readZypperReport(output.Stdout).Repositories, func(have zypperRepository) bool {
		return have.Alias != wanted.Alias && !sameAddress(wanted.URL, have.URL)
	})
	if err == nil && len(matching) > 1 && !call.Args.Bool("overwrite_multiple") {
		err = module.Failf(nil, `More than one repo matched "%s": "%s" and "%s". Use overwrite_multiple to allow more than one repo to be overwritten`,
			cmp.Or(wanted.Alias, wanted.URL), matching[0].Alias, matching[1].Alias)
	}
	return matching, err
}

func refreshZypperRepository(ctx context.Context, call *module.Call, alias string) error {
	return zypperDo(ctx, call, arguments(when(call.Args.Bool("auto_import_keys"), "--gpg-auto-import-keys"),
		always("refresh", "--force"), when(alias != "", "--repo", alias))...)
}

func zypperDo(ctx context.Context, call *module.Call, args ...string) error {
	command, err := tool(call.Host, "zypper", append([]string{"--quiet", "--non-interactive"}, args...)...)
	if err != nil {
		return err
	}
	output, err := call.Host.Run(ctx, command)
	if err == nil && output.Code != 0 {
		err = module.Failf(value.DictOf("rc", output.Code, "stdout", output.Stdout, "stderr", output.Stderr), "Zypper failed with rc %d", output.Code)
	}
	return err
}
