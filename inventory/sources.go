package inventory

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"goplay/internal/base/diag"
	"goplay/internal/base/value"
	"goplay/internal/format/settings"
	"goplay/internal/py/pyregex"
)

// errNotMine is a format's answer to a source that isn't of its kind.
var errNotMine = errors.New("not a source for this plugin")

// fatalError stops the run, where any other failure to read a source is a warning and the next format is tried.
type fatalError struct{ error }

func (e fatalError) Unwrap() error { return e.error }

// reader fills a graph from the sources.
type reader struct {
	inv *Inventory
	*graph
	// parsed lists the files and host lists that have been read so far, including those inside folders.
	parsed []string
}

// source is a file, or text that isn't a path.
type source struct {
	name string
	info os.FileInfo // nil if nothing has that path
}

func (s source) hasExtension(extensions ...string) bool {
	return s.info != nil && slices.Contains(extensions, filepath.Ext(s.name))
}

func normalSource(name string) string {
	if strings.Contains(name, ",") {
		return name
	}
	return settings.AbsolutePath(name)
}

func (r *reader) verbose(level int, text string) {
	if say := r.inv.options.Verbose; say != nil {
		say(level, text)
	}
}

// defaultSource need not exist.
const defaultSource = "/etc/ansible/hosts"

func (r *reader) readAll() error {
	parsed := false
	for _, name := range r.inv.Sources() {
		ok, err := r.readSource(name)
		if err != nil {
			return err
		}
		if !ok && r.inv.options.Settings.InventoryMustLoad && name != defaultSource {
			return fmt.Errorf("The inventory %s could not be loaded.", name)
		}
		parsed = parsed || ok
		r.varsFiles.sourceDirs = append(r.varsFiles.sourceDirs, varsDirsOf(name)...)
	}
	switch s := r.inv.options.Settings; {
	case parsed:
		r.finish()
	case s.InventoryUnparsedFails:
		return errors.New("No inventory was parsed, please check your configuration and options.")
	case s.InventoryUnparsedWarning:
		r.warn("No inventory was parsed, only implicit localhost is available")
	}
	r.sources = r.parsed
	r.origin, r.loaded = value.DictOf("inventory_file", nil, "inventory_dir", nil), true
	return nil
}

// varsDirsOf gives the folders whose group_vars and host_vars belong to these sources. A host list has none.
func varsDirsOf(sources ...string) []string {
	var dirs []string
	for _, name := range sources {
		info, err := os.Stat(name)
		if err == nil && info.IsDir() {
			dirs = append(dirs, name)
		} else if err == nil || !strings.Contains(name, ",") {
			dirs = append(dirs, filepath.Dir(name))
		}
	}
	return dirs
}

func (r *reader) readSource(name string) (parsed bool, err error) {
	info, _ := os.Stat(name) // a host list is no path
	var failures []string
	if info != nil && info.IsDir() {
		parsed, err = r.readFolder(name)
	} else {
		parsed, failures, err = r.tryFormats(source{name, info})
	}
	if parsed || err != nil || info == nil && name == defaultSource {
		return parsed, err
	}
	for _, failure := range failures {
		r.warn(failure)
	}
	if r.inv.options.Settings.InventoryAnyUnparsedFails {
		return false, fmt.Errorf("Completely failed to parse inventory source %s", name)
	}
	r.warn(fmt.Sprintf("Unable to parse %s as an inventory source", name))
	return false, nil
}

func (r *reader) readFolder(dir string) (parsed bool, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return false, err
	}
	for _, entry := range entries {
		ignored, err := r.isIgnored(entry.Name())
		if err == nil && !ignored {
			var ok bool
			ok, err = r.readSource(filepath.Join(dir, entry.Name()))
			parsed = parsed || ok
		}
		if err != nil {
			return false, err
		}
	}
	return parsed, nil
}

func (r *reader) isIgnored(name string) (bool, error) {
	s := r.inv.options.Settings
	endings := s.InventoryIgnoreExtensions
	if endings == nil {
		endings = []string{".pyc", ".pyo", ".swp", ".bak", "~", ".rpm", ".md", ".txt", ".rst", ".orig", ".cfg", ".retry"}
		if s.Dialect.InventoryFolderSkipsINI {
			endings = append(endings, ".ini")
		}
	}
	if name[0] == '.' || name == "group_vars" || name == "host_vars" || name == "vars_plugins" ||
		slices.ContainsFunc(endings, func(ending string) bool { return ending != "" && strings.HasSuffix(name, ending) }) {
		return true, nil
	}
	for _, pattern := range s.InventoryIgnorePatterns {
		expression, err := pyregex.Compile(pattern, 0)
		if err != nil {
			return false, fmt.Errorf("the inventory's ignore pattern %q: %w", pattern, err)
		}
		if match, err := expression.Search(name); match != nil || err != nil {
			return true, err
		}
	}
	return false, nil
}

// tryFormats offers a source to each enabled plugin. What one added before it failed stays, as in Ansible.
func (r *reader) tryFormats(from source) (parsed bool, failures []string, err error) {
	r.origin = value.DictOf("inventory_file", from.name, "inventory_dir", nil)
	if from.info != nil {
		r.origin.Set("inventory_dir", filepath.Dir(from.name))
	}
	for _, plugin := range r.inv.options.Settings.InventoryPlugins {
		err := r.readAs(plugin, from)
		if err == nil {
			r.verbose(3, fmt.Sprintf("Parsed %s inventory source with %s plugin", from.name, plugin))
			r.parsed = append(r.parsed, from.name)
			return true, nil, nil
		} else if _, fatal := errors.AsType[fatalError](err); fatal {
			return false, nil, err
		}
		if !errors.Is(err, errNotMine) {
			failures = append(failures, fmt.Sprintf(" * Failed to parse %s with %s plugin: %s", from.name, plugin, withPlace(err)))
		}
	}
	return false, failures, nil
}

// withPlace spells out an error's position and remedy, since a warning is only text.
func withPlace(err error) string {
	pos, hint := diag.Locate(err)
	text := strings.TrimSpace(err.Error() + " " + hint)
	if pos.Line > 0 {
		return fmt.Sprintf("%s:%d: %s", pos.File, pos.Line, text)
	}
	return text
}

func (r *reader) readAs(plugin string, from source) error {
	switch builtinName(plugin) {
	case "host_list":
		return r.readHostList(from, false)
	case "advanced_host_list":
		return r.readHostList(from, true)
	case "script":
		return r.readScript(from)
	case "auto":
		return r.readByPluginKey(from)
	case "yaml":
		return r.readYAML(from)
	case "ini":
		return r.readINI(from)
	case "toml":
		return r.readTOML(from)
	case "constructed":
		return r.readConstructed(from)
	case "generator":
		return r.readGenerator(from)
	}
	if r.inv.options.Plugins == nil {
		return fatalError{diag.Errorf(diag.Pos{File: from.name}, "the inventory plugin %s is not supported", plugin)}
	}
	listing, err := r.inv.options.Plugins.ReadSource(plugin, from.name, r.listing)
	if errors.As(err, new(interface{ Fatal() })) {
		return fatalError{diag.Errorf(diag.Pos{File: from.name}, "%w", err)}
	} else if err != nil {
		return err
	} else if listing == nil {
		return errNotMine
	}
	return r.addListing(listing, nil)
}

func (r *reader) readByPluginKey(from source) error {
	if !from.hasExtension(".yml", ".yaml") {
		return errNotMine
	}
	content, _, err := r.inv.options.Loader.Load(from.name)
	if err != nil {
		return err
	}
	config, _ := content.(*value.Dict)
	plugin := config.Text("plugin")
	if plugin == "" || builtinName(plugin) == "auto" {
		return fmt.Errorf("no root 'plugin' key found, '%s' is not a valid YAML inventory plugin config file", from.name)
	}
	if err = r.readAs(plugin, from); errors.Is(err, errNotMine) {
		return fmt.Errorf("inventory source '%s' could not be verified by inventory plugin '%s'", from.name, plugin)
	}
	return err
}

// pluginConfig reads the file that configures one of the built-in plugins.
func (r *reader) pluginConfig(plugin string, from source) (*value.Dict, error) {
	if !from.hasExtension("", ".config") && !from.hasExtension(r.inv.options.Settings.YAMLExtensions...) {
		return nil, errNotMine
	}
	content, _, err := r.inv.options.Loader.Load(from.name)
	if err != nil {
		return nil, err
	}
	config, _ := content.(*value.Dict)
	if named := config.Text("plugin"); builtinName(named) != plugin {
		return nil, fmt.Errorf("Incorrect plugin name in file: %s", named)
	}
	if r.inv.options.Templates == nil {
		return nil, fatalError{fmt.Errorf("the %s inventory plugin needs Options.Templates", plugin)}
	}
	return config, nil
}

func (r *reader) readHostList(from source, withRanges bool) error {
	if from.info != nil || !strings.Contains(from.name, ",") {
		return errNotMine
	}
	for entry := range strings.SplitSeq(from.name, ",") {
		if entry = strings.TrimSpace(entry); entry == "" || r.hosts[entry] != nil {
			continue
		}
		if withRanges {
			err := r.addHosts(entry, r.ungrouped, nil)
			if err == nil {
				continue
			} else if _, plainName := errors.AsType[notARange](err); !plainName {
				return err
			}
			r.verbose(3, "Unable to parse address from hostname, leaving unchanged: "+err.Error())
		}
		name, port := SplitPort(entry)
		h, err := r.addHost(name, port)
		if err != nil {
			return err
		}
		r.join(h, r.ungrouped)
	}
	return nil
}

// addHosts adds the hosts of a pattern such as web[01:20]:2222.
func (r *reader) addHosts(pattern string, target *group, vars *value.Dict) error {
	pattern, port, _ := parseAddress(pattern, true)
	names, err := expandRanges(pattern)
	if err != nil {
		return err
	}
	if port != 0 && len(names) > 1 && !slices.ContainsFunc(names, func(name string) bool { return r.hosts[name] != nil }) {
		port, vars = 0, r.combine(value.DictOf("ansible_port", port), vars) // so that the whole range shares one dict
	}
	for _, name := range names {
		h, err := r.addHost(name, port)
		if err != nil {
			return err
		}
		h.vars = r.combine(h.vars, vars)
		r.join(h, target)
	}
	return nil
}
