package cli

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"goplay/engine"
)

// handedOver is set for the real ansible-playbook, in case that is a wrapper around goplay after all.
const handedOver = "GOPLAY_HANDED_OVER"

// fallBack replaces this process with the real ansible-playbook if the playbooks use anything unsupported.
func (f *runFlags) fallBack(a *app, paths []string) error {
	findings, err := a.survey(f.extraVars, paths...)
	if err != nil {
		// Such as extra variables in a vault: check what can be checked without them.
		if findings, err = a.survey(nil, paths...); err != nil {
			return err
		}
	}
	findings = slices.DeleteFunc(findings, func(finding engine.Finding) bool { return finding.Kind != engine.Unsupported })
	if len(findings) == 0 {
		return nil
	}
	for _, finding := range findings {
		a.console.Warn("goplay does not support " + finding.Subject + " (" + nearby(finding.Places[0]).String() + ")")
	}
	program := realAnsiblePlaybook()
	if program == "" || os.Getenv(handedOver) != "" {
		return errors.New("--fallback found no real ansible-playbook on PATH to hand the run to")
	}
	a.console.Warn("Handing the whole run to " + program)
	a.close()
	return syscall.Exec(program, append([]string{program}, ansibleArguments(os.Args[1:], a.calledAs)...), append(os.Environ(), handedOver+"=1"))
}

// realAnsiblePlaybook searches PATH, passing over goplay's own links.
func realAnsiblePlaybook() string {
	path, _ := os.Executable() // without it, the name of a link's target still tells
	self, _ := os.Stat(path)
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		candidate := filepath.Join(dir, "ansible-playbook")
		target, _ := filepath.EvalSymlinks(candidate) // "" fails the Stat
		if info, err := os.Stat(target); err == nil && filepath.IsAbs(dir) && info.Mode()&0o111 != 0 && !os.SameFile(info, self) && filepath.Base(target) != "goplay" {
			return candidate
		}
	}
	return ""
}

// ansibleArguments removes the verb, and the flags that only goplay has.
func ansibleArguments(args []string, calledAs string) (kept []string) {
	verb := calledAs != "ansible-playbook"
	for i := 0; i < len(args); i++ {
		name, _, joined := strings.Cut(args[i], "=")
		switch {
		case verb && args[i] == "run":
			verb = false
		case name == "--fallback" || name == "--stream" || name == "--native-only":
		case name == "--ansible-version" || name == "--events" || name == "--report":
			if !joined {
				i++
			}
		default:
			kept = append(kept, args[i])
		}
	}
	return kept
}
