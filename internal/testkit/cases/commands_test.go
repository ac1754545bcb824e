package cases

import (
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// exits is `exits CODE PROGRAM ARGUMENT…`: exec, with one exit code expected.
func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM ARGUMENT...")
	}
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	got := 0
	err = ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if got != want {
		ts.Fatalf("exit code %d, want %d", got, want)
	}
}

// scrub is `scrub [PATTERN REPLACEMENT]…`: it rewrites what varies between runs in the last stdout and stderr.
// The work folder always becomes WORK.
func scrub(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args)%2 != 0 {
		ts.Fatalf("usage: scrub [PATTERN REPLACEMENT]...")
	}
	rewrite := func(text string) string {
		text = strings.ReplaceAll(text, ts.Getenv("WORK"), "WORK")
		for i := 0; i < len(args); i += 2 {
			pattern, err := regexp.Compile("(?m)" + args[i])
			ts.Check(err)
			text = pattern.ReplaceAllString(text, args[i+1])
		}
		return text
	}
	stdout, stderr := rewrite(ts.ReadFile("stdout")), rewrite(ts.ReadFile("stderr"))
	fmt.Fprint(ts.Stdout(), stdout)
	fmt.Fprint(ts.Stderr(), stderr)
}
