package helm

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"goplay/internal/py/pypath"
	"goplay/internal/sdk/host"
)

// chart holds the top-level fields of a Chart.yaml, as helm prints one.
type chart map[string]string

// label is how a release's status names it.
func (c chart) label() string { return strings.TrimPrefix(c["name"]+"-"+c["version"], "-") }

// located starts a command with where the chart is.
func (r *release) located() *command {
	line := r.command()
	line.addIf(r.Args.Given("chart_version"), "--version="+r.Args.String("chart_version"))
	return line.addIf(r.Args.Given("chart_repo_url"), "--repo="+r.Args.String("chart_repo_url"))
}

func (r *release) addTransport(line *command) *command {
	line.addIf(r.Args.Bool("insecure_skip_tls_verify"), "--insecure-skip-tls-verify")
	return line.addIf(r.Args.Bool("plain_http"), "--plain-http")
}

// readChart relies on helm's own layout: a field starts its line, and a name or a version needs no escapes.
func (r *release) readChart() (chart, error) {
	line := r.located().add("show", "chart").addQuoted(r.Args.String("chart_ref"))
	text, err := r.askFetching(r.addTransport(line))
	fields := chart{}
	for line := range strings.Lines(text) {
		name, content, _ := strings.Cut(line, ":")
		fields[name] = strings.Trim(strings.TrimSpace(content), `"'`)
	}
	return fields, err
}

// updateDependencies does that now for a chart on disk. For any other it reports that the installation must.
func (r *release) updateDependencies() (whileInstalling bool, err error) {
	reference := r.Args.String("chart_ref")
	_, hasAny := r.chart["dependencies"]
	isRemote := r.Args.String("chart_repo_url") != "" || strings.HasPrefix(reference, "http://") || strings.HasPrefix(reference, "https://")
	switch {
	case !r.Args.Bool("dependency_update"):
		return false, nil
	case !hasAny:
		r.Warnf("There is no dependencies block defined in Chart.yaml. Dependency update will not be performed. " +
			"Please consider add dependencies block or disable dependency_update to remove this warning.")
		return true, nil
	case !isRemote:
		return false, r.refresh(r.command("dependency", "update").addQuoted(reference))
	}
	r.Warnf("This is a not stable feature with 'chart_repo_url'. Please consider to use dependency update with on-disk charts")
	if !r.Args.Bool("replace") {
		return false, errors.New("'--dependency-update' hasn't been supported yet with 'helm upgrade'. " +
			"Please use 'helm install' instead by adding 'replace' option")
	}
	return true, nil
}

// askFetching is ask for a command that may download a chart, which helm keeps in its cache.
func (c *client) askFetching(line *command) (string, error) {
	command := c.hostCommand(line)
	command.Traceless = func(machine host.Host) (host.Command, error) { return c.withScratchCache(machine, c.hostCommand(line)) }
	output, err := c.Host.Query(c.ctx, command)
	return output.Stdout, failure(line, output, err)
}

// withScratchCache gives a command a cache of its own, with links to the repositories' indexes.
func (c *client) withScratchCache(machine host.Host, command host.Command) (host.Command, error) {
	scratch, err := machine.Scratch()
	if err != nil {
		return command, err
	}
	cache, err := c.ask(c.command("env", "HELM_REPOSITORY_CACHE"))
	if err != nil {
		return command, err
	}
	for _, index := range pypath.Glob(machine, strings.TrimSpace(cache)+"/*-index.yaml") {
		if err := machine.Symlink(index, path.Join(scratch, path.Base(index))); err != nil && !errors.Is(err, fs.ErrExist) {
			return command, err
		}
	}
	command.Env = slices.Concat(command.Env, []string{"HELM_CACHE_HOME=" + scratch, "HELM_REPOSITORY_CACHE=" + scratch})
	return command, nil
}
