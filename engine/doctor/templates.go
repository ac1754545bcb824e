package doctor

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"goplay/engine/internal/playbook"
	"goplay/internal/base/diag"
	"goplay/internal/base/names"
	"goplay/internal/base/value"
	"goplay/internal/format/searchpath"
	"goplay/modules/actions/kube"
	"goplay/templating"
)

// foreignUse is a filter, test or lookup that isn't built in.
type foreignUse struct {
	kind string
	templating.Use
}

func (in *Inspector) taskTemplates(t *playbook.Task) {
	in.variables(t.Vars...)
	in.variables(t.Params...)
	in.texts(t.Args)
	in.texts(t.ArgsTemplate)
	in.texts(t.InlineTemplate)
	for keyword := playbook.Keyword(0); keyword <= playbook.Notify; keyword++ {
		for setting := t.Setting(keyword); setting != nil && in.first(setting); setting = setting.Outer {
			if keyword == playbook.When {
				in.conditions(setting.Value)
			} else {
				in.texts(setting.Value)
			}
		}
	}
	for _, key := range []string{"until", "changed_when", "failed_when"} {
		in.conditions(t.Options.Value(key))
	}
	if t.Loop != nil {
		in.texts(t.Loop.Terms)
		if t.Loop.Lookup != "" {
			usage, err := in.templates.Check(value.Trusted("lookup("+value.Repr(t.Loop.Lookup)+")", t.Pos), true)
			for i := range usage.Lookups {
				usage.Lookups[i].Pos = t.Pos
			}
			in.usage(usage, err, t.Pos)
		}
	}
	if t.Entry != nil && t.Entry.Action != nil {
		in.conditions(t.Args.Value(t.Entry.Action.ConditionParam))
		in.namedTemplate(t, t.Args.Value(t.Entry.Action.TemplateParam))
	}
}

// namedTemplate inspects the template file that a task names, if the name is fixed.
func (in *Inspector) namedTemplate(t *playbook.Task, name value.Value) {
	if name == nil || value.Inspect(name) != 0 {
		return
	}
	dirs := []string{filepath.Dir(t.Pos.File), t.Play.Dir}
	if t.Role != nil {
		dirs = slices.Insert(dirs, 0, t.Role.Path)
	}
	if path, err := searchpath.Find(dirs, "templates", value.Str(name), in.loader.Files.Settled); err == nil {
		in.templateFile(filepath.Clean(path))
	}
}

func (in *Inspector) variables(dicts ...*value.Dict) {
	for _, variables := range dicts {
		if variables.Len() > 0 && in.first(variables) {
			in.texts(variables)
			in.connection(variables.Value("ansible_connection"))
			in.becomeMethod(variables.Value("ansible_become_method"))
			for name, v := range variables.Named() {
				if strings.Contains(name, "ansible_version") && value.TypeName(v) != "dict" {
					in.add(Version, name+": "+value.Str(v), "", variables.KeyPos(name))
				}
			}
		}
	}
}

func (in *Inspector) texts(v value.Value) {
	if value.Inspect(v)&value.HoldsTemplate == 0 {
		return
	}
	eachText(v, func(text *value.Literal) {
		if value.Inspect(text) != 0 {
			usage, err := in.templates.Check(text, false)
			in.usage(usage, err, text.Pos)
		}
	})
}

func (in *Inspector) conditions(v value.Value) {
	eachText(v, func(text *value.Literal) {
		if strings.Contains(text.Text, "ansible_version.") {
			in.add(Version, strings.TrimSpace(text.Text), "", text.Pos)
		}
		usage, err := in.templates.Check(text, true)
		in.usage(usage, err, text.Pos)
	})
}

func (in *Inspector) templateFile(path string) {
	if in.first(path) {
		usage, err := in.templates.CheckFile(path)
		in.usage(usage, err, diag.Pos{File: path})
	}
}

func (in *Inspector) usage(usage templating.Usage, err error, pos diag.Pos) {
	if err != nil {
		if at, _ := diag.Locate(err); at.Known() {
			pos = at
		}
		in.add(Undecided, "a template that doesn't compile, and so fails any task that uses it", "", pos)
	}
	for kind, uses := range map[string][]templating.Use{"filter": usage.Filters, "test": usage.Tests, "lookup": usage.Lookups} {
		for _, use := range uses {
			switch {
			case use.Name == "":
				in.add(Undecided, "a "+kind+" whose name is computed", "", use.Pos)
			case use.TestAsFilter:
				in.add(Removed, "the test "+use.Name+" used as a filter", "Write `is "+use.Name+"`.", use.Pos)
			case use.Missing:
				in.foreign = append(in.foreign, foreignUse{kind, use})
			default:
				in.add(Native, kind+" "+use.Name, "", use.Pos)
			}
		}
	}
}

// placeForeignNames looks for each name that isn't built in among the project's plugins, by reading their text.
func (in *Inspector) placeForeignNames() {
	sources := map[string]string{}
	for _, use := range in.foreign {
		if _, read := sources[use.kind]; !read {
			sources[use.kind] = in.pluginSources(use.kind)
		}
		subject, source := use.kind+" "+use.Name, sources[use.kind]
		switch {
		case use.kind == "lookup" && kube.Lookup(use.Name) != nil:
			in.add(Native, subject, "", use.Pos)
		case strings.Contains(source, `"`+use.Name+`"`) || strings.Contains(source, "'"+use.Name+"'") || strings.Contains(source, " "+use.Name+"="):
			in.add(Bridge, subject, "It needs Python on the controller, and ansible-core if it imports that.", use.Pos)
		case use.collection() != "":
			in.add(Bridge, subject, "It needs Python and ansible-core on the controller, and: goplay galaxy collection install "+use.collection(), use.Pos)
		default:
			in.add(Unsupported, subject, "It is neither built in nor among the project's plugins.", use.Pos)
		}
	}
	in.foreign = nil
}

// pluginSources returns the text of the project's plugins of one kind, each after its quoted name.
func (in *Inspector) pluginSources(kind string) string {
	var all strings.Builder
	dirs := slices.Clone(in.loader.Settings.PluginPaths[kind])
	for _, dir := range in.pluginDirs {
		dirs = append(dirs, filepath.Join(dir, kind+"_plugins"))
	}
	slices.Sort(dirs)
	for _, dir := range slices.Compact(dirs) {
		in.walkFiles(dir, func(path string) {
			if name, isPython := strings.CutSuffix(filepath.Base(path), ".py"); isPython {
				text, _ := os.ReadFile(path) // one that can't be read defines nothing
				all.WriteString("'" + name + "'\n")
				all.Write(text)
			}
		})
	}
	return all.String()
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
func (use foreignUse) collection() string {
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
