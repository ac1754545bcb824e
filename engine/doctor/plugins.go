package doctor

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"goplay/engine/internal/catalog"
	"goplay/engine/internal/strategy"
	"goplay/engine/internal/vars"
	"goplay/internal/base/diag"
	"goplay/internal/base/names"
	"goplay/internal/base/value"
	"goplay/modules/actions/kube"
	"goplay/templating"
)

const needsAnsible = "It needs Python and ansible-core on the controller"

// functionUse is a filter, a test or a lookup.
type functionUse struct {
	kind string
	templating.Use
}

// pluginChoice is a connection, a become method or a shell.
type pluginChoice struct {
	kind, name string
	pos        diag.Pos
}

// Job is what the command line and the outputs know of a run, beyond its playbooks.
type Job struct {
	// FactCache and Callbacks are the configured ones; of the callbacks, only those that goplay lacks.
	FactCache string
	Callbacks []string
	// Inventory holds what the sources that need no program have given.
	Inventory *Inventory
}

// Job inspects the settings and the inventory. It comes last, since the playbooks' folders may hold their plugins.
func (in *Inspector) Job(job Job) {
	s := in.loader.Settings
	pos := diag.Pos{File: cmp.Or(s.ConfigFile, "the environment")}
	in.strategy(s.Strategy, pos)
	in.choice("connection", s.Transport, pos)
	in.choice("become", s.BecomeMethod, pos)
	for _, err := range s.Refusals() {
		in.refusal(err, pos)
	}
	if !vars.IsNativeCache(job.FactCache) || in.Plugins.ProjectPlugin("cache", job.FactCache) != "" {
		in.plugin("cache", job.FactCache, pos)
	}
	for _, name := range job.Callbacks {
		in.plugin("callback", name, pos)
	}
	for _, name := range s.VarsPlugins {
		if names.Plugin(name).Within() != "host_group_vars" {
			in.plugin("vars", name, pos)
		}
	}
	for _, kind := range []string{"callback", "vars"} {
		for _, file := range in.Plugins.Unasked(kind) {
			in.add(Bridge, catalog.Title(kind)+" "+strings.TrimSuffix(filepath.Base(file), ".py"), needsAnsible+".", diag.Pos{File: file})
		}
	}
	in.variables(in.store.ExtraVars())
	in.inventory(job.Inventory)
}

func (in *Inspector) refusal(err error, fallback diag.Pos) {
	if err != nil {
		pos, _ := diag.Locate(err)
		in.add(Unsupported, err.Error(), "", cmp.Or(pos, fallback))
	}
}

func (in *Inspector) strategy(given value.Value, pos diag.Pos) {
	switch name := value.Str(given); {
	case !value.Truthy(given):
	case value.Inspect(given) != 0:
		in.add(Undecided, "a strategy whose name is a template", "", pos)
	case strategy.Check(in.loader.Catalog, name, pos) != nil:
		in.add(Unsupported, "strategy "+name, "", cmp.Or(value.PosOf(given), pos))
	}
}

func (in *Inspector) choice(kind string, given value.Value, pos diag.Pos) {
	pos = cmp.Or(value.PosOf(given), pos)
	switch {
	case !value.Truthy(given):
	case value.Inspect(given) != 0:
		in.add(Undecided, "a "+catalog.Title(kind)+" whose name is a template", "", pos)
	default:
		in.choices = append(in.choices, pluginChoice{kind, value.Str(given), pos})
	}
}

func (in *Inspector) placeChoices() {
	for _, choice := range in.choices {
		if !in.Providers.Has(choice.kind, choice.name) {
			in.plugin(choice.kind, choice.name, choice.pos)
		}
	}
	in.choices = nil
}

// plugin reports one that isn't native. Only an installed Ansible or collection can show that there is no such plugin.
func (in *Inspector) plugin(kind, name string, pos diag.Pos) {
	subject := catalog.Title(kind) + " " + name
	switch found := in.loader.Catalog.Locate(kind, name); {
	case found.Collection != "":
		in.add(Bridge, subject, needsAnsible+", and: goplay galaxy collection install "+found.Collection, pos)
	case found.File == "" && in.loader.Catalog.HasAnsible():
		in.add(Unsupported, subject, "Neither goplay, the project nor the installed Ansible has it.", pos)
	default:
		in.add(Bridge, subject, needsAnsible+".", pos)
	}
}

func (in *Inspector) placeFunctions() {
	for _, use := range in.functions {
		subject := use.kind + " " + use.Name
		file, computed := in.Plugins.ProjectFunction(use.kind, use.Name)
		for _, path := range computed {
			in.add(Bridge, "the table of "+use.kind+"s in "+filepath.Base(path), "It is computed, so Python has to tell what it holds.", diag.Pos{File: path})
		}
		overrides := in.loader.Settings.Dialect.PluginOverrides(use.kind, use.Name, file)
		switch {
		case file != "" && (use.Missing || overrides):
			in.add(Bridge, subject, "It needs Python on the controller, and ansible-core if it imports that.", use.Pos)
		case use.NeedsPython:
			in.add(Bridge, subject+" with a scheme of passlib's", needsAnsible+", with passlib.", use.Pos)
		case !use.Missing || use.kind == "lookup" && kube.Lookup(use.Name) != nil:
			in.add(Native, subject, "", use.Pos)
		default:
			in.foreignFunction(use, len(computed) > 0)
		}
	}
	in.functions = nil
}

func (in *Inspector) foreignFunction(use functionUse, mayBeComputed bool) {
	subject := use.kind + " " + use.Name
	found := in.loader.Catalog.Locate(use.kind, use.Name)
	switch collection := cmp.Or(found.Collection, use.collection()); {
	case found.File != "":
		in.add(Bridge, subject, needsAnsible+".", use.Pos)
	case collection != "":
		in.add(Bridge, subject, needsAnsible+", and: goplay galaxy collection install "+collection, use.Pos)
	case mayBeComputed:
		in.add(Undecided, subject, "It is not built in, but a computed table may hold it.", use.Pos)
	default:
		in.add(Unsupported, subject, "It is neither built in nor among the project's plugins.", use.Pos)
	}
}

// movedLookups are the lookups that left Ansible for a collection, and still answer to their short names.
var movedLookups = [][]string{
	{"community.general", "cartesian", "chef_databag", "consul_kv", "credstash", "cyberarkpassword", "dig", "dnstxt", "etcd",
		"filetree", "flattened", "hiera", "keyring", "lastpass", "lmdb_kv", "onepassword", "onepassword_raw", "passwordstore",
		"redis", "shelvefile"},
	{"community.hashi_vault", "hashi_vault"},
	{"amazon.aws", "aws_account_attribute", "aws_secret", "aws_service_ip_ranges", "aws_ssm"},
}

// collection names the collection that would have the plugin, or is "".
func (use functionUse) collection() string {
	if collection := names.Plugin(use.Name).Collection(); collection != "" {
		return collection
	}
	for _, moved := range movedLookups {
		if use.kind == "lookup" && slices.Contains(moved[1:], use.Name) {
			return moved[0]
		}
	}
	return ""
}
