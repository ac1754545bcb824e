package bridge

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"goplay/internal/base/value"
	"goplay/internal/bridge/onhost"
	"goplay/internal/py/shlex"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
)

// program is a module's file, ready to run.
type program struct {
	*onhost.Program
	// shebang is the words of its first line.
	shebang   []string
	wantsJSON bool
}

type programKey struct {
	file, content string
	view          *view
}

// PrepareModule turns the request for a module into one that runs the given file.
func (b *Bridge) PrepareModule(request *module.Request, file string, variable action.VariableReader) error {
	if err := b.admit("module", request.Module, file); err != nil {
		return err
	}
	content, _, err := b.options.Loader.Read(file)
	if err != nil {
		return err
	}
	key := programKey{file, string(content), b.folders.current.Load()}
	once, _ := b.programs.LoadOrStore(key, sync.OnceValues(func() (*program, error) { return b.newProgram(file, content) }))
	p, err := once.(func() (*program, error))()
	if err != nil {
		return err
	}
	interpreter, flags, err := b.interpreter(p, variable)
	if err != nil {
		return err
	}
	s := b.options.Settings.For(variable)
	request.PythonCandidates = s.List("INTERPRETER_PYTHON_FALLBACK")
	if s.Err() != nil {
		return s.Err()
	}
	arguments, err := b.arguments(p, request, variable)
	if err == nil {
		p.Fill(request, interpreter, flags, arguments)
	}
	return err
}

// BuiltinModule returns the file of one of the installed Ansible's own modules, or "".
func (b *Bridge) BuiltinModule(name string) string {
	if !b.folders.mayExist(nil, name) {
		return ""
	}
	file, _ := b.inMain(call{function: "bundle.builtin_module", args: []value.Value{name}}) // without Ansible there is none
	text, _ := value.AsString(file)
	return text
}

var usesModuleUtils = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(from|import) +(ansible\.module_utils|ansible_collections\.\w+\.\w+\.plugins\.module_utils|\.\.+module_utils)\b` +
		`|#<<INCLUDE_ANSIBLE_MODULE_COMMON>>`)
})

func (b *Bridge) newProgram(file string, content []byte) (*program, error) {
	p, style, name := &program{}, onhost.Script, filepath.Base(file)
	if first, _, _ := bytes.Cut(content, []byte("\n")); bytes.HasPrefix(first, []byte("#!")) {
		p.shebang = strings.Fields(string(first[2:]))
	}
	switch {
	case bytes.IndexByte(content[:min(len(content), 1024)], 0) >= 0:
		style, p.wantsJSON, p.shebang = onhost.Binary, true, nil
	case filepath.Ext(file) == ".ps1":
		return nil, fmt.Errorf("the module %s is written in PowerShell, and the host's connection and ansible_shell_type are not those of Windows", file)
	case usesModuleUtils().Match(content):
		style, p.wantsJSON, name = onhost.Python, true, importName(file)
		bundle, err := b.inMain(call{function: "bundle.pack", args: []value.Value{name, file, value.Bytes(content)}})
		if err != nil {
			return nil, err
		}
		content = []byte(bundle.(value.Bytes))
		if len(p.shebang) == 0 || !b.options.Settings.Dialect.ModuleShebangHonoured {
			p.shebang = []string{"/usr/bin/python"}
		}
	case len(p.shebang) == 0:
		return nil, fmt.Errorf("module (%s) is missing interpreter line", strings.TrimSuffix(name, filepath.Ext(name)))
	case bytes.Contains(content, []byte(onhost.ArgumentsMark)):
		style, p.wantsJSON = onhost.Inline, true
	default:
		p.wantsJSON = bytes.Contains(content, []byte("WANT_JSON"))
	}
	p.Program = onhost.NewProgram(style, name, string(content))
	return p, nil
}

// importName is the name under which a Python module runs, which its relative imports start from.
func importName(file string) string {
	stem := strings.TrimSuffix(file, filepath.Ext(file))
	if at := strings.LastIndex(stem, "/ansible_collections/"); at >= 0 && strings.Contains(stem[at:], "/plugins/modules/") {
		return strings.ReplaceAll(stem[at+1:], "/", ".")
	}
	return "ansible.modules." + strings.ReplaceAll(filepath.Base(stem), ".", "_")
}

// interpreter applies ansible_NAME_interpreter to a program's first line. It gives "" for the host's own Python.
func (b *Bridge) interpreter(p *program, variable action.VariableReader) (interpreter, flags string, err error) {
	if len(p.shebang) == 0 {
		return "", "", nil
	}
	name := path.Base(p.shebang[0])
	interpreter, flags = p.shebang[0], strings.Join(p.shebang[1:], " ")
	if name == "python" {
		s := b.options.Settings.For(variable)
		interpreter = strings.TrimSpace(s.Text("INTERPRETER_PYTHON"))
		if strings.HasPrefix(interpreter, "auto") {
			interpreter = ""
		}
		return interpreter, flags, s.Err()
	}
	chosen, found, err := variable("ansible_" + name + "_interpreter")
	if found {
		interpreter = strings.TrimSpace(value.Str(chosen))
	}
	return interpreter, flags, err
}

// arguments writes the task's arguments, and the settings that every module gets, in the form that the program reads.
func (b *Bridge) arguments(p *program, request *module.Request, variable action.VariableReader) (string, error) {
	s := b.options.Settings
	remoteTmp := cmp.Or(s.RemoteTmp, "~/.ansible/tmp")
	if chosen, found, err := variable("ansible_remote_tmp"); err != nil {
		return "", err
	} else if found {
		remoteTmp = value.Str(chosen)
	}
	args := request.Args.Copy().Update(value.DictOf(
		"_ansible_check_mode", request.Check, "_ansible_no_log", request.NoLog || request.NoSyslog, "_ansible_debug", false,
		"_ansible_diff", request.Diff, "_ansible_verbosity", request.Verbosity, "_ansible_version", request.AnsibleVersion,
		"_ansible_module_name", request.Module, "_ansible_syslog_facility", request.SyslogFacility,
		"_ansible_selinux_special_fs", []string{"fuse", "nfs", "vboxsf", "ramfs", "9p", "vfat"}, "_ansible_socket", nil,
		"_ansible_shell_executable", s.Executable, "_ansible_keep_remote_files", false, "_ansible_tmpdir", nil,
		"_ansible_remote_tmp", remoteTmp,
	))
	if request.SyslogPrefix != "" && s.Dialect.ModulesTakeLogPrefix {
		args.Set("_ansible_target_log_info", request.SyslogPrefix)
	}
	if p.Style == onhost.Python {
		args = value.DictOf("ANSIBLE_MODULE_ARGS", args)
	}
	if p.wantsJSON {
		return value.JSON(args, value.JSONOptions{ASCII: true})
	}
	var pairs strings.Builder
	for name, v := range args.Named() {
		pairs.WriteString(name + "=" + shlex.Quote(value.Str(v)) + " ")
	}
	return pairs.String(), nil
}
