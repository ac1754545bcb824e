package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"goplay/internal/base/diag"
	"goplay/internal/base/value"
)

const usualFilters = "/etc/ansible/plugin_filters.yml"

// LoadRejected reads the list of modules that no task may name. A file that makes no sense gives a warning.
func (c *Catalog) LoadRejected() (warning string, err error) {
	path := cmp.Or(c.settings.PluginFilters, usualFilters)
	data, _, err := c.files.Load(path)
	filters, _ := data.(*value.Dict)
	listed, isList := cmp.Or(filters.Value("module_rejectlist"), filters.Value("module_blacklist")).(*value.List)
	var problem string
	switch {
	case errors.Is(err, fs.ErrNotExist) && c.settings.PluginFilters == "":
		return "", nil
	case err != nil:
		problem = err.Error()
	case strings.TrimSpace(value.Str(filters.Value("filter_version"))) != "1.0":
		problem = "its filter_version must be 1.0"
	case !isList:
		problem = "its module_rejectlist must be a list"
	}
	if problem != "" {
		return fmt.Sprintf("The plugin filter file %s is skipped: %s", path, problem), nil
	}
	c.rejected = value.Strings(listed)
	if slices.Contains(c.rejected, "stat") {
		return "", diag.Errorf(diag.Pos{}, "The stat module was specified in the module reject list file, %s, but Ansible will not function "+
			"without the stat module.  Please remove stat from the reject list.", path)
	}
	return "", nil
}
