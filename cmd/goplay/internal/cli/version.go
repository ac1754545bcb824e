package cli

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strings"

	"goplay/internal/base/value"
)

// version is set when a release is linked.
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
	return exitStatus(0)
}

// versionText begins as Ansible's does under Ansible's names, because Packer, Molecule and others parse it.
func (a *app) versionText() string {
	s := a.settings
	ours := fmt.Sprintf("goplay %s (%s, %s/%s)", goplayVersion(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	first, last := ours, "behaves as = ansible-core "+s.Dialect.Version.String()
	if strings.HasPrefix(a.calledAs, "ansible") {
		first, last = a.calledAs+" "+s.Dialect.Version.String(), "implementation = "+ours
		if s.Dialect.CoreInVersion {
			first = a.calledAs + " [core " + s.Dialect.Version.String() + "]"
		}
	}
	executable, _ := os.Executable()
	return strings.Join([]string{
		first,
		"config file = " + cmp.Or(s.ConfigFile, "None"),
		"configured module search path = " + value.Repr(value.ListOf(s.ModulePath)),
		"ansible collection location = " + strings.Join(s.CollectionsPaths, ":"),
		"executable location = " + executable,
		last,
	}, "\n  ")
}
