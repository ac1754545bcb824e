// Package pyrecord checks a Go function against the recorded answers of real Python.
package pyrecord

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

// Variable names a Python. With it set, the answers are recorded anew before they are checked.
const Variable = "GOPLAY_TEST_RECORD_PYTHON"

// driver follows a test's Python source, and prints a line for each call of its function `answer`.
const driver = `
import json, sys
for args in json.load(sys.stdin):
    try:
        row = {"args": args, "result": answer(*args)}
    except Exception as error:
        row = {"args": args, "error": str(error)}
    print(json.dumps(row, separators=(",", ":")))
`

// Comparison is one function, in Python and in Go.
type Comparison struct {
	// Python defines answer(*args), which returns what JSON can hold.
	Python string
	Go     func(args ...string) (any, error)
	Calls  [][]string
	// SameWording compares the messages of errors too.
	SameWording bool
}

type answer struct {
	Args   []string
	Result any
	Error  *string
}

// Check compares each call with the answer in testdata/TESTNAME.jsonl.
func (c Comparison) Check(t *testing.T) {
	t.Helper()
	path := filepath.Join("testdata", strings.TrimPrefix(t.Name(), "Test")+".jsonl")
	if python := os.Getenv(Variable); python != "" {
		c.record(t, python, path)
	}
	answers := read(t, path)
	if len(answers) != len(c.Calls) {
		t.Fatalf("%s has %d answers for %d calls: set %s to record them", path, len(answers), len(c.Calls), Variable)
	}
	for i, want := range answers {
		if !reflect.DeepEqual(want.Args, c.Calls[i]) {
			t.Fatalf("%s has no answer for %q: set %s to record it", path, c.Calls[i], Variable)
		}
		got, err := c.Go(want.Args...)
		switch {
		case want.Error != nil:
			if err == nil || c.SameWording && err.Error() != *want.Error {
				t.Errorf("%q: got %#v, %v; Python fails with: %s", want.Args, got, err, *want.Error)
			}
		case err != nil || !reflect.DeepEqual(asJSON(t, got), want.Result):
			t.Errorf("%q: got %#v, %v; Python gives %#v", want.Args, got, err, want.Result)
		}
	}
}

func (c Comparison) record(t *testing.T, python, path string) {
	calls, err := json.Marshal(c.Calls)
	must(t, err)
	command := exec.Command(python, "-W", "ignore", "-c", c.Python+driver)
	command.Stdin, command.Stderr = bytes.NewReader(calls), os.Stderr
	answers, err := command.Output()
	must(t, err)
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, answers, 0o644))
}

func read(t *testing.T, path string) (answers []answer) {
	content, err := os.ReadFile(path)
	must(t, err)
	for line := range bytes.Lines(content) {
		var next answer
		must(t, json.Unmarshal(line, &next))
		answers = append(answers, next)
	}
	return answers
}

func asJSON(t *testing.T, v any) (plain any) {
	text, err := json.Marshal(v)
	must(t, err)
	must(t, json.Unmarshal(text, &plain))
	return plain
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Product lists every call that takes one argument from each list.
func Product(lists ...[]string) [][]string {
	calls := [][]string{nil}
	for _, list := range lists {
		var longer [][]string
		for _, call := range calls {
			for _, argument := range list {
				longer = append(longer, append(call[:len(call):len(call)], argument))
			}
		}
		calls = longer
	}
	return calls
}
