package system

import (
	"context"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/oserror"
	"goplay/internal/py/pypath"
	"goplay/internal/py/shlex"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/inspect"
	"goplay/modules/internal/tool"
)

func modprobeModule() *module.Module {
	return &module.Module{Run: runModprobe, Spec: module.Spec{
		Name: "community.general.modprobe", Summary: "Load or unload a kernel module", CheckMode: true,
		Traits: module.Traits{
			Preview:      module.PreviewSetting,
			SettingFiles: module.FixedFiles("/etc/modules-load.d", "/etc/modprobe.d"),
		},
		Params: []module.Param{
			{Name: "name", Required: true, Doc: "The kernel module."},
			{Name: "state", Default: "present", Choices: []any{"absent", "present"}, Doc: "Whether it should be loaded."},
			{Name: "params", Default: "", Doc: "Its parameters."},
			{Name: "persistent", Default: "disabled", Choices: []any{"disabled", "present", "absent"},
				Doc: "Whether it is loaded at boot with those parameters. `disabled` leaves that as it is."},
		},
	}}
}

type kernelModule struct {
	*module.Call
	name    string
	changed bool
}

func runModprobe(ctx context.Context, call *module.Call) (*value.Dict, error) {
	modprobe, err := tool.Require(ctx, call, "modprobe")
	if err != nil {
		return nil, err
	}
	k := &kernelModule{Call: call, name: call.Args.String("name")}
	if err = k.setLoaded(modprobe); err == nil && call.Args.String("persistent") != "disabled" {
		err = k.setPersistent(call.Args.String("persistent") == "present")
	}
	return value.DictOf("changed", k.changed, "name", k.name, "params", call.Args.String("params"), "state", call.Args.String("state")), err
}

func (k *kernelModule) loaded() (bool, error) {
	uname, _ := k.Host.Uname()
	for _, source := range [][2]string{
		{"/proc/modules", "\n" + strings.ReplaceAll(k.name, "-", "_") + " "},
		{"/lib/modules/" + uname.Release + "/modules.builtin", "/" + k.name + ".ko\n"},
	} {
		list, err := k.Host.ReadFile(source[0])
		if err != nil {
			return false, module.Failf(nil, "%s", oserror.Describe(err))
		} else if strings.Contains("\n"+string(list)+"\n", source[1]) {
			return true, nil
		}
	}
	return false, nil
}

func (k *kernelModule) setLoaded(modprobe tool.Tool) error {
	present := k.Args.String("state") == "present"
	loaded, err := k.loaded()
	host.Preview(k.Host, host.Switch(k.name, "running", "loaded", loaded, present))
	if err != nil || loaded == present {
		return err
	}
	params, err := shlex.Split(k.Args.String("params"))
	if err != nil {
		return err
	}
	args := []string{"-r", k.name}
	if present {
		args = append([]string{k.name}, params...)
	}
	out := modprobe.Do(nil, args...)
	if k.Check {
		out = modprobe.WithIf(present, "-n").With(args...).WithIf(!present, "-n").Ask()
	}
	if out.Code != 0 {
		return module.Failf(value.DictOf("rc", out.Code, "stdout", out.Stdout, "stderr", out.Stderr), "%s", out.Stderr)
	}
	// The name may be an alias of a module that was there all along.
	loaded, err = k.loaded()
	if k.changed = k.Check || loaded == present; !k.changed {
		if out := modprobe.With("-n", "--first-time").Ask(args...); out.Code != 0 {
			k.Warnf("%s", out.Stderr)
		}
	}
	return err
}

func (k *kernelModule) setPersistent(present bool) error {
	loads := func(line string) bool { return slices.Equal(wordsBeforeComment(line), []string{k.name}) }
	listed := len(k.bootLines("/etc/modules-load.d", loads)) > 0
	host.Preview(k.Host, host.Switch(k.name, "at boot", "loaded", listed, present))
	if listed != present {
		if err := k.rewrite("/etc/modules-load.d", loads, present, k.name+"\n"); err != nil {
			return err
		}
	}
	configures := func(line string) bool {
		// A line with several options is somebody else's, and stays.
		words := wordsBeforeComment(line)
		return len(words) == 3 && words[0] == "options" && words[1] == k.name && strings.Contains(words[2], "=")
	}
	var current, wanted []string
	for _, line := range k.bootLines("/etc/modprobe.d", configures) {
		current = append(current, wordsBeforeComment(line)[2])
	}
	content := ""
	if present {
		wanted = strings.Fields(k.Args.String("params"))
		for _, param := range wanted {
			content += "options " + k.name + " " + param + "\n"
		}
	}
	host.Preview(k.Host, host.Setting{Name: k.name, Aspect: "options", Before: strings.Join(current, " "), After: strings.Join(wanted, " ")})
	if len(without(current, wanted))+len(without(wanted, current)) == 0 {
		return nil
	}
	return k.rewrite("/etc/modprobe.d", configures, present, content)
}

func wordsBeforeComment(line string) []string {
	words := strings.Fields(line)
	if comment := slices.IndexFunc(words, func(word string) bool { return word[0] == '#' || word[0] == ';' }); comment >= 0 {
		return words[:comment]
	}
	return words
}

func (k *kernelModule) bootLines(dir string, concerns func(string) bool) []string {
	var lines []string
	for _, file := range pypath.Glob(k.Host, dir+"/*") {
		lines = append(lines, inspect.Files{Host: k.Host}.Lines(file)...)
	}
	return slices.DeleteFunc(lines, func(line string) bool { return !concerns(line) })
}

// rewrite comments out the folder's lines about the module, and then may give the module a file of its own.
func (k *kernelModule) rewrite(dir string, concerns func(string) bool, create bool, content string) error {
	if k.changed = true; k.Check {
		return nil
	}
	for _, file := range pypath.Glob(k.Host, dir+"/*") {
		text, _ := k.Host.ReadFile(file) // a subfolder has no lines
		edited := ""
		for line := range strings.Lines(string(text)) {
			if concerns(line) {
				edited += "#"
			}
			edited += line
		}
		if edited != string(text) {
			if err := writeThrough(k.Host, file, edited); err != nil {
				return err
			}
		}
	}
	if !create {
		return nil
	}
	return writeThrough(k.Host, dir+"/"+k.name+".conf", content)
}
