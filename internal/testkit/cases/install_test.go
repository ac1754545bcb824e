//go:build e2e

package cases

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"goplay/internal/testkit/testhost"
)

// TestHostsInstall installs goplay in each documented way, away from the checkout, and runs a playbook over SSH.
func TestHostsInstall(t *testing.T) {
	project, err := filepath.Abs(projectRoot)
	if err != nil {
		t.Fatal(err)
	}
	for way, install := range map[string]string{
		"archive": `VERSION=test PACKAGES= DIST=$PWD "$PROJECT/scripts/dist.sh" linux/` + runtime.GOARCH + `
			sha256sum --check SHA256SUMS
			tar -xzf goplay-test-linux-*.tar.gz --strip-components=1
			test -s completions/goplay.bash
			./goplay --version | grep '^goplay test '`,
		"go_install": `git clone --quiet --depth 1 "file://$PROJECT" clone
			GOBIN=$PWD go -C clone install ./cmd/goplay
			rm -rf clone`,
	} {
		t.Run(way, func(t *testing.T) {
			folder := t.TempDir()
			shell(t, folder, install, "PROJECT="+project)

			network, err := testhost.NewNetwork(folder, filepath.Join(folder, "hosts.ini"))
			if err != nil {
				t.Fatal(err)
			}
			defer network.Close()
			host, err := network.Start("h1", testhost.Options{NoPython: true})
			if err != nil {
				t.Fatal(err)
			}
			shell(t, folder, `echo '[{hosts: all, tasks: [copy: {content: "{{ ansible_hostname }}", dest: /etc/proof}]}]' >site.yml
				./goplay run -i hosts.ini -u admin -b site.yml`, "HOME="+folder)
			if proof, err := host.Command("cat", "/etc/proof").Output(); err != nil || strings.TrimSpace(string(proof)) != "h1" {
				t.Errorf("the host has %q (%v), want its name", proof, err)
			}
		})
	}
}

func shell(t *testing.T, folder, script string, env ...string) {
	t.Helper()
	cmd := exec.Command("sh", "-euc", script)
	cmd.Dir, cmd.Env = folder, append(os.Environ(), env...)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}
