// Package packaging holds the definition of the packages, and the tests of the scripts that name them.
package packaging

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	rpm "github.com/knqyf263/go-rpm-version"
	debian "pault.ag/go/debian/version"
)

func output(t *testing.T, folder string, args ...string) string {
	t.Helper()
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir = folder
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%q: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func TestPackagesUpgradeInOrder(t *testing.T) {
	ascending := []struct{ version, time, want string }{
		{"f00000000000", "100", "0~100.f00000000000"},
		{"123456789012-dirty", "200", "0~200.123456789012+dirty"},
		{"v0.1.0", "0", "0.1.0"},
		{"v1.2.3-rc.1", "0", "1.2.3~rc.1"},
		{"v1.2.3-rc.1-2-gabc", "0", "1.2.3~rc.1+2.gabc"},
		{"v1.2.3-rc.2-hot_fix", "0", "1.2.3~rc.2.hot.fix"},
		{"v1.2.3", "0", "1.2.3"},
		{"v1.2.3-9-gfff", "0", "1.2.3+9.gfff"},
		{"v1.2.3-10-gaaa-dirty", "0", "1.2.3+10.gaaa+dirty"},
		{"1.10.0", "0", "1.10.0"},
	}
	previous := "0~0"
	for _, c := range ascending {
		got := output(t, ".", "../scripts/package-version.sh", c.version, c.time)
		if got != c.want {
			t.Errorf("%s gives %s, want %s", c.version, got, c.want)
		}
		if debian.Compare(debian.Version{Version: previous}, debian.Version{Version: got}) >= 0 {
			t.Errorf("dpkg doesn't put %s before %s", previous, got)
		}
		if before := rpm.NewVersion(previous); !before.LessThan(rpm.NewVersion(got)) {
			t.Errorf("rpm doesn't put %s before %s", previous, got)
		}
		previous = got
	}
}

func TestVersionIsTheTag(t *testing.T) {
	t.Setenv("VERSION", "")
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	checkout := t.TempDir()
	for _, folder := range []string{"scripts", "unpacked/scripts"} {
		if err := os.CopyFS(filepath.Join(checkout, folder), os.DirFS("../scripts")); err != nil {
			t.Fatal(err)
		}
	}
	output(t, checkout, "sh", "-ec", `git init
		git add .
		git -c user.name=test -c user.email=test@localhost commit -m first`)
	hash := output(t, checkout, "git", "rev-parse", "HEAD")[:12]

	for _, step := range []struct{ script, want string }{
		{"scripts/version.sh", hash},
		{"git tag deployed; scripts/version.sh", hash},
		{"git tag v1.0.0; scripts/version.sh", "v1.0.0"},
		{"unpacked/scripts/version.sh", ""},
		{"echo >>scripts/link.sh; scripts/version.sh", "v1.0.0-dirty"},
		{"VERSION=2.0 scripts/version.sh", "2.0"},
		{"VERSION='2.0 -X' scripts/version.sh 2>/dev/null || echo refused", "refused"},
	} {
		if got := output(t, checkout, "sh", "-ec", step.script); got != step.want {
			t.Errorf("%s gives %q, want %q", step.script, got, step.want)
		}
	}
}
