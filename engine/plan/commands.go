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
// Unless the task is a probe, a plan does nothing that --check wouldn't, and of that only what the playbook calls
// harmless. `check_mode: false` shows the first and `changed_when: false` the second. But ansible_check_mode is false in
// a plan, and --check has no overlay. If either has had a say in the task, --check may run another command, or none.
func (j *job) admitCommand() error {
	e := j.item.Execution
	machine := j.machine() // connecting reads the last variables that could have a say
	runsUnderCheck := e.Value(playbook.CheckMode) != nil && !e.Call.Check
	harmless := runsUnderCheck && e.Task.NeverChanges() && !j.has(origin.CheckMode|origin.Overlay)
	if !j.isProbe() && !harmless {
		j.item.wouldRun = true
		j.item.command = j.commandLine()
		return errWithheld
	}
	if words, _ := j.argumentWords(); machine.affects(words) {
		return j.giveUp("its command would meet something that is only planned, so it was not run")
	}
	j.noteRun(machine, j.commandLine())
	return nil
}

// noteRun is for a command or a request that is about to be really run.
func (j *job) noteRun(m *machine, text string) {
	j.item.ran = text
	if j.isProbe() { // --check wouldn't have its result
		j.note(origin.Overlay)
	}
	if m.pending() {
		j.assume(probeAssumption)
	}
	j.assumeLeftAlone(m.presumes())
	if j.has(origin.SecretEnvironment) { // the command may print it
		j.note(origin.Secret)
	}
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

// commandLine is the command with its variables filled in, or as it was written if one of them may hold a secret.
func (j *job) commandLine() string {
	e := j.item.Execution
	text := func(args *value.Dict) string {
		return cmp.Or(args.Text("_raw_params"), args.Text("cmd"), shlex.Join(value.Strings(args.Value("argv"))), e.Call.Name)
	}
	return j.shown(text(cmp.Or(e.Call.Args, e.Task.Args)), text(e.Task.Args))
}

// shown chooses between a text that was made from the item's arguments, and one as it was written.
func (j *job) shown(evaluated, written string) string {
	e := j.item.Execution
	switch {
	case e.Call.NoLog || e.Call.Args == nil && (e.Step.Setting(playbook.NoLog) != nil || e.Settings.NoLog):
		return hiddenByNoLog
	case j.plan.ShowSecrets || !j.holdsSecret():
		return evaluated
	case j.plan.origins.IsEncrypted(e.Task.Args):
		return hiddenAsSecret
	}
	return written
}
