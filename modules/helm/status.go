package helm

import (
	"regexp"
	"slices"

	"goplay/internal/base/value"
)

const allStates = "all"

// status gives the task's release with its values, or nil unless it is in one of the states. Without states, it must be
// deployed or failed.
func (c *client) status(states []string, allValues bool) (*value.Dict, error) {
	name := c.Args.String("release_name")
	if c.version.atLeast(4) { // which lists every state unless it is told some
		if slices.Contains(states, allStates) {
			states = nil
		} else if len(states) == 0 {
			states = []string{"deployed", "failed"}
		}
	}
	list := c.command("list", "--filter", "^"+regexp.QuoteMeta(name)+"$")
	for _, state := range states {
		list.add("--" + state)
	}
	releases, err := c.askJSON(list)
	found := named(releases, name)
	if found == nil {
		return nil, err
	}
	values, err := c.askJSON(c.command("get", "values", name).addIf(allValues, "--all"))
	if values == nil {
		values = value.NewDict(0)
	}
	return found.Set("release_values", values).Set("values", values), err
}
