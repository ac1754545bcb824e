package commands

import (
	"context"
	"errors"
	"io"
	"strconv"
	"strings"
	"time"

	"goplay/internal/base/value"
	"goplay/internal/py/pypath"
	"goplay/internal/py/pyregex"
	"goplay/internal/py/shlex"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/hostfs"
)

// A program often prints its prompt before it turns echo off and discards what was typed ahead.
const pauseBeforeTyping = 50 * time.Millisecond

var errExpectTimeout = errors.New("command exceeded timeout")

func expectModule() *module.Module {
	return &module.Module{
		Spec: module.Spec{
			Name: "ansible.builtin.expect", Summary: "Run a program on a terminal, and answer its prompts.",
			Params: []module.Param{
				{Name: "command", Required: true, Doc: "The command line, which no shell reads."},
				{Name: "responses", Type: module.Dict, Required: true, Unlogged: true,
					Doc: "Maps a prompt's regular expression to its answer, or to a list of answers to give in turn."},
				{Name: "timeout", Type: module.Raw, Default: 30, Doc: "How many seconds to wait for the next prompt or the end. Null waits for ever."},
				{Name: "echo", Type: module.Bool, Default: false, Doc: "Whether the terminal shows the answers."},
				{Name: "chdir", Type: module.Path, Doc: "The folder to run in."},
				{Name: "creates", Type: module.Path, Doc: "The command doesn't run if this exists."},
				{Name: "removes", Type: module.Path, Doc: "The command runs only if this exists."},
			},
		},
		Run: runExpect,
	}
}

func runExpect(ctx context.Context, call *module.Call) (*value.Dict, error) {
	args, line, folder := call.Args, call.Args.String("command"), call.Args.String("chdir")
	talk, err := newConversation(args)
	if err != nil {
		return nil, err
	}
	argv, err := shlex.Split(line)
	if err != nil {
		return nil, err
	}
	if len(argv) == 0 {
		return value.DictOf("rc", 256), errors.New("no command given")
	}
	if err := checkFolder(call.Host, folder); err != nil {
		return nil, module.Failf(nil, "Unable to change directory before execution: %v", err)
	}
	exists := func(path string) bool { return hostfs.Exists(call.Host, pypath.Join(folder, path)) }
	if creates := args.String("creates"); creates != "" && exists(creates) {
		return value.DictOf("cmd", line, "stdout", "skipped, since "+creates+" exists", "changed", false, "rc", 0), nil
	}
	if removes := args.String("removes"); removes != "" && !exists(removes) {
		return value.DictOf("cmd", line, "stdout", "skipped, since "+removes+" does not exist", "changed", false, "rc", 0), nil
	}

	started := time.Now()
	output, err := talk.run(ctx, call.Host, host.Command{Argv: argv, Dir: folder, Terminal: true, Echo: args.Bool("echo")})
	result := timed(call.Host, value.DictOf("cmd", line, "stdout", strings.TrimRight(output.Stdout, "\r\n"), "rc", output.Code), started).Set("changed", true)
	switch _, unstarted := errors.AsType[*host.StartError](err); {
	case unstarted:
		return nil, module.Failf(nil, "The command was not found or was not executable: %s.", argv[0])
	case errors.Is(err, errExpectTimeout):
		return result.Set("rc", nil), err
	case err != nil:
		return nil, err
	case output.Code != 0:
		return result, errors.New("non-zero return code")
	}
	return result, nil
}

type prompt struct {
	pattern *pyregex.Regexp
	answers []string
	repeats bool // its one answer serves every time
}

// conversation watches a terminal's output, and types the answer to each prompt in it.
type conversation struct {
	prompts  []*prompt
	patience time.Duration // 0 for no limit
	unread   string        // output since the last prompt
	keyboard io.Writer
	timer    *time.Timer
	abort    func(error)
}

func newConversation(args module.Args) (*conversation, error) {
	c := &conversation{}
	if args.Given("timeout") {
		seconds, err := strconv.Atoi(value.Str(args.Raw("timeout")))
		if err != nil {
			return nil, module.Failf(nil, "argument 'timeout' is of type <class '%s'> and we were unable to convert to int", value.TypeName(args.Raw("timeout")))
		}
		c.patience = max(time.Duration(seconds)*time.Second, 1)
	}
	for text, answers := range args.Dict("responses").Named() {
		pattern, err := pyregex.Compile(text, pyregex.DotAll|pyregex.ASCII)
		if err != nil {
			return nil, module.Failf(nil, "the prompt %s is not a regular expression: %v", value.Repr(text), err)
		}
		p := &prompt{pattern: pattern, answers: value.Strings(answers)}
		if _, isList := value.AsItems(answers); !isList {
			p.answers, p.repeats = []string{value.Str(answers)}, true
		}
		c.prompts = append(c.prompts, p)
	}
	return c, nil
}

func (c *conversation) run(ctx context.Context, h host.Host, command host.Command) (host.Output, error) {
	ctx, c.abort = context.WithCancelCause(ctx)
	defer c.abort(nil)
	typed, keyboard := io.Pipe()
	// Closing it frees an answer that the program will never read.
	context.AfterFunc(ctx, func() { _ = keyboard.Close() })
	command.Stdin, command.Stdout, c.keyboard = typed, c, keyboard
	if c.patience > 0 {
		c.timer = time.AfterFunc(c.patience, func() { c.abort(errExpectTimeout) })
		defer c.timer.Stop()
	}
	return h.Run(ctx, command)
}

func (c *conversation) Write(output []byte) (int, error) {
	c.unread += string(output)
	for c.unread != "" {
		p, match, err := c.firstPrompt()
		if err == nil && p != nil && len(p.answers) == 0 {
			err = module.Failf(nil, "No remaining responses for '%s', output was '%s'", p.pattern, value.Repr(value.Bytes(c.unread[:match.End(0)])))
		}
		if err != nil {
			c.abort(err)
		}
		if err != nil || p == nil {
			break
		}
		c.answer(p)
		c.unread = c.unread[max(match.End(0), 1):]
	}
	return len(output), nil
}

func (c *conversation) firstPrompt() (first *prompt, earliest *pyregex.Match, err error) {
	for _, p := range c.prompts {
		match, err := p.pattern.Search(c.unread)
		if err != nil {
			return nil, nil, err
		}
		if match != nil && (first == nil || match.Start(0) < earliest.Start(0)) {
			first, earliest = p, match
		}
	}
	return first, earliest, nil
}

func (c *conversation) answer(p *prompt) {
	time.Sleep(pauseBeforeTyping)
	_, _ = io.WriteString(c.keyboard, strings.TrimRight(p.answers[0], "\n")+"\n") // fails only once the program has ended
	if !p.repeats {
		p.answers = p.answers[1:]
	}
	if c.timer != nil {
		c.timer.Reset(c.patience)
	}
}
