package cli

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strings"

	"goplay/cmd/goplay/internal/output"
	"goplay/internal/base/value"
)

// version is set by scripts/link.sh.
var version string

func goplayVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}

func (a *app) printVersion() error {
	if err := a.loadSettings(); err != nil {
		return err
	}
	fmt.Println(a.versionText())
	a.console = output.NewConsole(a.settings, os.Stdout, os.Stderr)
	for _, text := range a.settings.Warnings {
		a.console.Warn(text)
	}
	return exitStatus(0)
}

// versionText begins as Ansible's does under Ansible's names, because Packer, Molecule and others parse it.
func (a *app) versionText() string {
	s := a.settings
	ours := fmt.Sprintf("goplay %s (%s, %s/%s)", goplayVersion(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	release := s.Dialect.Version.String()
	lines := []string{ours}
	asAnsible := strings.HasPrefix(a.calledAs, "ansible")
	if asAnsible && s.Dialect.CoreInVersion {
		lines[0] = a.calledAs + " [core " + release + "]"
	} else if asAnsible {
		lines[0] = a.calledAs + " " + release
	}
	executable, _ := os.Executable()
	lines = append(lines,
		"config file = "+cmp.Or(s.ConfigFile, "None"),
		"configured module search path = "+value.Repr(value.ListOf(s.ModulePath)),
		"ansible collection location = "+strings.Join(s.CollectionsPaths, ":"),
		"executable location = "+executable,
		"behaves as = ansible-core "+release+" ("+s.ReleaseReason+")",
	)
	if asAnsible {
		lines = append(lines, "implementation = "+ours)
	}
	return strings.Join(lines, "\n  ")
}
