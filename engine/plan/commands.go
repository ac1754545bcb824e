package plan

import (
	"cmp"
	"context"

	"goplay/engine/internal/playbook"
	"goplay/engine/origin"
	"goplay/internal/base/value"
	"goplay/internal/py/shlex"
)

// admitCommand decides whether the item's command is really run, and notes that. If it isn't, the error ends the action.
//
// A plan does nothing that --check wouldn't, and of that only what the playbook calls harmless. `check_mode: false`
// shows the first and `changed_when: false` the second. But ansible_check_mode is false in a plan, so if it has had any
// say in the task, --check may run another command, or none.
func (j *job) admitCommand() error {
	e := j.item.Execution
	machine := j.machine() // connecting reads the last variables that could have a say
	runsUnderCheck := e.Value(playbook.CheckMode) != nil && !e.Call.Check
	if !runsUnderCheck || !e.Task.NeverChanges() || j.dependsOnCheckMode() {
		j.item.wouldRun = true
		return errWithheld
	}
	if words, _ := j.argumentWords(); machine.affects(words) {
		return j.giveUp("its command would meet something that is only planned, so it was not run")
	}
	j.item.ran = j.commandLine()
	if j.has(origin.SecretEnvironment) { // the command may print it
		j.note(origin.Secret)
	}
	return nil
}

// commandAction is for an action that runs a command without a module, so that the overlay can't judge it first.
func (j *job) commandAction(ctx context.Context, next func(context.Context) (*value.Dict, error)) (*value.Dict, error) {
	call := &j.item.Call
	if call.Check {
		return nil, j.giveUp(notSimulated(j.item.Entry.Name))
	}
	if err := j.admitCommand(); err == nil {
		return next(ctx)
	}
	if j.item.wouldRun && (call.Args.Has("creates") || call.Args.Has("removes")) {
		return nil, j.giveUp(notSimulated(j.item.Entry.Name))
	}
	return nil, errWithheld
}

// commandLine is the command as it was written, since a variable in it may hold a secret.
func (j *job) commandLine() string {
	e := j.item.Execution
	args := e.Task.Args
	switch {
	case e.Call.NoLog:
		return hiddenByNoLog
	case j.plan.origins.IsEncrypted(args) && !j.plan.ShowSecrets:
		return hiddenAsSecret
	}
	return cmp.Or(args.Text("_raw_params"), args.Text("cmd"), shlex.Join(value.Strings(args.Value("argv"))), e.Call.Name)
}
