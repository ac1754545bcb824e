package lookups

import (
	"fmt"
	"slices"
	"strings"

	"goplay/internal/base/names"
	"goplay/internal/base/value"
	"goplay/templating/internal/py"
)

func config(c Context, terms []Value, options *value.Dict) ([]Value, error) {
	if err := c.PermitEnvironment(); err != nil {
		return nil, err
	}
	if onMissing := textOption(options, "on_missing", "error"); !slices.Contains([]string{"error", "warn", "skip"}, strings.ToLower(onMissing)) {
		return nil, py.Errorf("LookupError", `Invalid value "%s" for configuration option "plugin_type: lookup plugin: config `+
			`setting: on_missing ", valid values are: error, warn, skip`, onMissing)
	} else if (options.Text("plugin_name") == "") != (options.Text("plugin_type") == "") {
		return nil, py.Errorf("LookupError", "Both plugin_type and plugin_name are required, cannot use one without the other")
	}
	for _, term := range terms {
		if _, isText := value.AsString(term); !isText {
			return nil, py.Errorf("LookupError", `Invalid setting identifier, "%s" is not a string, its a %s`, value.Str(term), py.ClassOf(term))
		}
	}
	return eachTerm(setting)(c, terms, options)
}

func setting(c Context, name string, options *value.Dict) ([]Value, error) {
	plugin, key := names.Plugin(options.Text("plugin_name")).Within(), name
	if plugin != "" {
		key = plugin + "." + name
	}
	v, origin, found := c.Settings().Lookup(key)
	for _, variable := range variablesFor(plugin, name) {
		if held, set, err := c.Variable(variable); err != nil {
			return nil, err
		} else if set {
			v, origin, found = held, "var: "+variable, true
		}
	}
	switch onMissing := strings.ToLower(textOption(options, "on_missing", "error")); {
	case found && boolOption(options, "show_origin", false):
		return []Value{value.NewList(v, origin)}, nil
	case found:
		return []Value{v}, nil
	case onMissing == "error" && plugin == "" && name != strings.ToUpper(name):
		return nil, fmt.Errorf("Unable to find setting %s. Invalid setting name: they are written in capitals", name)
	case onMissing == "error":
		return nil, fmt.Errorf("Unable to find setting %s", name)
	case onMissing == "warn":
		c.Warn("Skipping, did not find setting " + name)
	}
	return nil, nil
}

// variablesFor lists the variables that set a plugin's option. The last one that is defined wins.
func variablesFor(plugin, option string) []string {
	switch plugin + "." + option {
	case "ssh.remote_user":
		return []string{"ansible_user", "ansible_ssh_user"}
	case "ssh.host":
		return []string{"inventory_hostname", "ansible_host", "ansible_ssh_host"}
	case "ssh.port", "ssh.private_key_file", "ssh.pipelining", "ssh.host_key_checking":
		return []string{"ansible_" + option, "ansible_ssh_" + option}
	case "ssh.timeout":
		return []string{"ansible_ssh_timeout"}
	case "ssh.ssh_args", "ssh.ssh_common_args", "ssh.ssh_extra_args", "ssh.ssh_executable", "sh.remote_tmp", "sh.async_dir":
		return []string{"ansible_" + option}
	case "sudo.become_user", "sudo.become_exe", "sudo.become_flags", "su.become_user", "su.become_exe", "su.become_flags":
		return []string{"ansible_" + option, "ansible_" + strings.Replace(option, "become", plugin, 1)}
	}
	return nil
}
