package helm

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/pypath"
	"goplay/internal/py/shlex"
)

func (r *release) deploying() (line *command, changes bool, err error) {
	if r.chart, err = r.readChart(); err != nil {
		return nil, false, err
	}
	withDependencies, err := r.updateDependencies()
	if err != nil {
		return nil, false, err
	}
	if r.current != nil {
		if changes, err = r.differs(); err != nil || !changes && !r.Args.Bool("force") {
			return r.located(), false, err
		}
	}
	line, err = r.deployCommand(withDependencies)
	return line, true, err
}

func (r *release) deployCommand(withDependencies bool) (*command, error) {
	args, line := r.Args, r.located()
	if args.Bool("replace") {
		line.add("install").addIf(withDependencies, "--dependency-update")
	} else {
		line.add("upgrade", "-i").addIf(args.Bool("reset_values"), "--reset-values")
		line.addIf(args.Bool("take_ownership"), "--take-ownership")
	}
	line.addIf(args.Given("reuse_values"), "--reuse-values="+value.Str(args.Raw("reuse_values")))
	line.addIf(args.Bool("reset_then_reuse_values"), "--reset-then-reuse-values")
	line.addIf(args.Bool("wait"), "--wait")
	line.addIf(args.Bool("wait") && args.Given("wait_timeout"), "--timeout", args.String("wait_timeout"))
	atomic, force := []string{"--atomic"}, []string{"--force"}
	if r.version.atLeast(4) {
		atomic, force = []string{"--rollback-on-failure"}, []string{"--server-side=false", "--force-replace"}
	}
	line.addIf(args.Bool("atomic"), atomic...)
	line.addIf(args.Bool("timeout"), "--timeout", args.String("timeout"))
	line.addIf(args.Bool("force") && r.current != nil, force...)
	line.addIf(args.Bool("replace"), "--replace")
	line.addIf(args.Bool("disable_hook"), "--no-hooks")
	line.addIf(args.Bool("create_namespace"), "--create-namespace")
	r.addTransport(line)
	line.addIf(args.Bool("skip_crds"), "--skip-crds")
	line.addIf(args.Given("history_max"), "--history-max="+value.Str(args.Raw("history_max")))
	err := r.addRendering(line)
	return line.add(r.name).addQuoted(args.String("chart_ref")), err
}

// addRendering adds all that decides what the chart's manifests hold. As in Ansible, variables in it are expanded.
func (r *release) addRendering(line *command) error {
	for _, file := range r.Args.Strings("values_files") {
		line.add("--values=" + pypath.ExpandVars(r.Host, file))
	}
	if r.Args.Dict("release_values").Len() > 0 {
		if r.valuesText == "" {
			return errors.New("`values` could not be written as YAML")
		}
		file, err := r.privateFile(r.valuesText)
		if err != nil {
			return err
		}
		line.add("-f=" + file)
	}
	line.addIf(r.Args.Bool("post_renderer"), "--post-renderer="+pypath.ExpandVars(r.Host, r.Args.String("post_renderer")))
	for _, item := range r.Args.List("set_values") {
		entry, _ := item.(*value.Dict)
		if err := r.addSetValue(line, cmp.Or(entry.Text("value_type"), "raw"), entry.Text("value")); err != nil {
			return err
		}
	}
	line.addIf(r.Args.Bool("skip_schema_validation"), "--skip-schema-validation")
	return nil
}

func (r *release) addSetValue(line *command, kind, assignment string) error {
	switch {
	case assignment == "":
		return errors.New("each of set_values needs a `value`, such as replicas=2")
	case slices.Contains([]string{"string", "json", "file", "literal"}, kind):
		line.add("--set-"+kind).addAs(pypath.ExpandVars(r.Host, assignment), "'"+assignment+"'")
		return nil
	case kind != "raw":
		return fmt.Errorf("set_values has no value_type %s", value.Repr(kind))
	}
	// Ansible reads this kind as a shell's word, so playbooks quote and escape in it.
	word := assignment
	if words, err := shlex.Split(assignment); err == nil && len(words) == 1 {
		word = words[0]
	}
	line.add("--set").addAs(pypath.ExpandVars(r.Host, word), assignment)
	return nil
}

// differs reports whether the existing release needs an upgrade.
func (r *release) differs() (bool, error) {
	plugin, err := r.diffPlugin()
	if err != nil {
		return false, err
	}
	if plugin != nil && (plugin.atLeast(3, 4, 1) || !r.Args.Bool("chart_repo_url")) && (plugin.atLeast(3, 14) || !r.version.atLeast(4)) {
		return r.differsByPlugin()
	}
	r.Warnf("The default idempotency check can fail to report changes in certain cases. Install helm diff >= 3.4.1 for better results.")
	wanted := r.Args.Raw("release_values")
	if r.Args.Bool("values_files") {
		if wanted = r.fileValues; value.IsStr(wanted) {
			return false, errors.New(value.Str(wanted))
		}
	}
	sameChart := r.chart.label() == r.current.Text("chart") && r.chart["appVersion"] == r.current.Text("app_version")
	return !sameChart || !value.Equal(wanted, r.current.Value("values")), nil
}

// diffPlugin gives the version of helm-diff, or nil.
func (r *release) diffPlugin() (version, error) {
	table, err := r.ask(r.command("plugin", "list"))
	for row := range strings.Lines(table) {
		if fields := strings.Fields(row); len(fields) > 1 && fields[0] == "diff" {
			return findVersion(fields[1]), nil
		}
	}
	return nil, err
}

func (r *release) differsByPlugin() (bool, error) {
	args := r.Args
	line := r.command("diff", "upgrade", r.name, args.String("chart_ref")).add(r.located().argv[1:]...)
	line.addIf(!args.Bool("replace"), "--reset-values="+value.Str(args.Bool("reset_values")))
	line.addIf(args.Bool("reuse_values"), "--reuse-values")
	line.addIf(args.Bool("reset_then_reuse_values"), "--reset-then-reuse-values")
	if err := r.addRendering(line); err != nil {
		return false, err
	}
	text, err := r.askFetching(r.addTransport(line))
	r.diff = strings.TrimSpace(text)
	return r.diff != "", err
}
