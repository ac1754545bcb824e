package lookups

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/format/input"
	"goplay/templating/internal/py"
)

func pipe(c Context, command string, _ *value.Dict) ([]Value, error) {
	output, err := run(c, "pipe", command)
	return []Value{strings.TrimRightFunc(output, py.IsSpace)}, err
}

func lines(c Context, command string, _ *value.Dict) ([]Value, error) {
	output, err := run(c, "lines", command)
	return byteLines(output), err
}

// byteLines splits as Python's bytes.splitlines does, which knows fewer line ends than str's.
func byteLines(text string) (found []Value) {
	for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)) {
		found = append(found, strings.TrimSuffix(line, "\n"))
	}
	return found
}

func run(c Context, name, commandLine string) (string, error) {
	if err := c.Permit(name, true); err != nil {
		return "", err
	}
	command := exec.Command("/bin/sh", "-c", commandLine)
	command.Dir, command.Stderr = playbookDir(c), os.Stderr
	output, err := input.Output(command)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", fmt.Errorf("lookup_plugin.%s(%s) returned %d", name, commandLine, exit.ExitCode())
	}
	return string(output), err
}
