package packages

import (
	"context"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
)

// dpkgSelections is the file that says which packages are on hold.
const dpkgSelections = "/var/lib/dpkg/status"

func dpkgSelectionsModule() *module.Module {
	return &module.Module{
		Spec: module.Spec{
			Name: "ansible.builtin.dpkg_selections", Summary: "Hold a Debian package, or change its selection otherwise.", CheckMode: true,
			Traits: module.Traits{Preview: module.PreviewSetting, SettingFiles: module.FixedFiles(dpkgSelections)},
			Params: []module.Param{
				{Name: "name", Required: true, Doc: "The package."},
				{Name: "selection", Required: true, Choices: []any{"install", "hold", "deinstall", "purge"}, Doc: "What dpkg should do with it."},
			},
			Uninterruptible: true,
		},
		Run: runDpkgSelections,
	}
}

func runDpkgSelections(ctx context.Context, call *module.Call) (*value.Dict, error) {
	name, wanted := call.Args.String("name"), call.Args.String("selection")
	output, err := ask(ctx, call.Host, "dpkg", "--get-selections", "--", name)
	if err != nil {
		return nil, err
	}
	current := "not present"
	if words := strings.Fields(output.Stdout); len(words) > 1 {
		current = words[1]
	} else if call.Dialect.SelectionNeedsPackage || strings.ContainsAny(name, " \n") {
		return nil, module.Failf(nil, "Failed to find package '%s' to perform selection '%s'.", name, wanted)
	}
	result := value.DictOf("changed", current != wanted, "before", current, "after", wanted)
	host.Preview(call.Host, host.Setting{Name: name, Before: current, After: wanted})
	if current == wanted || call.Check {
		return result, nil
	}
	command, err := tool(call.Host, "dpkg", "--set-selections")
	if err != nil {
		return nil, err
	}
	command.Stdin = strings.NewReader(name + " " + wanted + "\n")
	if err := mustRun(ctx, call.Host, command); err != nil {
		return nil, err
	}
	return result, nil
}
