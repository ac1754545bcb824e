//go:build e2e && release

package cases

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestRelease runs testdata/release on what scripts/check-dist.sh has built, which the cases find in $RELEASE.
func TestRelease(t *testing.T) {
	release := os.Getenv("GOPLAY_TEST_RELEASE")
	if release == "" {
		t.Fatal("GOPLAY_TEST_RELEASE is not set: run `make check-dist`")
	}
	params := hostParams()
	params.Dir = filepath.Join(projectRoot, "testdata", "release")
	setUpHosts := params.Setup
	params.Setup = func(env *testscript.Env) error {
		env.Setenv("RELEASE", release)
		env.Setenv("NAME", "goplay-v1.2.3-rc.1")
		return setUpHosts(env)
	}
	testscript.Run(t, params)
}
