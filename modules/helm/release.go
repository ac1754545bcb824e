package helm

import (
	"errors"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
)

// These are how the action passes on what needs YAML.
const (
	// FileValuesParam is what `values_files` hold: a mapping, or why they can't be read.
	FileValuesParam = "_file_values"
	// ValuesTextParam is `values` as a file for helm.
	ValuesTextParam = "_values_text"
)

// ValuesParam declares `values`, which the action reads too.
func ValuesParam() module.Param {
	return module.Param{
		Name: "release_values", Type: module.Dict, Aliases: []string{"values"}, Default: value.NewDict(0), Unlogged: true,
		Doc: "Values for the chart.",
	}
}

func releaseModule() *module.Module {
	return define(module.Spec{
		Name: "helm", Summary: "Install, upgrade or remove a Helm release.",
		Traits: module.Traits{Preview: module.PreviewSetting, Reach: module.ReachCluster},
		Params: append(releaseParams(), []module.Param{
			{Name: "release_state", Aliases: []string{"state"}, Default: "present", Choices: []any{"present", "absent"}, Doc: "Whether it should exist."},
			{Name: "chart_ref", Type: module.Path, Doc: "The chart: `repository/name`, a path or a URL."},
			{Name: "chart_repo_url", Doc: "The repository that holds it."},
			{Name: "chart_version", Doc: "Its version. The default is the latest."},
			ValuesParam(),
			{Name: ValuesTextParam, Type: module.Raw, Hidden: true, Unlogged: true},
			{Name: "values_files", Type: module.List, Elements: module.Str, Default: value.NewList(), Doc: "Files of values, on the host."},
			{Name: FileValuesParam, Type: module.Raw, Hidden: true, Unlogged: true},
			{
				Name: "set_values", Type: module.List, Elements: module.Dict, Unlogged: true,
				Doc: "Values for helm's command line, each a `value` and a `value_type`: `raw`, `string`, `json` or `file`.",
			},
			{Name: "reuse_values", Type: module.Bool, Doc: "Start from the last release's values."},
			{Name: "reset_values", Type: module.Bool, Default: true, Doc: "Start from the chart's values."},
			flag("reset_then_reuse_values", "Start from the chart's values, and then the last release's."),
			flag("update_repo_cache", "Update the repositories' indexes first."),
			flag("dependency_update", "Download the chart's dependencies first.", "dep_up"),
			flag("create_namespace", "Create the namespace if need be."),
			flag("force", "Upgrade even if nothing differs, by replacing objects."),
			flag("replace", "Install under the name of a release that was removed with its history kept."),
			flag("atomic", "Roll back after a failure."),
			flag("wait", "Wait until the objects are ready, or gone."),
			{Name: "timeout", Doc: "How long each operation may take, such as `5m`."},
			{Name: "wait_timeout", Doc: "The same, with `wait` or for a removal."},
			{Name: "purge", Type: module.Bool, Default: true, Doc: "Remove the release's history with it."},
			{Name: "history_max", Type: module.Int, Doc: "The most revisions to keep."},
			{Name: "post_renderer", Doc: "A program that edits the manifests."},
			flag("disable_hook", "Run no hooks."),
			flag("skip_crds", "Install no CustomResourceDefinitions."),
			flag("skip_schema_validation", "Don't check the values against the chart's schema."),
			flag("take_ownership", "Take over objects that exist already."),
			flag("insecure_skip_tls_verify", "Don't verify the repository's certificate.", "skip_tls_certs_check"),
			flag("plain_http", "Reach a registry without TLS."),
		}...),
		Rules: module.Rules{
			MutuallyExclusive: [][]string{{"replace", "history_max"}, {"wait_timeout", "timeout"}},
			RequiredIf:        []module.RequiredIf{{Param: "release_state", Is: "present", Need: []string{"release_name", "chart_ref"}}},
		},
	}, runRelease)
}

// release is the one that a task is about.
type release struct {
	*client
	name string
	// current is its status, or nil.
	current *value.Dict
	// chart is nil for a removal.
	chart      chart
	fileValues value.Value
	valuesText string
	// diff is what the plugin helm-diff found.
	diff string
}

func runRelease(c *client) (*value.Dict, error) {
	r := &release{client: c, name: c.Args.String("release_name")}
	r.fileValues, _ = c.Args.Values.Delete(FileValuesParam)
	r.valuesText = c.Args.String(ValuesTextParam)
	c.Args.Values.Delete(ValuesTextParam)
	err := errors.Join(c.checkNames("release_name", "chart_ref"), r.checkFeatures())
	if err == nil && c.Args.Bool("update_repo_cache") {
		err = c.refresh(c.command("repo", "update"))
	}
	if err != nil {
		return nil, err
	}
	choose, states := r.deploying, []string(nil)
	if c.Args.String("release_state") == "absent" {
		choose, states = r.removing, []string{allStates}
	}
	if r.current, err = c.status(states, false); err != nil {
		return nil, err
	}
	line, changes, err := choose()
	if err != nil {
		return nil, err
	}
	r.tellPlan(changes)
	result, err := r.finish(line, changes)
	if err == nil && c.Diff && r.diff != "" {
		result.Set("diff", value.DictOf("prepared", r.diff))
	}
	return result, err
}

// tellPlan leaves the values out, as they often hold secrets.
func (r *release) tellPlan(changes bool) {
	setting := host.Setting{Name: r.Args.String("release_namespace") + "/" + r.name, Before: r.current.Text("chart"), After: r.chart.label()}
	if !changes {
		setting.Before = setting.After
	}
	host.Preview(r.Host, setting)
}

func (r *release) checkFeatures() error {
	for _, feature := range []struct {
		param string
		minor int
	}{{"plain_http", 13}, {"reset_then_reuse_values", 14}, {"insecure_skip_tls_verify", 16}, {"skip_schema_validation", 16}, {"take_ownership", 17}} {
		if err := r.require(feature.param, 3, feature.minor); err != nil && r.Args.Bool(feature.param) {
			return err
		}
	}
	return nil
}

func (r *release) finish(line *command, changes bool) (*value.Dict, error) {
	if changes && !r.Check {
		result, err := r.change(line)
		if err != nil {
			return nil, err
		}
		status, err := r.status([]string{allStates}, false)
		return result.Set("status", orNone(status)), err
	}
	status := orNone(r.current)
	if r.Check {
		values := value.DictOf("current", value.NewDict(0).Update(r.current.Dict("values")), "declared", value.NewDict(0).Update(r.current))
		status = value.DictOf("values", values, "release_values", values)
	}
	return value.DictOf("changed", changes, "status", status, "stdout", "", "stderr", "", "command", line.text), nil
}

func orNone(status *value.Dict) value.Value {
	if status == nil {
		return nil
	}
	return status
}

func (r *release) removing() (line *command, changes bool, err error) {
	args := r.Args
	if r.current == nil || strings.HasPrefix(r.current.Text("status"), "uninstall") {
		return r.command(), false, nil
	}
	if args.Bool("replace") {
		return nil, false, errors.New("replace is not applicable when state is absent")
	}
	line = r.command().addAs("uninstall", "uninstall ")
	line.addIf(!args.Bool("purge"), "--keep-history")
	line.addIf(args.Bool("disable_hook"), "--no-hooks")
	if args.Bool("wait") && !r.version.atLeast(3, 7) {
		r.Warnf("helm uninstall support option --wait for helm release >= 3.7.0")
	} else {
		line.addIf(args.Bool("wait"), "--wait")
	}
	line.addIf(args.Given("wait_timeout"), "--timeout", args.String("wait_timeout"))
	return line.add(r.name), true, nil
}
