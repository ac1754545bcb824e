// Package helm does for the Helm modules what needs YAML or the controller's files.
package helm

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"goplay/internal/base/value"
	"goplay/internal/format/yaml"
	"goplay/internal/format/yamlout"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
	"goplay/modules"
	helmmodules "goplay/modules/helm"
)

// Actions lists the family. Each shares its declaration with the host module that does the rest.
func Actions() []*action.Action {
	return []*action.Action{
		{Spec: modules.Find("helm").Spec, Run: runRelease, Async: true},
		{Spec: modules.Find("helm_info").Spec, Run: runInfo},
		{Spec: modules.Find("helm_repository").Spec, Run: runRepository, Async: true},
	}
}

func runModule(ctx context.Context, call *action.Call, name string) (*value.Dict, error) {
	if err := findKubeconfig(call); err != nil {
		return nil, err
	}
	return call.RunModule(ctx, "kubernetes.core."+name, call.Args, nil)
}

// findKubeconfig looks in `files/` too, and opens a vault, if the target is the controller.
func findKubeconfig(call *action.Call) error {
	name, isPath := value.AsString(call.Args.Value("kubeconfig"))
	connection, err := call.Connection()
	if err != nil || !isPath || name == "" || connection.Endpoint().Kind != "local" {
		return err
	}
	path, err := call.FindFile("files", name)
	if err != nil {
		return err
	}
	content, wasVault, err := call.ReadFile(path)
	if err != nil || !wasVault {
		call.Args.Set("kubeconfig", path) // the become user may be able to read it
		return nil
	}
	config, err := yaml.Parse(content, yaml.Options{})
	if err != nil {
		return fmt.Errorf("the kubeconfig %s is not valid YAML", path) // the parser's error would quote it
	}
	call.Args.Set("kubeconfig", config)
	return nil
}

func runRepository(ctx context.Context, call *action.Call) (*value.Dict, error) {
	return runModule(ctx, call, "helm_repository")
}

func runRelease(ctx context.Context, call *action.Call) (*value.Dict, error) {
	if files := value.Strings(call.Args.Value("values_files")); len(files) > 0 {
		values, err := readValues(ctx, call, files)
		if _, lost := errors.AsType[*action.UnreachableError](err); lost {
			return nil, err
		}
		call.Args.Set(helmmodules.FileValuesParam, values)
		if err != nil { // it matters only if the release exists, and helm itself can read a URL
			call.Args.Set(helmmodules.FileValuesParam, err.Error())
		}
	}
	if text, err := valuesText(call); err == nil { // the module words what is wrong with them
		call.Args.Set(helmmodules.ValuesTextParam, value.MarkUnsafe(text))
	}
	result, err := runModule(ctx, call, "helm")
	for _, param := range []string{helmmodules.FileValuesParam, helmmodules.ValuesTextParam} {
		if args := result.Dict("invocation").Dict("module_args"); args.Has(param) {
			args.Delete(param) // the module leaves it if the arguments are wrong
		}
	}
	return result, err
}

// valuesText writes `values` as Ansible does. JSON won't do, as helm reads a type into some of the text that Ansible leaves
// unquoted: a chart gets `n` as false.
func valuesText(call *action.Call) (string, error) {
	param := helmmodules.ValuesParam()
	given := value.NewDict(0)
	for _, name := range append([]string{param.Name}, param.Aliases...) {
		if call.Args.Has(name) {
			given.Set(name, call.Args.Value(name))
		}
	}
	// A module gets its arguments as JSON, which opens vaults and turns keys and dates into text.
	sent, err := value.JSON(given, value.JSONOptions{})
	if err != nil {
		return "", err
	}
	received, err := value.ParseJSON([]byte(sent))
	if err != nil {
		return "", err
	}
	given, _ = received.(*value.Dict)
	args, _, err := module.Bind(&module.Spec{Params: []module.Param{param}}, call.Name, given, nil)
	if err != nil {
		return "", err
	}
	return yamlout.Dump(args.Raw(param.Name), yamlout.Options{SortKeys: true, PurePython: true})
}

// readValues lays the host's files over each other, by their top-level keys.
func readValues(ctx context.Context, call *action.Call, files []string) (*value.Dict, error) {
	connection, err := call.Connection()
	if err != nil {
		return nil, err
	}
	values := value.NewDict(0)
	for _, file := range files {
		var content bytes.Buffer
		if err := connection.Download(ctx, file, &content); err != nil {
			return nil, fmt.Errorf("values_files can't be compared with the release: %w", err)
		}
		parsed, err := yaml.Parse(content.Bytes(), yaml.Options{})
		if err != nil {
			return nil, fmt.Errorf("values_files can't be compared with the release: %s is not valid YAML", file)
		}
		mapping, _ := value.MarkUnsafe(parsed).(*value.Dict)
		values.Update(mapping)
	}
	return values, nil
}

func runInfo(ctx context.Context, call *action.Call) (*value.Dict, error) {
	result, err := runModule(ctx, call, "helm_info")
	status := result.Dict("status")
	if err != nil || status == nil {
		return result, err
	}
	for _, part := range []string{"manifest", "hooks"} {
		documents, err := yaml.ParseAll([]byte(status.Text(part)), yaml.Options{})
		if err != nil {
			return nil, fmt.Errorf("Error parsing YAML content of the release's %s", part)
		}
		status.Set(part, value.MarkUnsafe(value.NewList(documents...)))
	}
	return result, nil
}
