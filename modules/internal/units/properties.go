// Package units is what the modules that start systemd's units share.
package units

import (
	"strings"

	"goplay/internal/base/value"
	"goplay/modules/internal/tool"
)

// ReadProperties reads `systemctl show`. Only a command, which is in braces, may run over several lines.
func ReadProperties(text string, into *value.Dict) {
	open := ""
	for line := range strings.Lines(text) {
		name, setting, found := strings.Cut(line, "=")
		if open != "" {
			name, setting = open, into.Text(open)+line
		} else if !found {
			continue
		}
		trimmed := strings.TrimSpace(setting)
		if open = ""; strings.HasPrefix(name, "Exec") && strings.HasPrefix(trimmed, "{") && !strings.HasSuffix(trimmed, "}") {
			open, trimmed = name, setting
		}
		into.Set(name, trimmed)
	}
}

// show gives the properties of each of the units.
func show(systemctl tool.Tool, names []string) (statuses []*value.Dict) {
	if len(names) == 0 {
		return nil
	}
	for properties := range strings.SplitSeq(systemctl.With("show", "--").Ask(names...).Stdout, "\n\n") {
		status := value.NewDict(0)
		ReadProperties(properties, status)
		statuses = append(statuses, status)
	}
	return statuses
}
