package packages

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/pypath"
	"goplay/internal/py/shlex"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/hostfs"
	"goplay/modules/internal/osinfo"
)

func pipModule() *module.Module {
	return &module.Module{
		Spec: module.Spec{
			Name: "ansible.builtin.pip", Summary: "Install or remove Python packages, in a virtual environment or not.", CheckMode: true,
			Traits: module.Traits{
				Preview: module.PreviewIfUnchanged, NeedsPython: true,
				PathParams: []string{"virtualenv", "requirements"},
			},
			Params: []module.Param{
				{Name: "name", Type: module.List, Elements: module.Str, Doc: "Requirements, paths or URLs, as pip takes them."},
				{Name: "version", Doc: "The version of the one package in `name`."},
				{Name: "requirements", Doc: "A requirements file on the host."},
				{Name: "state", Default: "present", Choices: []any{"absent", "forcereinstall", "latest", "present"}, Doc: "What the packages should be."},
				{Name: "virtualenv", Type: module.Path, Doc: "The virtual environment to use. It is made if it is missing."},
				{Name: "virtualenv_command", Type: module.Path, Default: "virtualenv", Doc: "The command that makes it, such as `python3 -m venv`."},
				{Name: "virtualenv_python", Doc: "The interpreter for `virtualenv` to use."},
				{Name: "extra_args", Doc: "Further options for pip."},
				{Name: "chdir", Type: module.Path, Doc: "The folder to run pip in."},
				{Name: "executable", Type: module.Path, Doc: "The pip to run, instead of that of the host's interpreter."},
				{Name: "umask", Doc: "The umask to install with, in octal."},
				flag("virtualenv_site_packages", "Let a new environment see the system's packages."),
				flag("editable", "Install in place, with -e."),
				flag("break_system_packages", "Allow changes to a Python that the system's package manager owns."),
			},
			Rules: module.Rules{
				RequiredOneOf:     [][]string{{"name", "requirements"}},
				MutuallyExclusive: [][]string{{"name", "requirements"}, {"executable", "virtualenv"}},
			},
			Uninterruptible: true,
		},
		Run: runPip,
	}
}

// pipTask is one run of the pip module.
type pipTask struct {
	*module.Call
	pip            []string
	stdout, stderr string // of every command that changed something
}

func runPip(ctx context.Context, call *module.Call) (*value.Dict, error) {
	t, args := &pipTask{Call: call}, call.Args
	if _, err := strconv.ParseUint(cmp.Or(args.String("umask"), "0"), 8, 12); err != nil {
		return nil, module.Failf(nil, "umask must be an octal integer")
	}
	requirements, err := pipRequirements(args)
	if err != nil {
		return nil, err
	}
	environment := args.String("virtualenv")
	if environment != "" && args.String("chdir") != "" {
		environment = pypath.Join(args.String("chdir"), environment)
	}
	created := environment != "" && !hostfs.Exists(call.Host, path.Join(environment, "bin/activate"))
	if created && call.Check {
		return value.DictOf("changed", true), nil
	}
	if created {
		if err := t.createEnvironment(ctx, environment); err != nil {
			return nil, err
		}
	}
	if t.pip, err = t.findPip(ctx, environment); err != nil {
		return nil, err
	}
	if len(requirements) == 0 && args.String("requirements") == "" {
		call.Warnf("No valid name or requirements file found.")
		return value.DictOf("changed", false), nil
	}
	if call.Check {
		return t.predict(ctx, requirements)
	}
	argv, changed, err := t.apply(ctx, requirements, environment)
	if err != nil {
		return nil, err
	}
	return value.DictOf("changed", changed || created, "cmd", argv, "name", args.Raw("name"), "version", args.Raw("version"), "state", args.Raw("state"),
		"requirements", args.Raw("requirements"), "virtualenv", nilIfEmpty(environment), "stdout", t.stdout, "stderr", t.stderr), nil
}

func nilIfEmpty(text string) value.Value {
	if text == "" {
		return nil
	}
	return text
}

func (t *pipTask) command(argv ...string) host.Command {
	command := host.Command{Argv: argv, Dir: cmp.Or(t.Args.String("chdir"), t.Host.Getenv("TMPDIR"), "/tmp"), Env: englishLocale(t.Host)}
	if t.Args.Bool("break_system_packages") {
		command.Env = append(command.Env, "PIP_BREAK_SYSTEM_PACKAGES=1") // an older pip would refuse the option
	}
	if umask := t.Args.String("umask"); umask != "" {
		command.Argv = append([]string{"/bin/sh", "-c", `umask "$0" && exec "$@"`, umask}, argv...)
	}
	return command
}

func (t *pipTask) record(output host.Output) {
	t.stdout, t.stderr = t.stdout+output.Stdout, t.stderr+output.Stderr
}

func (t *pipTask) failure(argv []string) error {
	message := ""
	if t.stdout != "" {
		message = "stdout: " + t.stdout
	}
	if t.stderr != "" {
		message += "\n:stderr: " + t.stderr
	}
	return module.Failf(value.DictOf("cmd", argv), "%s", message)
}

// python is the interpreter that Ansible's module would run in, and so install for.
func (t *pipTask) python() []string {
	if command, _ := osinfo.Python(t.Call); command != nil {
		return command
	}
	return []string{"python3"}
}

func (t *pipTask) createEnvironment(ctx context.Context, folder string) error {
	argv, err := shlex.Split(t.Args.String("virtualenv_command"))
	if err != nil || len(argv) == 0 {
		return cmp.Or(err, errors.New("virtualenv_command is empty"))
	}
	if !strings.Contains(argv[0], "/") {
		if argv[0], err = module.Require(t.Host, argv[0]); err != nil {
			return err
		}
	}
	if t.Args.Bool("virtualenv_site_packages") {
		argv = append(argv, "--system-site-packages")
	}
	switch builtIn := path.Base(argv[0]) == "pyvenv" || slices.Contains(argv, "venv") || slices.Contains(argv, "-mvenv"); {
	case !builtIn:
		python := t.python()
		argv = append(argv, "-p"+cmp.Or(t.Args.String("virtualenv_python"), python[len(python)-1]))
	case t.Args.String("virtualenv_python") != "":
		return module.Failf(nil, "virtualenv_python should not be used when using the venv module or pyvenv as virtualenv_command")
	}
	argv = append(argv, folder)
	output, err := t.Host.Run(ctx, t.command(argv...))
	if t.record(output); err == nil && output.Code != 0 {
		err = t.failure(argv)
	}
	return err
}

func (t *pipTask) findPip(ctx context.Context, environment string) ([]string, error) {
	candidates := []string{"pip3"}
	switch executable := t.Args.String("executable"); {
	case path.IsAbs(executable):
		return []string{executable}, nil
	case executable != "":
		candidates = []string{executable}
	case environment != "":
		for _, name := range []string{"pip3", "pip"} {
			if program := path.Join(environment, "bin", name); t.Host.Access(pypath.Join(t.command().Dir, program), hostfs.Executable) {
				return []string{program}, nil
			}
		}
		return nil, module.Failf(nil, "Unable to find pip in the virtualenv, %s, under any of these names: pip3, pip. "+
			"Make sure pip is present in the virtualenv.", environment)
	default:
		python := slices.Clip(t.python())
		if output, err := t.Host.Query(ctx, host.Command{Argv: append(python, "-c", "import pip")}); err == nil && output.Code == 0 {
			return append(python, "-m", "pip.__main__"), nil
		}
	}
	if program, found := t.Host.LookPath(candidates[0]); found {
		return []string{program}, nil
	}
	return nil, module.Failf(nil, "Unable to find any of %s to use.  pip needs to be installed.", candidates[0])
}

// frozen lists the installed packages as name==version.
func (t *pipTask) frozen(ctx context.Context) (argv []string, output host.Output, err error) {
	argv = append(slices.Clone(t.pip), "list", "--format=freeze")
	if output, err = t.Host.Query(ctx, tracelessPip(t.command(argv...))); err == nil && output.Code != 0 {
		t.record(output)
		err = t.failure(argv)
	}
	return argv, output, err
}

func (t *pipTask) predict(ctx context.Context, requirements []string) (*value.Dict, error) {
	state := t.Args.String("state")
	if t.Args.String("extra_args") != "" || t.Args.Bool("editable") || len(requirements) == 0 || state == "latest" {
		return value.DictOf("changed", true), nil
	}
	argv, output, err := t.frozen(ctx)
	changed := slices.ContainsFunc(requirements, func(requirement string) bool {
		present := pipSatisfied(requirement, lines(output.Stdout))
		return state == "present" && !present || state == "absent" && present
	})
	return value.DictOf("changed", changed, "cmd", strings.Join(argv, " "), "stdout", output.Stdout, "stderr", output.Stderr), err
}

func (t *pipTask) apply(ctx context.Context, requirements []string, environment string) (argv []string, changed bool, err error) {
	args, state := t.Args, t.Args.String("state")
	extra, err := shlex.Split(args.String("extra_args"))
	if err != nil {
		return nil, false, err
	}
	argv = arguments(always(t.pip...), when(state == "absent", "uninstall", "-y"), when(state != "absent", "install"),
		when(state == "latest" || state == "forcereinstall", "-U"), when(state == "forcereinstall", "--force-reinstall"),
		always(extra...), when(args.Bool("editable") && !slices.Contains(extra, "-e"), "-e"), always(requirements...),
		when(len(requirements) == 0, "-r", args.String("requirements")))
	// pip says "Successfully installed" every time for what comes from version control, so compare the packages instead.
	compare := state != "absent" && (len(requirements) == 0 || slices.ContainsFunc(requirements, fromVersionControl))
	var before, after host.Output
	if compare {
		if _, before, err = t.frozen(ctx); err != nil {
			return nil, false, err
		}
	}
	command := t.command(argv...)
	if environment != "" {
		command.Env = append(command.Env, "PATH="+path.Join(environment, "bin")+":"+t.Host.Getenv("PATH"))
	}
	output, err := t.Host.Run(ctx, command)
	t.record(output)
	switch absentAlready := state == "absent" && output.Code == 1 && strings.Contains(output.Stdout+output.Stderr, "not installed"); {
	case err != nil:
		return nil, false, err
	case output.Code != 0 && !absentAlready:
		return nil, false, t.failure(argv)
	case state == "absent":
		return argv, strings.Contains(output.Stdout, "Successfully uninstalled"), nil
	case compare:
		_, after, err = t.frozen(ctx)
		return argv, before.Stdout != after.Stdout, err
	}
	return argv, strings.Contains(output.Stdout, "Successfully installed"), nil
}
