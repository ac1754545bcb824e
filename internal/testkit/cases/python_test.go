//go:build python

package cases

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestPython runs the cases of the Python bridge, with a real Ansible on PATH behind the program under test.
// $PYTHON is that Ansible's interpreter.
func TestPython(t *testing.T) {
	folder := append(filepath.SplitList(os.Getenv("GOPLAY_TEST_BRIDGE")), "")[0]
	python, err := exec.LookPath(filepath.Join(folder, "python3"))
	if _, missing := os.Stat(filepath.Join(folder, "ansible-config")); err != nil || missing != nil {
		t.Fatal("set ANSIBLE to the bin folder of a real Ansible")
	}
	params := scriptParams()
	params.Setup = func(env *testscript.Env) error {
		env.Setenv("PATH", folder+string(filepath.ListSeparator)+env.Getenv("PATH"))
		env.Setenv("PYTHON", python)
		env.Setenv("ANSIBLE_PYTHON_INTERPRETER", python)
		env.Setenv("ANSIBLE_PIPELINING", "1")
		return setUp(env)
	}
	runAreas(t, "python", params)
}
