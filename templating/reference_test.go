package templating_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"goplay/internal/base/diag"
	"goplay/internal/base/dialect"
	"goplay/internal/base/value"
	"goplay/internal/format/settings"
	"goplay/internal/format/yaml"
	"goplay/templating"
)

var ansibleDirs = flag.String("ansible", "", "the bin folders of real Ansible, with colons between them")

const variablesFile = "testdata/variables.yml"

// variant is a release, with "+native" for jinja2_native.
type variant string

var variants = []variant{"2.17", "2.17+native", "2.9", "2.20"}

func (v variant) release() (release string, native bool) {
	return strings.CutSuffix(string(v), "+native")
}

func (v variant) options(t testing.TB) templating.Options {
	t.Helper()
	release, native := v.release()
	s := settings.Defaults()
	s.Jinja2Native, s.Jinja2Extensions = native, []string{"jinja2.ext.do", "jinja2.ext.loopcontrols"}
	var err error
	if s.Dialect, err = dialect.Parse(release); err != nil {
		t.Fatal(err)
	}
	return templating.Options{Settings: s}
}

type scope struct{ *value.Dict }

func (s scope) Lookup(name string) (value.Value, bool) { return s.Get(name) }

// openSecret stands in for a vault: a secret is its envelope in lower case.
func openSecret(envelope string) (string, error) { return strings.ToLower(envelope), nil }

func loadVariables(t testing.TB, path string) scope {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	variables, err := yaml.Parse(content, yaml.Options{File: path, Trusted: true, Vault: openSecret})
	if err != nil {
		t.Fatal(err)
	}
	return scope{variables.(*value.Dict)}
}

func (v variant) templar(t testing.TB) *templating.Templar {
	t.Helper()
	return templating.New(v.options(t)).Bind(loadVariables(t, variablesFile))
}

func written(text string) *value.Literal { return value.Trusted(text, diag.Pos{}) }

// outcome is what reference.py would print for text, and the error behind a failure.
func outcome(templar *templating.Templar, text string) (_ string, err error) {
	var v value.Value
	if condition, ok := strings.CutPrefix(text, "? "); ok {
		v, err = templar.Condition(written(condition))
	} else {
		v, err = templar.Resolve(written(text))
	}
	if err != nil {
		return "fails", err
	}
	return value.Repr(v), nil
}

// python returns the interpreter of the real Ansible that is this release, or "" if -ansible lists none.
func (v variant) python(t testing.TB) string {
	t.Helper()
	release, _ := v.release()
	for _, dir := range filepath.SplitList(*ansibleDirs) {
		python := filepath.Join(dir, "python3")
		version, err := exec.Command(python, "-c", "from ansible.release import __version__; print(__version__)").Output()
		if err != nil {
			t.Fatalf("%s has no Ansible: %v", python, err)
		}
		if strings.HasPrefix(string(version), release+".") {
			return python
		}
	}
	return ""
}

// askAnsible returns real Ansible's outcomes, or nil if this release isn't there.
func (v variant) askAnsible(t testing.TB, texts []string) (outcomes []string) {
	t.Helper()
	python := v.python(t)
	if python == "" {
		return nil
	}
	input, _ := json.Marshal(texts)
	_, native := v.release()
	command := exec.Command(python, "testdata/reference.py", variablesFile)
	command.Env = append(os.Environ(), "ANSIBLE_JINJA2_NATIVE="+value.Str(native), "ANSIBLE_JINJA2_EXTENSIONS=jinja2.ext.do,jinja2.ext.loopcontrols")
	var stderr bytes.Buffer
	command.Stdin, command.Stderr = bytes.NewReader(input), &stderr
	output, err := command.Output()
	if err == nil {
		// Ansible's own messages may come first.
		err = json.Unmarshal(output[bytes.LastIndexByte(output, '\n')+1:], &outcomes)
	}
	if err != nil {
		t.Fatalf("%v\n%s", err, stderr.Bytes())
	}
	return outcomes
}
