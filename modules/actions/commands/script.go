package commands

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"path"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/format/input"
	"goplay/internal/py/shlex"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
)

func scriptAction() *action.Action {
	spec := module.Spec{
		Name: "ansible.builtin.script", Summary: "Copy a script from the controller to the host, and run it.",
		FreeForm: true, CommandLine: true, CheckMode: true,
		Traits: module.Traits{Preview: module.PreviewCommand},
		Params: []module.Param{
			{Name: "_raw_params"},
			{Name: "cmd", Doc: "The script and its arguments, when they aren't given in free form. A shell reads the arguments."},
			{Name: "executable", Doc: "The program to run the script with."},
			{Name: "chdir", Doc: "The absolute path of the folder to run in."},
			{Name: "creates", Doc: "The task is skipped if this exists on the host."},
			{Name: "removes", Doc: "The task is skipped unless this exists on the host."},
			{Name: "decrypt", Type: module.Bool, Default: true, Doc: "Decrypt a script that is a vault."},
		},
		Rules: module.Rules{RequiredOneOf: [][]string{{"_raw_params", "cmd"}}, MutuallyExclusive: [][]string{{"_raw_params", "cmd"}}},
	}
	return &action.Action{Spec: spec, Run: func(ctx context.Context, call *action.Call) (*value.Dict, error) {
		args, _, err := module.Bind(&spec, call.Name, call.Args, nil)
		if err != nil {
			return nil, err
		}
		return runScript(ctx, call, args)
	}}
}

func runScript(ctx context.Context, call *action.Call, args module.Args) (*value.Dict, error) {
	connection, err := call.Connection()
	if err != nil {
		return nil, err
	}
	// Ansible runs a script under `ssh -tt`, so its stderr arrives in stdout, and its lines end in CRLF.
	onTerminal := connection.Endpoint().Terminal
	forHost := value.DictOf("terminal", onTerminal)
	for _, name := range []string{"executable", "chdir", "creates", "removes"} {
		forHost.Set(name, args.Raw(name))
	}
	content, err := loadScript(call, args, forHost)
	if err != nil {
		forHost.Set("problem", err.Error())
	}
	request, err := call.NewRequest("ansible.builtin.script", forHost)
	if err != nil {
		return nil, err
	}
	request.Payload = &module.Payload{Size: int64(len(content)), Open: func() (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader(content)), nil
	}}
	result, err := connection.Call(ctx, request)
	if err != nil {
		return nil, err
	}
	for _, stream := range []string{"stdout", "stderr"} {
		if result.Has(stream) {
			result.Set(stream+"_lines", value.SplitLines(result.Text(stream), false))
		}
	}
	result = value.MarkUnsafe(result).(*value.Dict)
	result.Delete("invocation")
	return result, nil
}

// loadScript reads the script, and notes its name and arguments in forHost.
func loadScript(call *action.Call, args module.Args, forHost *value.Dict) ([]byte, error) {
	if folder := args.String("chdir"); folder != "" && !path.IsAbs(folder) {
		return nil, module.Failf(nil, "chdir %s must be an absolute path for a Unix-aware remote node", folder)
	}
	name, arguments, err := cutFirstWord(strings.TrimSpace(value.Str(cmp.Or(args.Raw("_raw_params"), args.Raw("cmd")))))
	if err != nil {
		return nil, err
	}
	forHost.Set("name", name).Set("arguments", arguments)
	file, err := call.FindFile("files", name)
	if err != nil {
		return nil, err
	}
	if !args.Bool("decrypt") {
		return input.ReadFile(file)
	}
	content, _, err := call.ReadFile(file)
	return content, err
}

// cutFirstWord returns a command line's first word unquoted, and the rest just as it was written.
func cutFirstWord(line string) (word, rest string, err error) {
	for end := 1; end <= len(line); end++ {
		if end < len(line) && !strings.ContainsRune(" \t\r\n", rune(line[end])) {
			continue
		}
		var words []string
		if words, err = shlex.Split(line[:end]); err == nil {
			return words[0], line[end:], nil
		}
	}
	return "", "", cmp.Or(err, module.Failf(nil, "no script given"))
}
