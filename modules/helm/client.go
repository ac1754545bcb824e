package helm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"goplay/internal/base/value"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
)

// client is the helm program, as one task runs it.
type client struct {
	*module.Call
	ctx     context.Context
	program string
	version version
	env     []string
	// private holds the files that helm reads secrets from.
	private []*os.File
}

type version []int

var versionPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(\d+)\.(\d+)(?:\.(\d+))?`) })

// findVersion gives nil if the text holds none. A helm that a distribution built may have only two numbers, as in v3.15.
func findVersion(text string) (v version) {
	parts := versionPattern().FindStringSubmatch(text)
	if parts == nil {
		return nil
	}
	for _, digits := range parts[1:] {
		n, _ := strconv.Atoi(digits) // a missing number is 0
		v = append(v, n)
	}
	return v
}

func (v version) atLeast(numbers ...int) bool { return slices.Compare(v, numbers) >= 0 }

func (v version) String() string { return fmt.Sprintf("%d.%d.%d", v[0], v[1], v[2]) }

func (c *client) start() (err error) {
	if c.program = c.Args.String("binary_path"); c.program == "" {
		if c.program, err = module.Require(c.Host, "helm"); err != nil {
			return err
		}
	}
	output, err := c.Host.Query(c.ctx, host.Command{Argv: c.command("version").argv})
	if err != nil {
		return err
	}
	if c.version = findVersion(output.Stdout); c.version == nil {
		return errors.New("Unable to determine Helm version")
	}
	if !c.version.atLeast(3) {
		return module.Failf(nil, "Helm version must be >= 3.0.0, current version is %s", c.version)
	}
	c.env, err = c.accessEnvironment()
	return err
}

func (c *client) close() {
	for _, file := range c.private {
		_ = file.Close() // nothing was left to write
	}
}

// require refuses a parameter that this helm is too old for.
func (c *client) require(param string, major, minor int) error {
	if c.version.atLeast(major, minor) {
		return nil
	}
	return module.Failf(nil, "%s requires helm >= %d.%d.0, current version is %s", param, major, minor, c.version)
}

// privateFile gives a path from which helm can read the text until the task ends.
func (c *client) privateFile(text string) (string, error) {
	file, path, err := createPrivate(c.Host)
	if err != nil {
		return "", err
	}
	c.private = append(c.private, file)
	_, err = io.WriteString(file, text)
	return path, err
}

// command is a run of helm. Its text is for the result, and is worded as Ansible's.
type command struct {
	argv  []string
	text  string
	input io.Reader
}

func (c *client) command(words ...string) *command {
	return (&command{argv: []string{c.program}, text: c.program}).add(words...)
}

func (c *command) add(words ...string) *command {
	for _, word := range words {
		c.addAs(word, word)
	}
	return c
}

func (c *command) addAs(word, text string) *command {
	c.argv = append(c.argv, word)
	c.text += " " + text
	return c
}

func (c *command) addIf(wanted bool, words ...string) *command {
	if wanted {
		c.add(words...)
	}
	return c
}

func (c *command) addQuoted(word string) *command { return c.addAs(word, "'"+word+"'") }

func (c *client) hostCommand(line *command) host.Command {
	return host.Command{Argv: line.argv, Env: c.env, Stdin: line.input}
}

// ask runs a command that leaves the cluster and the list of repositories as they are.
func (c *client) ask(line *command) (string, error) {
	output, err := c.Host.Query(c.ctx, c.hostCommand(line))
	return output.Stdout, failure(line, output, err)
}

func (c *client) askJSON(line *command) (value.Value, error) {
	text, err := c.ask(line.add("--output=json"))
	if err != nil {
		return nil, err
	}
	return value.ParseJSON([]byte(text))
}

// refresh runs a command that downloads indexes or charts. As in Ansible, it runs in check mode too.
func (c *client) refresh(line *command) error {
	command := c.hostCommand(line)
	command.Traceless = host.NoTracelessForm("helm would download into its cache or the chart")
	output, err := c.Host.Query(c.ctx, command)
	return failure(line, output, err)
}

// change runs a command, and describes it as a result.
func (c *client) change(line *command) (*value.Dict, error) {
	output, err := c.Host.Run(c.ctx, c.hostCommand(line))
	if err := failure(line, output, err); err != nil {
		return nil, err
	}
	return value.DictOf("changed", true, "stdout", output.Stdout, "stderr", output.Stderr, "command", line.text), nil
}

func failure(line *command, output host.Output, err error) error {
	if err != nil || output.Code == 0 {
		return err
	}
	return module.Failf(value.DictOf("stdout", output.Stdout, "stderr", output.Stderr, "command", line.text),
		"Failure when executing Helm command. Exited %d.\nstdout: %s\nstderr: %s", output.Code, output.Stdout, output.Stderr)
}

// named finds an entry in a list of helm's, or gives nil.
func named(list value.Value, name string) *value.Dict {
	for _, item := range value.Listed(list) {
		if entry, ok := item.(*value.Dict); ok && entry.Text("name") == name {
			return entry
		}
	}
	return nil
}

// checkNames keeps the parameters' values from being read as options.
func (c *client) checkNames(params ...string) error {
	for _, param := range params {
		if text := c.Args.String(param); strings.HasPrefix(text, "-") {
			return fmt.Errorf("helm would take the %s %q for an option", param, text)
		}
	}
	return nil
}
