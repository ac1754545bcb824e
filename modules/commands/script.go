package commands

import (
	"bufio"
	"context"
	"path"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/shlex"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/hostfs"
)

// scriptModule is the host's half of the script action, which sends the script as the payload.
func scriptModule() *module.Module {
	return &module.Module{
		Spec: module.Spec{
			Name: "ansible.builtin.script", CheckMode: true,
			Traits: module.Traits{KeepsLocale: true},
			Params: []module.Param{
				{Name: "name"}, {Name: "arguments"}, {Name: "executable"}, {Name: "chdir"}, {Name: "creates"}, {Name: "removes"},
				{Name: "terminal", Type: module.Bool},
				// The controller's trouble finding the script, which counts only if the task isn't skipped.
				{Name: "problem"},
			},
		},
		Run: runScript,
	}
}

func runScript(ctx context.Context, call *module.Call) (*value.Dict, error) {
	h, args := call.Host, call.Args
	creates, removes := args.String("creates"), args.String("removes")
	skip := func(reason string) *value.Dict { return value.DictOf("skipped", true, "msg", reason) }
	switch {
	case creates != "" && hostfs.Exists(h, creates):
		return skip(creates + " exists, matching creates option"), nil
	case removes != "" && !hostfs.Exists(h, removes):
		return skip(removes + " does not exist, matching removes option"), nil
	case args.Given("problem"):
		return nil, module.Failf(nil, "%s", args.String("problem"))
	case call.Check && creates+removes == "":
		return skip("Check mode is not supported for this task.").Set("changed", false), nil
	case call.Check:
		return value.DictOf("changed", true), nil
	}
	file, err := placeScript(call)
	if err != nil {
		return nil, err
	}
	line := shlex.Quote(file) + args.String("arguments")
	if executable := args.String("executable"); executable != "" {
		line = executable + " " + line
	} else if !h.Access(file, hostfs.Executable) {
		line = interpreterOf(h, file) + " " + line // the temporary folder is mounted noexec
	}
	if folder := args.String("chdir"); folder != "" {
		if hostfs.IsDir(h, folder) { // any other is for the shell to expand, as all are in Ansible
			folder = shlex.Quote(folder)
		}
		line = "cd " + folder + " && " + line
	}
	onTerminal := args.Bool("terminal")
	output, err := h.Run(ctx, streamed(call, host.Command{Argv: []string{"/bin/sh", "-c", line}, Terminal: onTerminal, Echo: onTerminal}))
	if err == nil && output.Code != 0 {
		err = module.Failf(nil, "non-zero return code")
	}
	return value.DictOf("changed", true, "rc", output.Code, "stdout", output.Stdout, "stderr", output.Stderr), err
}

func placeScript(call *module.Call) (string, error) {
	if call.Payload == nil {
		return "", module.Failf(nil, "the controller sent no script")
	}
	folder, err := call.Host.Scratch()
	if err != nil {
		return "", err
	}
	content, err := call.Payload.Open()
	if err != nil {
		return "", err
	}
	defer content.Close()
	file := path.Join(folder, path.Base(call.Args.String("name")))
	return file, call.Host.WriteFile(file, content, host.WriteOptions{Prepare: func(temporary string) error {
		return call.Host.Chmod(temporary, 0o700)
	}})
}

// interpreterOf reads a script's #! line as the kernel does: a program, and at most one argument.
func interpreterOf(h host.Host, script string) string {
	file, err := h.Open(script)
	if err != nil {
		return "/bin/sh"
	}
	defer file.Close()
	first, _, _ := bufio.NewReader(file).ReadLine()
	line, found := strings.CutPrefix(string(first), "#!")
	if !found {
		return "/bin/sh"
	}
	return shlex.Join(strings.SplitN(strings.TrimSpace(line), " ", 2))
}
