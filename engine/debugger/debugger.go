// Package debugger is the task debugger: a prompt at which the user looks at a result, changes the task's arguments or
// its variables, and runs it again.
package debugger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"goplay/engine/internal/playbook"
	"goplay/engine/internal/task"
	"goplay/engine/internal/vars"
	"goplay/internal/base/diag"
	"goplay/internal/base/event"
	"goplay/internal/sdk/action"
	"goplay/templating"
)

// ErrQuit is the cause of the error with which the user ends the run.
var ErrQuit = errors.New("User interrupted execution")

// Debugger implements strategy.Debugger.
type Debugger struct {
	// Prompt reads a line, also where standard input is no terminal. What the debugger has to say goes before its
	// prompt, and so stays out of logs.
	Prompt    action.Prompter
	Templates *templating.Engine
	Emit      func(event.Event)

	// written holds, for a task that the user has changed, the one in the playbook.
	written map[*playbook.Task]*playbook.Task
}

const help = `p EXPRESSION            print task, task.args, task_vars, host, result._result, or a part of one
task.args[KEY] = VALUE  change an argument; del task.args[KEY] removes one
task_vars[KEY] = VALUE  change a variable, for this task alone
u, update_task          evaluate the task's arguments again, as the playbook has them
r, redo                 run the task again
c, continue             go on with this result
q, quit                 end the run`

// Review implements strategy.Debugger.
func (d *Debugger) Review(ctx context.Context, job *task.Job, result *task.Result) (*playbook.Task, *vars.Scope, error) {
	s := newSession(job, cmp.Or(d.written[job.Task], job.Task), result, d.Templates)
	prompt := fmt.Sprintf("[%s] %s (debug)> ", job.Host.Name, s.title())
	reply, previous := "", ""
	for {
		line, err := d.Prompt(ctx, reply+prompt, true)
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, nil, err
		}
		line = cmp.Or(strings.TrimSpace(line), previous)
		previous = line
		switch {
		case err != nil || line == "q" || line == "quit" || line == "EOF":
			d.Emit(&event.Message{Text: ErrQuit.Error()})
			return nil, nil, diag.Errorf(diag.Pos{}, "%w", ErrQuit).WithExit(diag.ExitInterrupted)
		case line == "c" || line == "continue":
			return nil, nil, nil
		case line == "r" || line == "redo":
			changed := s.changedTask()
			d.written = map[*playbook.Task]*playbook.Task{changed: s.written}
			return changed, s.scope, nil
		}
		reply = s.obey(line)
	}
}
