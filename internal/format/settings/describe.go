package settings

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"goplay/internal/base/value"
)

// Description is a setting as `goplay config` shows it.
type Description struct {
	// Plugin is "" for a setting of Ansible itself.
	Plugin, Name string
	// Type has Ansible's name for it, and Topic is the heading of the reference that it stands under.
	Type, Topic string
	// Variables are those of the environment, and HostVariables those of a playbook. The last one that is set wins.
	Variables, HostVariables []string
	Keys                     []Key
	Choices                  []string
	// Default is as ansible.cfg would have it, and Usual is what that gives.
	Default string
	Usual   value.Value
	// Limit says why goplay refuses the setting or has no use for it, or is "".
	Limit string

	Value value.Value
	// Origin is "default", "env: NAME" or the file's path.
	Origin string
}

// Key is a place in ansible.cfg.
type Key struct{ Section, Name string }

// Changed reports whether anything sets it, even to its default.
func (d *Description) Changed() bool { return d.Origin != defaultOrigin }

var typeNames = map[kind]string{
	text: "string", boolean: "boolean", integer: "integer", float: "float", list: "list", path: "path",
	pathSpec: "pathspec", pathList: "pathlist",
}

// decidedElsewhere are the lists for which being unset is not the same as being empty.
var decidedElsewhere = []string{"DEFAULT_GATHER_SUBSET", "GALAXY_IGNORE_INVALID_SIGNATURE_STATUS_CODES", "INVENTORY_IGNORE_EXTS"}

// Describe lists every setting, sorted by plugin and name.
func (s *Settings) Describe() []Description {
	var all []Description
	for _, group := range s.table() {
		for _, r := range group.rows {
			described := s.describe(&r)
			described.Topic = group.title
			all = append(all, described)
		}
	}
	slices.SortFunc(all, func(a, b Description) int {
		return cmp.Or(cmp.Compare(a.Plugin, b.Plugin), cmp.Compare(a.Name, b.Name))
	})
	return all
}

// DescribeServer lists the options of one Galaxy server of server_list.
func (s *Settings) DescribeServer(server string) []Description {
	var all []Description
	for _, r := range []row{
		setting(text, "url", "", "", ""),
		setting(text, "username", "", "", ""),
		setting(text, "password", "", "", ""),
		setting(text, "token", "", "", ""),
		setting(text, "auth_url", "", "", ""),
		setting(boolean, "validate_certs", "", "", ""),
		setting(text, "client_id", "", "", ""),
		setting(text, "client_secret", "", "", ""),
		setting(integer, "timeout", "", "", strconv.Itoa(s.GalaxyTimeout)),
	} {
		r.variables = strings.ToUpper("GALAXY_SERVER_" + server + "_" + r.name)
		r.keys = "galaxy_server." + server + "." + r.name
		all = append(all, s.describe(&r))
	}
	return all
}

func (s *Settings) describe(r *row) Description {
	found := r.resolve(s.find(r))
	d := Description{
		Name: r.name, Type: typeNames[r.kind], HostVariables: r.hostVariables, Choices: r.choices,
		Default: strings.ReplaceAll(r.fallback, "{home}", "~/.ansible"), Limit: cmp.Or(r.unsupported, r.inert),
		Value: value.From(found.value), Origin: found.origin,
	}
	if r.kind == list && d.Value == nil && !slices.Contains(decidedElsewhere, r.name) {
		d.Value = value.NewList()
	}
	if r.name == "DEFAULT_JINJA2_NATIVE" && s.Dialect.NativeValues {
		d.Value = true
	}
	if plugin, option, ofPlugin := strings.Cut(r.name, "."); ofPlugin {
		d.Plugin, d.Name = plugin, option
	}
	usual, _ := convert(r.kind, source{text: d.Default, origin: defaultOrigin}) // Defaults has tried them all
	d.Usual = value.From(usual)
	if r.kind == path && usual != nil || r.kind == pathSpec {
		d.Usual = d.Default // not yet tied to this user's home
	}
	for short := range strings.FieldsSeq(r.variables) {
		name, _ := variableName(short)
		d.Variables = append(d.Variables, name)
	}
	for short := range strings.FieldsSeq(r.keys) {
		section, key, _ := keyName(short)
		d.Keys = append(d.Keys, Key{section, key})
	}
	return d
}
