package survey

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"goplay/engine/internal/playbook"
	"goplay/internal/base/diag"
	"goplay/internal/base/value"
	"goplay/internal/format/searchpath"
	"goplay/templating"
)

// foreignUse is a filter, test or lookup that isn't built in.
type foreignUse struct {
	kind string
	templating.Use
}

func (s *Survey) taskTemplates(t *playbook.Task) {
	s.variables(t.Vars...)
	s.variables(t.Params...)
	s.texts(t.Args)
	s.texts(t.ArgsTemplate)
	s.texts(t.InlineTemplate)
	for keyword := playbook.Keyword(0); keyword <= playbook.Notify; keyword++ {
		for setting := t.Setting(keyword); setting != nil && s.first(setting); setting = setting.Outer {
			if keyword == playbook.When {
				s.conditions(setting.Value)
			} else {
				s.texts(setting.Value)
			}
		}
	}
	for _, key := range []string{"until", "changed_when", "failed_when"} {
		s.conditions(t.Options.Value(key))
	}
	if t.Loop != nil {
		s.texts(t.Loop.Terms)
		if t.Loop.Lookup != "" {
			usage, err := s.templates.Check(value.Trusted("lookup("+value.Repr(t.Loop.Lookup)+")", t.Pos), true)
			for i := range usage.Lookups {
				usage.Lookups[i].Pos = t.Pos
			}
			s.usage(usage, err, t.Pos)
		}
	}
	if t.Entry != nil && t.Entry.Name == "ansible.builtin.assert" {
		s.conditions(t.Args.Value("that"))
	}
	if t.Entry != nil && t.Entry.Name == "ansible.builtin.template" && value.Inspect(t.Args.Value("src")) == 0 {
		dirs := []string{filepath.Dir(t.Pos.File), t.Play.Dir}
		if t.Role != nil {
			dirs = slices.Insert(dirs, 0, t.Role.Path)
		}
		if path, err := searchpath.Find(dirs, "templates", t.Args.Text("src"), s.loader.Files.Settled); err == nil {
			s.templateFile(filepath.Clean(path))
		}
	}
}

func (s *Survey) variables(dicts ...*value.Dict) {
	for _, variables := range dicts {
		if variables.Len() > 0 && s.first(variables) {
			s.texts(variables)
			s.connection(variables.Value("ansible_connection"))
			s.becomeMethod(variables.Value("ansible_become_method"))
			for name, v := range variables.Named() {
				if strings.Contains(name, "ansible_version") && value.TypeName(v) != "dict" {
					s.add(Version, name+": "+value.Str(v), "", variables.KeyPos(name))
				}
			}
		}
	}
}

func (s *Survey) texts(v value.Value) {
	if value.Inspect(v)&value.HoldsTemplate == 0 {
		return
	}
	eachText(v, func(text *value.Literal) {
		if value.Inspect(text) != 0 {
			usage, err := s.templates.Check(text, false)
			s.usage(usage, err, text.Pos)
		}
	})
}

func (s *Survey) conditions(v value.Value) {
	eachText(v, func(text *value.Literal) {
		if strings.Contains(text.Text, "ansible_version.") {
			s.add(Version, strings.TrimSpace(text.Text), "", text.Pos)
		}
		usage, err := s.templates.Check(text, true)
		s.usage(usage, err, text.Pos)
	})
}

func (s *Survey) templateFile(path string) {
	if s.first(path) {
		usage, err := s.templates.CheckFile(path)
		s.usage(usage, err, diag.Pos{File: path})
	}
}

func (s *Survey) usage(usage templating.Usage, err error, pos diag.Pos) {
	if err != nil {
		if at, _ := diag.Locate(err); at.Known() {
			pos = at
		}
		s.add(Undecided, "a template that doesn't compile, and so fails any task that uses it", "", pos)
	}
	for kind, uses := range map[string][]templating.Use{"filter": usage.Filters, "test": usage.Tests, "lookup": usage.Lookups} {
		for _, use := range uses {
			switch {
			case use.Name == "":
				s.add(Undecided, "a "+kind+" whose name is computed", "", use.Pos)
			case use.TestAsFilter:
				s.add(Removed, "the test "+use.Name+" used as a filter", "Write `is "+use.Name+"`.", use.Pos)
			case use.Missing:
				s.foreign = append(s.foreign, foreignUse{kind, use})
			default:
				s.add(Native, kind+" "+use.Name, "", use.Pos)
			}
		}
	}
}

// placeForeignNames looks for each name that isn't built in among the project's plugins, by reading their text.
func (s *Survey) placeForeignNames() {
	sources := map[string]string{}
	for _, use := range s.foreign {
		if _, read := sources[use.kind]; !read {
			sources[use.kind] = s.pluginSources(use.kind)
		}
		subject, source := use.kind+" "+use.Name, sources[use.kind]
		switch {
		case use.kind == "lookup" && (use.Name == "k8s" || use.Name == "kubernetes.core.k8s"):
			s.add(Native, subject, "", use.Pos)
		case strings.Contains(source, `"`+use.Name+`"`) || strings.Contains(source, "'"+use.Name+"'") || strings.Contains(source, " "+use.Name+"="):
			s.add(Bridge, subject, "It needs Python on the controller, and ansible-core if it imports that.", use.Pos)
		case use.collection() != "":
			s.add(Bridge, subject, "It needs Python and ansible-core on the controller, and: goplay galaxy collection install "+use.collection(), use.Pos)
		default:
			s.add(Unsupported, subject, "It is neither built in nor among the project's plugins.", use.Pos)
		}
	}
	s.foreign = nil
}

// pluginSources returns the text of the project's plugins of one kind, each after its quoted name.
func (s *Survey) pluginSources(kind string) string {
	var all strings.Builder
	dirs := slices.Clone(s.loader.Settings.PluginPaths[kind])
	for _, dir := range s.pluginDirs {
		dirs = append(dirs, filepath.Join(dir, kind+"_plugins"))
	}
	slices.Sort(dirs)
	for _, dir := range slices.Compact(dirs) {
		s.walkFiles(dir, func(path string) {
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
	if strings.Count(use.Name, ".") >= 2 {
		return use.Name[:strings.LastIndexByte(use.Name, '.')]
	}
	for _, moved := range movedLookups {
		if use.kind == "lookup" && slices.Contains(moved[1:], use.Name) {
			return moved[0]
		}
	}
	return ""
}
