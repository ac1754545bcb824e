package cases

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"goplay/internal/base/dialect"
)

const projectRoot = "../../.."

var tested *subject

func TestMain(m *testing.M) {
	scratch, err := os.MkdirTemp("", "goplay-cases-")
	if err == nil {
		tested, err = chooseSubject(scratch)
	}
	code := 1
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
	} else {
		code = m.Run()
	}
	os.RemoveAll(scratch)
	os.Exit(code)
}

func TestLocal(t *testing.T) { runAreas(t, "local", scriptParams()) }

// runAreas runs testdata/KIND/AREA/NAME.txtar as the subtest AREA/NAME.
func runAreas(t *testing.T, kind string, params testscript.Params) {
	root := filepath.Join(projectRoot, "testdata", kind)
	areas, err := os.ReadDir(root)
	if err != nil {
		t.Fatal(err)
	}
	for _, area := range areas {
		t.Run(area.Name(), func(t *testing.T) {
			t.Parallel()
			params := params
			params.Dir = filepath.Join(root, area.Name())
			testscript.Run(t, params)
		})
	}
}

func scriptParams() testscript.Params {
	return testscript.Params{
		Setup:              setUp,
		Condition:          tested.condition,
		UpdateScripts:      tested.isAnsible() && os.Getenv("GOPLAY_TEST_RECORD") != "",
		RequireUniqueNames: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits":    exits,
			"galaxy":   startGalaxy,
			"terminal": terminal,
			"scrub":    scrub,
			"web":      web, "wire": wire,
			"release": tested.switchRelease,
		},
	}
}

func setUp(env *testscript.Env) error {
	home := filepath.Join(env.WorkDir, ".home")
	project, err := filepath.Abs(projectRoot)
	if err != nil {
		return err
	}
	env.Values[testKey{}] = env.T()
	env.Setenv("PROJECT", project)
	env.Setenv("BIN", tested.folders[0])
	env.Setenv("HOME", home)
	env.Setenv("PATH", tested.folders[0]+string(filepath.ListSeparator)+env.Getenv("PATH"))
	// Otherwise goplay would be whichever release is installed here.
	env.Setenv("GOPLAY_ANSIBLE_VERSION", dialect.Default)
	env.Setenv("LANG", "C.UTF-8")
	env.Setenv("TZ", "UTC")
	env.Setenv("ANSIBLE_PIPELINING", "1")
	// Without this, real Ansible adds a warning and a discovered interpreter to each host's first result.
	env.Setenv("ANSIBLE_PYTHON_INTERPRETER", "/usr/bin/python3")
	// A plan hides the content of files in a folder that not everybody may enter, which the temporary one is.
	return errors.Join(os.Chmod(filepath.Dir(env.WorkDir), 0o755), os.Mkdir(home, 0o755))
}
