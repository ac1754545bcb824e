package settings

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"goplay/internal/base/diag"
	"goplay/internal/base/dialect"
	"goplay/internal/base/value"
	"goplay/internal/format/kv"
)

const defaultOrigin = "default"

// resolved is a setting's value (nil, bool, int, float64, string or []string) and where it came from.
type resolved struct {
	value  any
	origin string
	row    *row
	// err says what is wrong with the value.
	err error
}

// source is a setting's text before it is converted.
type source struct {
	text, origin string
	pos          diag.Pos // known only for a key of the file
	// oldName is the name under which it was found, if that is an old one.
	oldName string
}

// Load reads the environment and ansible.cfg. The caller then applies flags by setting fields, but for
// --ansible-version, whose text it passes.
func Load(releaseFlag string) (*Settings, error) { return load(releaseFlag, false) }

// LoadToShow is Load for a command that runs nothing, and so need not refuse what goplay doesn't support.
func LoadToShow(releaseFlag string) (*Settings, error) { return load(releaseFlag, true) }

func load(releaseFlag string, toShow bool) (*Settings, error) {
	inForce, err := findRelease(releaseFlag)
	if err != nil {
		return nil, err
	}
	file, warnings, err := findConfigFile()
	if err != nil {
		return nil, err
	}
	s, err := resolveAll(inForce.dialect, file, os.LookupEnv)
	if s == nil || err != nil && !toShow {
		return nil, err
	}
	s.ReleaseReason = inForce.reason
	s.Warnings = append(warnings, inForce.warnings...)
	return s, nil
}

// Defaults returns the settings that apply when nothing is configured.
func Defaults() *Settings {
	usual, _ := dialect.Parse("") // the default is valid
	s, err := resolveAll(usual, &configFile{}, func(string) (string, bool) { return "", false })
	if err != nil {
		panic(err) // a default in the table doesn't fit its kind
	}
	return s
}

// resolveAll gives the settings even with an error, if that is only about one that goplay doesn't support.
func resolveAll(d *dialect.Dialect, file *configFile, getenv func(string) (string, bool)) (*Settings, error) {
	s := &Settings{
		Dialect: d, ConfigFile: file.path, PluginPaths: map[string][]string{},
		file: file, getenv: getenv, resolved: make(map[string]resolved, 400), flags: map[string]any{},
	}
	var refusal error
	for _, group := range s.table() {
		for i := range group.rows {
			err := s.load(&group.rows[i])
			if err != nil && group.rows[i].unsupported == "" {
				return nil, err
			}
			refusal = cmp.Or(refusal, err)
		}
	}
	s.resolved["CONFIG_FILE"] = resolved{origin: defaultOrigin}
	if file.path != "" {
		s.resolved["CONFIG_FILE"] = resolved{value: file.path, origin: defaultOrigin}
	}
	if bare := s.resolved["CONDITIONAL_BARE_VARS"]; d.BareConditionsAreOptional && bare.origin != defaultOrigin {
		d.EvaluateBareConditions = bare.value == true
	}
	return s, refusal
}

func (s *Settings) find(r *row) source {
	found := source{text: strings.ReplaceAll(r.fallback, "{home}", s.Home), origin: defaultOrigin}
	for short := range strings.FieldsSeq(r.keys) {
		section, key, old := keyName(short)
		if e, ok := s.file.get(section, key); ok {
			found = source{text: e.text, origin: s.file.path, pos: e.pos}
			if old {
				found.oldName = key
			}
		}
	}
	for short := range strings.FieldsSeq(r.variables) {
		name, old := variableName(short)
		// An empty variable can't be a number, so it counts as unset.
		if text, ok := s.getenv(name); ok && (text != "" || r.kind != integer && r.kind != float) {
			found = source{text: text, origin: "env: " + name}
			if old {
				found.oldName = name
			}
		}
	}
	return found
}

func (s *Settings) load(r *row) error {
	from := s.find(r)
	if from.oldName != "" {
		s.Deprecations = append(s.Deprecations, fmt.Sprintf("%s is an old name for the setting %s", from.oldName, r.name))
	}
	found := r.resolve(from)
	s.resolved[r.name] = found
	// As in Ansible, a fault in a plugin's option waits for a task that uses the plugin.
	if r.field == nil && strings.Contains(r.name, ".") {
		return nil
	}
	if found.value != nil {
		store(r.field, found.value)
	}
	return found.err
}

func (r *row) resolve(from source) resolved {
	v, err := convert(r.kind, from)
	if err != nil {
		err = optionError(from.pos, "Invalid type for configuration option setting: %s (from %s): %w", r.name, from.origin, err)
		return resolved{origin: from.origin, row: r, err: err}
	}
	if from.origin != defaultOrigin {
		err = r.check(v, from)
	}
	return resolved{value: v, origin: from.origin, row: r, err: err}
}

func (r *row) check(v any, from source) error {
	chosen, _ := v.(string)
	if slices.Contains(r.choices, chosen) {
		return nil
	}
	if r.unsupported != "" {
		usual, _ := convert(r.kind, source{text: r.fallback, origin: defaultOrigin})
		if given := value.From(v); !value.Equal(given, value.From(usual)) && (value.Truthy(given) || usual != nil) {
			return optionError(from.pos, "The setting %s (from %s) is not supported: %s", r.name, from.origin, r.unsupported).WithKind(diag.Unavailable)
		}
	} else if r.choices != nil {
		return optionError(from.pos, `Invalid value "%s" for configuration option "setting: %s ", valid values are: %s`,
			chosen, r.name, strings.Join(r.choices, ", ")).WithHint(diag.Suggest(chosen, r.choices))
	}
	return nil
}

func optionError(pos diag.Pos, format string, args ...any) *diag.Error {
	return diag.Errorf(pos, format, args...).WithExit(diag.ExitOptions)
}

func convert(k kind, from source) (any, error) {
	if from.text == "" && (from.origin == defaultOrigin || k == path) {
		return nil, nil
	}
	switch k {
	case boolean:
		on, _ := value.AsBool(from.text) // Ansible reads anything else as false
		return on, nil
	case integer:
		f, err := strconv.ParseFloat(strings.TrimSpace(from.text), 64)
		if err != nil || f != float64(int(f)) {
			return nil, fmt.Errorf("invalid literal for int() with base 10: %s", value.Repr(from.text))
		}
		return int(f), nil
	case float:
		return strconv.ParseFloat(strings.TrimSpace(from.text), 64)
	case list:
		return split(from.text, ",", func(item string) string { return kv.Unquote(strings.TrimSpace(item)) }), nil
	case path:
		return from.resolvePath(from.text), nil
	case pathSpec:
		return split(from.text, ":", from.resolvePath), nil
	case pathList:
		return split(from.text, ",", func(item string) string { return from.resolvePath(strings.TrimSpace(item)) }), nil
	}
	if from.pos.Known() {
		return kv.Unquote(from.text), nil
	}
	return from.text, nil
}

func split(text, separator string, clean func(string) string) []string {
	items := []string{}
	if text != "" {
		for item := range strings.SplitSeq(text, separator) {
			items = append(items, clean(item))
		}
	}
	return items
}

func store(field, v any) {
	switch field := field.(type) {
	case *string:
		*field = v.(string)
	case *bool:
		*field = v.(bool)
	case *int:
		*field = v.(int)
	case *[]string:
		*field = slices.Clone(v.([]string))
	case func([]string):
		field(slices.Clone(v.([]string)))
	}
}

// Lookup returns a setting as configured, before any flag, by Ansible's name ("plugin.option" for a plugin's).
// Its origin is "default", "env: NAME" or the file's path.
func (s *Settings) Lookup(name string) (v value.Value, origin string, found bool) {
	r, found := s.resolved[name]
	if _, option, ofPlugin := strings.Cut(name, "."); ofPlugin && (!found || r.value == nil) {
		if general, ok := s.resolved[generalName(option)]; ok {
			r, found = general, true
		}
	}
	return value.From(r.value), r.origin, found
}

// generalName gives the setting that several plugins share as one of their options.
func generalName(option string) string {
	switch option {
	case "port":
		return "DEFAULT_REMOTE_PORT"
	case "remote_user", "private_key_file", "timeout", "become_user", "become_exe", "become_flags":
		return "DEFAULT_" + strings.ToUpper(option)
	case "host_key_checking", "display_skipped_hosts", "show_custom_stats":
		return strings.ToUpper(option)
	}
	return ""
}

// Option reads something that is not in the table, such as a plugin's option: the variable if it is set, or else the
// key of ansible.cfg. Either name may be empty.
func (s *Settings) Option(variable, section, key string) (string, bool) {
	if text, ok := os.LookupEnv(variable); ok {
		return text, true
	}
	e, ok := cmp.Or(s.file, &configFile{}).get(section, key)
	return kv.Unquote(e.text), ok
}
