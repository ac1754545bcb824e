package cli

import (
	"errors"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/pflag"

	"goplay/cmd/goplay/internal/output"
	"goplay/engine/doctor"
	"goplay/internal/base/diag"
	"goplay/internal/format/installation"
	"goplay/internal/format/settings"
)

// handedOver names the real command that has been started, in case that is a wrapper around goplay after all.
const handedOver = "GOPLAY_HANDED_OVER"

// fallBack replaces this process with the real ansible-playbook if the playbooks use anything unsupported.
func (f *runFlags) fallBack(a *app, flags *pflag.FlagSet, paths []string) error {
	findings, err := a.inspect(f.extraVars, paths...)
	if err != nil {
		// Such as extra variables in a vault: check what can be checked without them.
		if findings, err = a.inspect(nil, paths...); err != nil {
			return err
		}
	}
	// An Ansible that is behind a wrapper, as in a container, can take the run but lends no plugins.
	bridgeWorks := installation.Current().Library != "" || installation.RealPlaybookCommand() == ""
	findings = slices.DeleteFunc(findings, func(finding doctor.Finding) bool {
		return finding.Kind != doctor.Unsupported && (finding.Kind != doctor.Bridge || bridgeWorks)
	})
	if len(findings) == 0 {
		return nil
	}
	for _, finding := range findings {
		a.console.Warn("goplay does not support " + finding.Subject + " (" + nearby(finding.Places[0]).String() + ")")
	}
	return handOverRun(a, flags)
}

// fallBackForSettings hands the run over if err is that of a setting that goplay doesn't support.
func fallBackForSettings(a *app, flags *pflag.FlagSet, err error) error {
	if diag.KindOf(err) != diag.Unavailable {
		return err
	}
	a.console = output.NewConsole(settings.Defaults(), os.Stdout, os.Stderr)
	a.console.Warn(err.Error())
	return handOverRun(a, flags)
}

func handOverRun(a *app, flags *pflag.FlagSet) error {
	program := installation.RealPlaybookCommand()
	if program == "" || os.Getenv(handedOver) == "ansible-playbook" {
		return errors.New("--fallback found no real ansible-playbook on PATH to hand the run to")
	}
	a.console.Warn("Handing the whole run to " + program)
	a.close()
	verb := "run"
	if a.calledAs == "ansible-playbook" {
		verb = ""
	}
	args := append([]string{program}, ansibleArguments(a.args, flags, verb)...)
	return syscall.Exec(program, args, withHandOver(os.Environ(), "ansible-playbook"))
}

func withHandOver(environment []string, command string) []string {
	environment = slices.DeleteFunc(environment, func(entry string) bool { return strings.HasPrefix(entry, handedOver+"=") })
	return append(environment, handedOver+"="+command)
}

// ownFlag is the annotation of the flags that ansible-playbook lacks.
const ownFlag = "goplay-only"

func markOwn(flags *pflag.FlagSet, names ...string) {
	for _, name := range names {
		flags.Lookup(name).Annotations = map[string][]string{ownFlag: {}}
	}
}

// ansibleArguments removes the verb unless that is "", and the flags that only goplay has.
func ansibleArguments(args []string, flags *pflag.FlagSet, verb string) (kept []string) {
	for i := 0; i < len(args); i++ {
		name, _, joined := strings.Cut(args[i], "=")
		name, long := strings.CutPrefix(name, "--")
		switch flag := flags.Lookup(name); {
		case verb != "" && args[i] == verb:
			verb = ""
		case !long || flag == nil || flag.Annotations[ownFlag] == nil:
			kept = append(kept, args[i])
		case !joined && flag.NoOptDefVal == "":
			i++ // its value
		}
	}
	return kept
}
