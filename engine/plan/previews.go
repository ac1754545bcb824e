package plan

import (
	"context"

	"goplay/engine/internal/playbook"
	"goplay/engine/internal/task"
	"goplay/engine/origin"
	"goplay/internal/base/names"
	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
	"goplay/internal/sdk/overlay"
)

// Action implements task.Interceptor.
func (j *job) Action(ctx context.Context, e *task.Execution, next func(context.Context) (*value.Dict, error)) (data *value.Dict, err error) {
	j.item.started = true
	traits := e.Traits()
	switch isAction := e.Entry.Action != nil; {
	case e.NeedsAnsible() != nil:
		err = j.giveUp(throughAnsible)
	case e.Catalog.ActionFile(e.Entry) != "" || isAction && !e.Catalog.IsNative(e.Entry):
		err = j.giveUp("its action is not one of goplay's own")
	case e.Call.Async > 0:
		err = j.giveUp("it would start a background job")
	case !e.Catalog.IsNative(e.Entry) || j.admitRequest():
		data, err = next(ctx)
	case traits.Preview == module.PreviewWait:
		data = j.assumeWait()
	case isAction && traits.Preview == module.PreviewNever:
		err = j.giveUp(notSimulated(e.Entry.Name))
	case isAction && traits.Preview == module.PreviewCommand:
		data, err = j.commandAction(ctx, next)
	case traits.Preview == module.PreviewDryRun:
		data, err = j.dryRun(ctx, next)
	default:
		if traits.GathersFacts {
			j.assumeInterpreter()
		}
		data, err = next(ctx)
	}
	// The action may have made a failed result of errWithheld, or ignored it.
	if j.item.undecided != "" || j.item.wouldRun {
		return nil, &action.AbortError{Cause: errWithheld}
	}
	return data, err
}

// assumeWait takes a wait to succeed. What it waits for may be the work of what is planned before it.
func (j *job) assumeWait() *value.Dict {
	j.item.partial, j.item.mayFail = true, true
	if words, _ := j.argumentWords(); len(words) > 0 && j.machine().pending() {
		j.machine().addUnknownEffect(overlay.UnknownEffect{Task: j.Event.Name, Names: words})
	}
	return value.DictOf("changed", false)
}

const throughAnsible = "only Ansible's own connection reaches its host"

func notSimulated(module string) string {
	return "the plan doesn't simulate " + names.Plugin(module).Short()
}

// Module implements task.Interceptor. It runs the module against the overlay.
func (j *job) Module(ctx context.Context, e *task.Execution, call *task.ModuleCall) (*value.Dict, error) {
	switch {
	case call.ThroughAnsible != nil:
		return nil, j.giveUp(throughAnsible)
	case call.Native == nil:
		return j.askPython(ctx, call)
	case j.item.sendsAsIs:
		return call.Send(ctx)
	case call.Native.Preview == module.PreviewNever || call.Native.Preview == module.PreviewWait:
		return nil, j.giveUp(notSimulated(call.Request.Module))
	}
	connection, err := call.Connect()
	if err != nil {
		return nil, err
	}
	machine := j.plan.machines.at(e.Target.Name(), connection.Endpoint())
	presumed := machine.presumes()
	by := j.author()
	by.ofAccounts = call.Native.Preview == module.PreviewAccount
	answer, err := machine.preview(ctx, call, overlay.Request{Hide: by.hidden, ShowPrivate: j.plan.ShowSecrets}, by)
	switch {
	case err != nil && machine.pending():
		return nil, j.giveUp("it can't connect as its user now, but what is planned before it may change that")
	case err != nil:
		return nil, err
	case answer.Undecided != "":
		return nil, j.giveUp(answer.Undecided)
	case answer.WouldRun:
		if err := j.admitCommand(); err != nil {
			return nil, err
		}
		return call.Send(ctx)
	}
	j.assumeLeftAlone(presumed)
	j.take(answer)
	return answer.data, nil
}

func (j *job) take(answer *previewed) {
	switch gathers := j.item.Traits().GathersFacts; {
	case answer.ReadHidden && gathers:
		j.plan.origins.Mark(origin.Secret, "ansible_local")
	case answer.ReadHidden:
		j.note(origin.Secret)
	}
	if answer.SawPlanned {
		j.note(origin.Overlay)
	}
	j.addIntents(answer.intents)
	j.mutex.Lock()
	defer j.mutex.Unlock()
	j.item.simulated = true
	j.item.reportsChange = j.item.reportsChange || answer.data.True("changed") && !j.item.Call.Check
	j.item.partial = j.item.partial || answer.Partial
	j.item.mayChange = j.item.mayChange || answer.RefreshesIndex
	j.item.mayDoMore = j.item.mayDoMore || answer.MayDoMore
}

func (j *job) addIntents(intents []intent) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	j.item.intents = append(j.item.intents, intents...)
}

func (j *job) author() author {
	e := j.item.Execution
	withoutDiff := e.Step.Setting(playbook.Diff) != nil && !e.Call.Diff
	by := author{
		host: e.Target.Name(), forHost: j.Host.Name, task: j.Event.Name,
		hidden: e.Call.NoLog || withoutDiff || j.hidesContent(), secret: e.Call.NoLog || j.holdsSecret(),
		varies: j.varies(), nameVaries: j.nameVaries(),
	}
	if connection, err := e.Target.Connect(); err == nil {
		by.machine = machineKey(connection.Endpoint())
	}
	return by
}

// machine returns the overlay of the item's target, or of its own host where the target isn't known.
func (j *job) machine() *machine {
	e := j.item.Execution
	if e.Call.DelegateTo == "" {
		_ = e.Target.Delegate() // then the host's own stands in
	}
	connection, err := e.Target.Connect()
	if err != nil {
		return j.plan.machines.at(e.Target.Name(), action.Endpoint{Address: e.Target.Name()})
	}
	return j.plan.machines.at(e.Target.Name(), connection.Endpoint())
}
