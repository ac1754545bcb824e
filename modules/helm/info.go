package helm

import (
	"slices"

	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
)

var releaseStates = []string{allStates, "deployed", "failed", "pending", "superseded", "uninstalled", "uninstalling"}

func infoModule() *module.Module {
	return define(module.Spec{
		Name: "helm_info", Summary: "Describe a Helm release.",
		Traits: module.Traits{Reach: module.ReachNothing},
		Params: append(releaseParams(),
			module.Param{
				Name: "release_state", Type: module.List, Elements: module.Str, Default: value.NewList(),
				Doc: "The states in which it counts, such as `pending` or `all`. The default is `deployed` and `failed`.",
			},
			flag("get_all_values", "Include the chart's own values."),
		),
		Rules: module.Rules{MutuallyExclusive: [][]string{{"context", "validate_certs"}}},
	}, runInfo)
}

// runInfo gives `manifest` and `hooks` as text, which the action reads.
func runInfo(c *client) (*value.Dict, error) {
	if err := c.checkNames("release_name"); err != nil {
		return nil, err
	}
	states := slices.DeleteFunc(c.Args.Strings("release_state"), func(state string) bool { return !slices.Contains(releaseStates, state) })
	status, err := c.status(states, c.Args.Bool("get_all_values"))
	if err != nil || status == nil {
		return value.DictOf("changed", false), err
	}
	for _, part := range []string{"manifest", "notes", "hooks"} {
		text, err := c.ask(c.command("get", part, c.Args.String("release_name")))
		if err != nil {
			return nil, err
		}
		status.Set(part, text)
	}
	return value.DictOf("changed", false, "status", status), nil
}
