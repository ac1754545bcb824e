package inventory

import (
	"bytes"
	"errors"
	"fmt"
	"os/exec"
	"strings"

	"goplay/internal/base/diag"
	"goplay/internal/base/value"
	"goplay/internal/format/input"
)

// readScript runs an executable source.
func (r *reader) readScript(from source) error {
	if from.info == nil || from.info.Mode()&0o111 == 0 {
		return errNotMine
	}
	listing, err := r.runScript(from.name, "--list")
	if err != nil {
		return err
	} else if listing == nil {
		return fmt.Errorf("Inventory script (%s) printed nothing", from.name)
	}
	return r.addListing(listing, func(host string) (*value.Dict, error) { return r.runScript(from.name, "--host", host) })
}

// runScript returns nil when the script prints nothing.
func (r *reader) runScript(path string, args ...string) (*value.Dict, error) {
	var stderr bytes.Buffer
	command := exec.Command(path, args...)
	command.Stderr = &stderr
	stdout, err := input.Output(command)
	if _, ran := errors.AsType[*exec.ExitError](err); ran {
		return nil, diag.Errorf(diag.Pos{}, "Inventory script (%s) had an execution error: %s", path, stderr.String())
	} else if err != nil {
		return nil, fmt.Errorf("problem running %s %s (%w)", path, strings.Join(args, " "), err)
	}
	if stderr.Len() > 0 && r.inv.options.Settings.InventoryScriptShowStderr {
		r.warn(strings.TrimSpace(stderr.String()))
	}
	if len(bytes.TrimSpace(stdout)) == 0 {
		return nil, nil
	}
	// The positions would point into the script's source rather than its output.
	content, err := r.inv.options.Loader.ParseJSON(stdout, "")
	if err != nil {
		return nil, fmt.Errorf("failed to parse executable inventory script results from %s: %w", path, err)
	}
	printed, ok := content.(*value.Dict)
	if !ok {
		return nil, fmt.Errorf("failed to parse executable inventory script results from %s: needs to be a json dict", path)
	}
	return printed, nil
}

// addListing adds a script's --list output. If that has no _meta.hostvars, askHost is called for each host.
func (r *reader) addListing(listing *value.Dict, askHost func(string) (*value.Dict, error)) error {
	var hosts []*Host
	for name, definition := range listing.Named() {
		if name == "_meta" {
			continue
		}
		members, err := r.addListedGroup(name, definition)
		if err != nil {
			return err
		}
		hosts = append(hosts, members...)
	}
	meta := listing.Dict("_meta").Value("hostvars")
	hostvars, isDict := meta.(*value.Dict)
	if meta != nil && !isDict {
		return fmt.Errorf("_meta.hostvars must be a dictionary, not a %s", value.TypeName(meta))
	}
	for _, h := range distinct(hosts) {
		given := hostvars.Value(h.Name)
		vars, isDict := given.(*value.Dict)
		if given != nil && !isDict {
			return fmt.Errorf("the variables of the host %s must be a dictionary, not a %s", h.Name, value.TypeName(given))
		}
		if meta == nil && askHost != nil {
			var err error
			if vars, err = askHost(h.Name); err != nil {
				return err
			}
		}
		h.vars = r.combine(h.vars, vars)
	}
	return nil
}

func (r *reader) addListedGroup(name string, definition value.Value) ([]*Host, error) {
	target, err := r.addGroup(name)
	if err != nil {
		return nil, err
	}
	sections, isDict := definition.(*value.Dict)
	if !isDict {
		sections = value.DictOf("hosts", definition)
	} else if !sections.Has("hosts") && !sections.Has("vars") && !sections.Has("children") {
		sections = value.DictOf("hosts", []string{name}, "vars", sections) // the oldest form: a host and its variables
	}
	names, isList := value.AsItems(sections.Value("hosts"))
	if !isList && sections.Has("hosts") {
		return nil, diag.Errorf(diag.Pos{}, "You defined a group '%s' with bad data for the host list", name)
	}
	if sections.Has("vars") && sections.Dict("vars") == nil {
		return nil, diag.Errorf(diag.Pos{}, "You defined a group '%s' with bad data for variables", name)
	}
	hosts := make([]*Host, len(names))
	for i, hostName := range names {
		if hosts[i], err = r.addHost(value.Str(hostName), 0); err != nil {
			return nil, err
		}
		r.join(hosts[i], target)
	}
	for _, childName := range value.Strings(sections.Value("children")) {
		child, err := r.addGroup(childName)
		if err == nil {
			err = r.link(target, child)
		}
		if err != nil {
			return nil, err
		}
	}
	return hosts, r.setGroupVars(target, sections.Dict("vars"))
}
