package packages

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/configparser"
	"goplay/internal/py/pypath"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/fileattr"
	"goplay/modules/internal/hostfs"
)

// yumOptions are the parameters that become options of the same name in the file.
func yumOptions() []module.Param {
	text := func(name, doc string, aliases ...string) module.Param {
		return module.Param{Name: name, Doc: doc, Aliases: aliases}
	}
	boolean := func(name, doc string, aliases ...string) module.Param {
		return module.Param{Name: name, Type: module.Bool, Doc: doc, Aliases: aliases}
	}
	list := func(name, doc string, aliases ...string) module.Param {
		return module.Param{Name: name, Type: module.List, Elements: module.Str, Doc: doc, Aliases: aliases}
	}
	return []module.Param{
		boolean("async", "Download in parallel (yum only)."),
		text("bandwidth", "The link's speed in bytes a second, for a `throttle` in percent."),
		list("baseurl", "The repository's addresses."),
		text("cost", "The relative cost of using this repository."),
		boolean("countme", "Take part in the distribution's weekly count of systems."),
		text("deltarpm_metadata_percentage", "Skip delta metadata that is larger than this share of the packages."),
		text("deltarpm_percentage", "Skip a delta that is larger than this share of its package."),
		boolean("enabled", "Whether the repository is used."),
		boolean("enablegroups", "Whether its package groups are used."),
		list("exclude", "Packages to leave out.", "excludepkgs"),
		{Name: "failovermethod", Choices: []any{"roundrobin", "priority"}, Doc: "The order in which addresses are tried."},
		text("gpgcakey", "The address of the key that signs the repository's keys."),
		boolean("gpgcheck", "Check the packages' signatures."),
		list("gpgkey", "The addresses of the signing keys."),
		{Name: "http_caching", Choices: []any{"all", "packages", "none"}, Doc: "What proxies may cache."},
		text("include", "The address of further configuration."),
		list("includepkgs", "The only packages to use."),
		{Name: "ip_resolve", Choices: []any{"4", "6", "IPv4", "IPv6", "whatever"}, Doc: "Which kind of address to connect to."},
		boolean("keepalive", "Reuse HTTP connections."),
		{Name: "keepcache", Choices: []any{"0", "1"}, Doc: "Keep packages after installing them."},
		text("metadata_expire", "How long metadata stays fresh."),
		{Name: "metadata_expire_filter", Choices: []any{"never", "read-only:past", "read-only:present", "read-only:future"},
			Doc: "Which commands accept stale metadata."},
		text("metalink", "The address of a metalink file."),
		text("mirrorlist", "The address of a list of mirrors."),
		text("mirrorlist_expire", "How long that list stays fresh."),
		boolean("module_hotfixes", "Let its packages override those of modules."),
		{Name: "password", Secret: true, Doc: "The password for the repository."},
		text("priority", "The repository's rank. Lower wins."),
		boolean("protect", "Keep other repositories from updating its packages."),
		text("proxy", "The proxy's address, or `_none_`."),
		{Name: "proxy_password", Secret: true, Doc: "The password for the proxy."},
		text("proxy_username", "The user name for the proxy."),
		boolean("repo_gpgcheck", "Check the metadata's signature."),
		text("retries", "How often to try a download."),
		boolean("s3_enabled", "The repository is in S3."),
		boolean("skip_if_unavailable", "Go on without the repository if it can't be reached."),
		boolean("ssl_check_cert_permissions", "Check that the certificates' files are readable."),
		text("sslcacert", "The CA certificates to trust.", "ca_cert"),
		text("sslclientcert", "The client certificate.", "client_cert"),
		text("sslclientkey", "The client certificate's key.", "client_key"),
		boolean("sslverify", "Check the server's certificate.", "validate_certs"),
		text("throttle", "The highest download rate."),
		text("timeout", "How many seconds to wait for a connection."),
		text("ui_repoid_vars", "Variables to show after the repository's id."),
		text("username", "The user name for the repository."),
	}
}

func yumRepositoryModule() *module.Module {
	return &module.Module{
		Spec: module.Spec{
			Name: "ansible.builtin.yum_repository", Summary: "Manage a repository in a .repo file of dnf's or yum's.", CheckMode: true,
			Traits: module.Traits{Preview: module.PreviewWrite},
			Params: fileattr.Params(append([]module.Param{
				{Name: "name", Required: true, Doc: "The repository's id."},
				{Name: "description", Doc: "Its readable name."},
				{Name: "state", Default: "present", Choices: []any{"present", "absent"}, Doc: "Whether the file should have it."},
				{Name: "file", Doc: "The file's name, without `.repo`. The default is `name`."},
				{Name: "reposdir", Type: module.Path, Default: "/etc/yum.repos.d", Doc: "The file's folder."},
			}, yumOptions()...)...),
		},
		Run: fileattr.Reporting(runYumRepository),
	}
}

func runYumRepository(ctx context.Context, call *module.Call) (*value.Dict, error) {
	args, h := call.Args, call.Host
	name, folder, present := args.String("name"), args.String("reposdir"), args.String("state") == "present"
	switch {
	case present && !args.Given("baseurl") && !args.Given("metalink") && !args.Given("mirrorlist"):
		return nil, module.Failf(nil, "Parameter 'baseurl', 'metalink' or 'mirrorlist' is required.")
	case present && !args.Given("description"):
		return nil, module.Failf(nil, "Parameter 'description' is required.")
	case !hostfs.IsDir(h, folder):
		return nil, module.Failf(nil, "Repo directory '%s' does not exist.", folder)
	}
	path := pypath.Join(folder, cmp.Or(args.String("file"), name)+".repo")
	text, err := readIfPresent(h, path)
	if err != nil {
		return nil, err
	}
	file, err := parseRepoFile(path, text)
	if err != nil {
		return nil, err
	}
	before := canonicalRepoFile(file)
	file.Sections = slices.DeleteFunc(file.Sections, func(section *configparser.Section) bool { return section.Name == name })
	if present {
		file.Sections = append(file.Sections, yumSection(args))
	}
	after, attributes := canonicalRepoFile(file), fileattr.From(args)
	changed := before != after
	if changed && !call.Check {
		if len(file.Sections) == 0 {
			err = h.Remove(path)
		} else {
			err = attributes.Write(ctx, call, pypath.Real(h, path), strings.NewReader(file.String()))
		}
	}
	if err == nil && hostfs.IsFile(h, path) {
		var adjusted bool
		adjusted, err = attributes.Apply(ctx, call, pypath.Real(h, path), nil)
		changed = changed || adjusted
	}
	if err != nil {
		return nil, err
	}
	return value.DictOf("changed", changed, "repo", name, "state", args.Raw("state"),
		"diff", value.DictOf("before_header", path, "before", before, "after_header", path, "after", after)), nil
}

func yumSection(args module.Args) *configparser.Section {
	section := configparser.NewSection(args.String("name"))
	section.Set("name", strings.TrimSpace(args.String("description")))
	for _, p := range yumOptions() {
		separator := " "
		if p.Name == "baseurl" || p.Name == "gpgkey" {
			separator = "\n"
		}
		switch v := args.Raw(p.Name); v {
		case nil:
		case true:
			section.Set(p.Name, "1")
		case false:
			section.Set(p.Name, "0")
		default:
			section.Set(p.Name, strings.TrimSpace(strings.Join(value.Strings(v), separator)))
		}
	}
	slices.SortFunc(section.Options, byOptionKey)
	return section
}
