package cases

import (
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/creack/pty"
	"github.com/rogpeppe/go-internal/testscript"
)

// terminalLimit ends a program that waits for an answer which nobody will give.
const terminalLimit = 2 * time.Minute

var terminalCodes = regexp.MustCompile(`\x1b\[[?0-9;]*[a-zA-Z]|\r`)

// terminal is `terminal CODE PROMPT ANSWERS PROGRAM ARGUMENT…`: exits, with a user at a terminal.
func terminal(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 4 {
		ts.Fatalf("usage: terminal CODE PROMPT ANSWERS PROGRAM ARGUMENT...")
	}
	prompt, err := regexp.Compile("(?:" + args[1] + `)\z`)
	ts.Check(err)
	answers := slices.Collect(strings.Lines(ts.ReadFile(args[2])))
	ctx, cancel := context.WithTimeout(context.Background(), terminalLimit)
	defer cancel()
	// env finds the program on the script's PATH.
	command := exec.CommandContext(ctx, "env", args[3:]...)
	command.Dir = ts.MkAbs(".")
	for _, name := range []string{"PATH", "HOME", "LANG", "GOPLAY_ANSIBLE_VERSION", "ANSIBLE_PYTHON_INTERPRETER"} {
		command.Env = append(command.Env, name+"="+ts.Getenv(name))
	}
	screen, err := pty.StartWithSize(command, &pty.Winsize{Rows: 50, Cols: 200})
	ts.Check(err)
	defer screen.Close()

	var shown []byte
	answered, chunk := 0, make([]byte, 4096)
	for {
		n, err := screen.Read(chunk)
		if err != nil { // the program has ended
			break
		}
		shown = append(shown, chunk[:n]...)
		if !prompt.Match(terminalCodes.ReplaceAll(shown[answered:], nil)) {
			continue
		}
		if len(answers) == 0 {
			cancel()
			continue
		}
		_, err = screen.WriteString(answers[0])
		ts.Check(err)
		answers, answered = answers[1:], len(shown)
	}
	_ = command.Wait() // the exit code is compared
	fmt.Fprintf(ts.Stdout(), "%s", terminalCodes.ReplaceAll(shown, nil))
	if code := strconv.Itoa(command.ProcessState.ExitCode()); code != args[0] || len(answers) > 0 {
		ts.Fatalf("exit code %s, want %s; %d answers were not asked for", code, args[0], len(answers))
	}
}
