package commands

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"goplay/internal/base/value"
	"goplay/internal/py/pypath"
	"goplay/internal/py/shlex"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/units"
)

func commandModule() *module.Module {
	return commandLike("command", false, "Run a program, without a shell.")
}

func shellModule() *module.Module {
	return commandLike("shell", true, "Run a command line in a shell.")
}

func commandLike(name string, usesShell bool, summary string) *module.Module {
	traits := module.Traits{Preview: module.PreviewCommand}
	run, expands, expandsType := runCommand, any(true), module.Bool
	if usesShell {
		traits.ShellParam = "executable"
		run, expands, expandsType = runShell, nil, module.Raw
	}
	return &module.Module{
		Spec: module.Spec{
			Name: "ansible.builtin." + name, ReportedAs: "ansible.legacy.command", Summary: summary,
			CheckMode: true, FreeForm: true, CommandLine: true, Traits: traits,
			Params: []module.Param{
				{Name: "_raw_params"},
				{Name: "_uses_shell", Type: module.Bool, Default: usesShell},
				{Name: "cmd", Hidden: true, Doc: "The command line, when it isn't given in free form."},
				{Name: "argv", Type: module.List, Elements: module.Str, Doc: "The program and its arguments, as a list that needs no quoting."},
				{Name: "chdir", Type: module.Path, Doc: "The folder to run in."},
				{Name: "executable", Doc: "The shell to use instead of `ansible_shell_executable`, by default /bin/sh. `command` ignores it, with a warning."},
				{Name: "expand_argument_vars", Type: expandsType, Default: expands, Doc: "Whether `command` expands $VARIABLES and ~ in each argument. `shell` refuses it."},
				{Name: "creates", Type: module.Path, Doc: "A path or pattern. The command doesn't run if it exists."},
				{Name: "removes", Type: module.Path, Doc: "A path or pattern. The command runs only if it exists."},
				{Name: "stdin", Unlogged: true, Doc: "Text for the command's standard input."},
				{Name: "stdin_add_newline", Type: module.Bool, Default: true, Doc: "End `stdin` with a newline."},
				{Name: "strip_empty_ends", Type: module.Bool, Default: true, Doc: "Remove line breaks from the end of `stdout` and `stderr`."},
				{Name: "warn", Type: module.Bool, Hidden: true, Doc: "Has no effect. Ansible removed it in 2.14."},
			},
		},
		Run: run,
	}
}

func runShell(ctx context.Context, call *module.Call) (*value.Dict, error) {
	if call.Written.Has("expand_argument_vars") {
		return nil, module.Failf(nil, "Unsupported parameters for (shell) module: expand_argument_vars")
	}
	call.Args.Values.Set("expand_argument_vars", true) // as Ansible's `invocation` has it
	return runCommand(ctx, call)
}

func runCommand(ctx context.Context, call *module.Call) (*value.Dict, error) {
	args := call.Args.Values
	if line, _ := args.Delete("cmd"); line != nil {
		if args.True("_raw_params") {
			return nil, errors.New("parameters are mutually exclusive: _raw_params|cmd|argv")
		}
		args.Set("_raw_params", line)
	}
	warn, _ := args.Delete("warn")
	result, err := commandResult(ctx, call)
	if warn != nil && call.Dialect.CommandWarnRemoved && result != nil {
		result.Set("deprecations", value.NewList(value.DictOf("msg", "The `warn` parameter has no effect, and Ansible no longer accepts it")))
	}
	return result, err
}

func commandResult(ctx context.Context, call *module.Call) (*value.Dict, error) {
	result := value.DictOf("changed", false, "stdout", "", "stderr", "", "rc", nil, "cmd", nil, "start", nil, "end", nil, "delta", nil, "msg", "")
	if call.Dialect.TerseCommandResults {
		result = value.DictOf("changed", false)
	}
	argv, err := commandLine(call, result)
	if err != nil {
		return result, err
	}
	folder := call.Args.String("chdir")
	if err := checkFolder(call.Host, folder); err != nil {
		if call.Dialect.CausesLeftOutOfMessages {
			return result, module.Failf(nil, "Unable to change directory before execution.")
		}
		return result, module.Failf(nil, "Unable to change directory before execution: %v", err)
	}
	if path, state := reasonToSkip(call, folder); state != "" {
		if verb := map[bool]string{true: "Would", false: "Did"}[call.Check]; !call.Dialect.TerseCommandResults {
			result.Set("msg", verb+" not run command since '"+path+"' "+state)
		}
		return result.Set("stdout", "skipped, since "+path+" "+state).Set("rc", 0), nil
	}
	if call.Check {
		return predictCommand(call, result), nil
	}
	if call.Args.Raw("executable") == "" {
		if call.Args.Bool("_uses_shell") {
			argv, _ = shlex.Split(argv[len(argv)-1]) // it is only shown
		}
		details := value.DictOf("cmd", shlex.Join(argv), "rc", int(syscall.EACCES), "stdout", "", "stderr", "")
		return nil, module.Failf(details, "[Errno 13] Permission denied: ''")
	}
	return execute(ctx, call, host.Command{Argv: argv, Dir: folder}, result)
}

// commandLine returns what to run, and notes it in result as the user wrote it.
func commandLine(call *module.Call, result *value.Dict) (argv []string, err error) {
	line, argv, shell := call.Args.String("_raw_params"), call.Args.Strings("argv"), call.Args.String("executable")
	usesShell := call.Args.Bool("_uses_shell")
	if !usesShell && shell != "" {
		call.Warnf("As of Ansible 2.4, the parameter 'executable' is no longer supported with the 'command' module. Not using '%s'.", shell)
	}
	switch {
	case strings.TrimSpace(line) == "" && len(argv) == 0:
		return nil, module.Failf(value.DictOf("rc", 256), "no command given")
	case line != "" && len(argv) > 0:
		return nil, module.Failf(value.DictOf("rc", 256), "only command or argv can be given, not both")
	case usesShell && line != "":
		result.Set("cmd", line)
		return []string{cmp.Or(shell, "/bin/sh"), "-c", line}, nil
	case line != "":
		if argv, err = shlex.Split(line); err != nil {
			return nil, module.Failf(value.DictOf("rc", 1), "%v", err)
		}
	}
	result.Set("cmd", argv)
	if usesShell {
		return []string{cmp.Or(shell, "/bin/sh"), "-c", shlex.Join(argv)}, nil
	}
	if call.Args.Bool("expand_argument_vars") {
		for i, word := range argv {
			argv[i] = pypath.Expand(call.Host, word)
		}
	}
	return argv, nil
}

// reasonToSkip applies `creates` and `removes`. It returns the path that settles it, and what is so of that path.
func reasonToSkip(call *module.Call, folder string) (path, state string) {
	matches := func(pattern string) bool {
		if !filepath.IsAbs(pattern) && folder != "" {
			pattern = strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]").Replace(folder) + "/" + pattern
		}
		return len(pypath.Glob(call.Host, pattern)) > 0
	}
	if creates := call.Args.String("creates"); creates != "" && matches(creates) {
		return creates, "exists"
	}
	if removes := call.Args.String("removes"); removes != "" && !matches(removes) {
		return removes, "does not exist"
	}
	return "", ""
}

func predictCommand(call *module.Call, result *value.Dict) *value.Dict {
	const message = "Command would have run if not in check mode"
	known := call.Args.Given("creates") || call.Args.Given("removes")
	switch {
	case call.Dialect.TerseCommandResults && known:
		return timed(call.Host, result, time.Now()).Set("changed", true).Set("rc", 0).Set("stdout", message).Set("stderr", message)
	case call.Dialect.TerseCommandResults:
		return value.DictOf("skipped", true, "msg", "skipped, running in check mode")
	case !known:
		result.Set("skipped", true)
	}
	return result.Set("changed", known).Set("rc", 0).Set("msg", message)
}

func execute(ctx context.Context, call *module.Call, command host.Command, result *value.Dict) (*value.Dict, error) {
	if input := call.Args.String("stdin"); input != "" {
		if call.Args.Bool("stdin_add_newline") {
			input += "\n"
		}
		command.Stdin = strings.NewReader(input)
	}
	units.ForgetStartsOf(ctx, call, command.Argv)
	started := time.Now()
	output, err := call.Host.Run(ctx, streamed(call, command))
	if _, unstarted := errors.AsType[*host.StartError](err); unstarted {
		return value.DictOf("cmd", shlex.Join(command.Argv)), startFailure(call, err)
	}
	if call.Args.Bool("strip_empty_ends") {
		output.Stdout, output.Stderr = strings.TrimRight(output.Stdout, "\r\n"), strings.TrimRight(output.Stderr, "\r\n")
	}
	timed(call.Host, result, started).Set("changed", true).Set("rc", output.Code).Set("stdout", output.Stdout).Set("stderr", output.Stderr)
	if err == nil && output.Code != 0 {
		err = errors.New("non-zero return code")
	}
	return result, err
}
