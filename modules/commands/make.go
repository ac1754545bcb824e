package commands

import (
	"context"
	"strconv"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/shlex"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
)

func makeModule() *module.Module {
	return &module.Module{
		Spec: module.Spec{
			Name: "community.general.make", Summary: "Build a Makefile's targets, unless they are up to date.", CheckMode: true,
			Params: []module.Param{
				{Name: "chdir", Type: module.Path, Required: true, Doc: "The folder to run make in."},
				{Name: "target", Doc: "The target to build."},
				{Name: "targets", Type: module.List, Elements: module.Str, Doc: "Several targets."},
				{Name: "params", Type: module.Dict, Doc: "Variables for make. A key with no value is passed alone."},
				{Name: "file", Type: module.Path, Doc: "The Makefile."},
				{Name: "make", Type: module.Path, Doc: "The program to use, instead of gmake or make."},
				{Name: "jobs", Type: module.Int, Doc: "How many recipes may run at once."},
			},
			Rules: module.Rules{MutuallyExclusive: [][]string{{"target", "targets"}}},
		},
		Run: runMake,
	}
}

func runMake(ctx context.Context, call *module.Call) (*value.Dict, error) {
	argv, err := makeCommand(call)
	if err != nil {
		return nil, err
	}
	folder := call.Args.String("chdir")
	if err := checkFolder(call.Host, folder); err != nil {
		return nil, module.Failf(nil, "Unable to change directory before execution: %v", err)
	}
	output, err := call.Host.Query(ctx, host.Command{Argv: append(argv, "-q"), Dir: folder})
	changed := output.Code != 0
	if err == nil && changed && !call.Check {
		if output, err = call.Host.Run(ctx, streamed(call, host.Command{Argv: argv, Dir: folder})); err == nil && output.Code != 0 {
			err = module.CommandFailed(argv, output)
		}
	}
	if err != nil {
		return nil, err
	}
	result := value.DictOf("changed", changed, "failed", false,
		"stdout", strings.TrimRight(output.Stdout, "\r\n"), "stderr", strings.TrimRight(output.Stderr, "\r\n"))
	for _, name := range []string{"target", "targets", "params", "chdir", "file", "jobs"} {
		result.Set(name, call.Args.Raw(name))
	}
	return result.Set("command", shlex.Join(argv)), nil
}

func makeCommand(call *module.Call) (argv []string, err error) {
	args, program := call.Args, call.Args.String("make")
	if program == "" {
		if program, err = module.Require(call.Host, "gmake"); err != nil {
			program, err = module.Require(call.Host, "make")
		}
	}
	argv = []string{program}
	if args.Given("jobs") {
		argv = append(argv, "-j", strconv.Itoa(args.Int("jobs")))
	}
	if args.Given("file") {
		argv = append(argv, "-f", args.String("file"))
	}
	if args.String("target") != "" {
		argv = append(argv, args.String("target"))
	}
	argv = append(argv, args.Strings("targets")...)
	for name, v := range args.Dict("params").Named() {
		if v != nil {
			name += "=" + value.Str(v)
		}
		argv = append(argv, name)
	}
	return argv, err
}
