package plan

import (
	"path"
	"slices"

	"goplay/engine/internal/playbook"
	"goplay/engine/internal/task"
	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
	"goplay/internal/sdk/overlay"
)

// A task that isn't run must not leave later ones believing that it did nothing. Its variables and facts become
// unknown values, its handlers tentative, and its effect on the host an overlay.UnknownEffect.

func (j *job) unknown() *value.Unknown { return &value.Unknown{Task: j.Event.Name} }

// undecided is the result of an item that may do anything that its module can.
func (j *job) undecided(reason string) *task.Result {
	e := j.item.Execution
	e.Err = nil
	j.item.undecided, j.item.wouldRun = reason, false
	if j.Task.Kind == playbook.Module {
		if e.Traits().Preview == module.PreviewCommand {
			j.item.command = j.commandLine()
		}
		return j.withheld()
	}
	result, err := e.IncludeResult()
	if err != nil { // its tasks could set any variable
		j.stopHost()
		result = &task.Result{Data: value.DictOf("changed", false)}
	}
	result.Uncertain = &task.Uncertainty{NotRun: true, Register: j.unknown()}
	e.Describe(result)
	return result
}

// withheld is the result of a module that wasn't run.
func (j *job) withheld() *task.Result {
	e := j.item.Execution
	changes := j.item.wouldRun && j.Task.AlwaysChanges()
	result := &task.Result{Data: value.DictOf("changed", changes)}
	result.Notify = e.Notices()
	result.DelegateFacts = e.Bool(playbook.DelegateFacts, false)
	e.Err = nil

	variables := j.unknownVariables()
	j.markWithheldFacts(variables)
	if j.Task.NeverChanges() && e.Traits().Preview == module.PreviewCommand { // by the author's word, which proves nothing
		j.machine().addUnknownEffect(overlay.UnknownEffect{Task: j.Event.Name, Extent: overlay.Presumed})
	} else {
		j.recordUnknownEffect()
	}
	result.Uncertain = &task.Uncertainty{
		NotRun: true, MayChange: !changes && !j.Task.NeverChanges(),
		Register: j.unknown(), Variables: variables, Facts: j.item.unknownFacts,
	}
	e.Describe(result)

	ownView := variables.Copy()
	if j.Task.Register != "" {
		ownView.Put(j.Task.Register, j.unknown())
	}
	e.Define(ownView, j.item.unknownFacts)
	return result
}

func (j *job) stopHost() { j.plan.Stop(j.Host.Name, j.Event.Name) }

// argument evaluates one argument, where the others may be unknown.
func (j *job) argument(name string) (v value.Value, known bool) {
	e := j.item.Execution
	if e.Call.Args != nil {
		return e.Call.Args.Value(name), true
	}
	v, err := e.Templar.Resolve(j.Task.Args.Value(name))
	return v, err == nil && !j.Task.HasUnnamedArgs()
}

// unknownVariables holds a stand-in for what the item may set besides its `register`. If there is no telling, the
// plan ends.
func (j *job) unknownVariables() *value.Dict {
	variables := &value.Dict{}
	switch j.item.Traits().Stores {
	case module.StoreVariables:
		if j.Task.HasUnnamedArgs() {
			j.stopHost()
		}
		for _, key := range j.Task.Args.Names() {
			name, err := j.item.Templar.Resolve(value.Trusted(key, j.Task.Pos))
			if err != nil {
				j.stopHost()
			} else if key != "cacheable" {
				variables.Put(value.Str(name), j.unknown())
			}
		}
	case module.StoreIncluded:
		if name, known := j.argument("name"); known && name != nil {
			variables.Put(value.Str(name), j.unknown())
		} else {
			j.stopHost()
		}
	case module.StoreInventory:
		j.plan.Stop(Everyone, j.Event.Name)
	}
	return variables
}

// argumentWords lists the paths and names in the item's arguments, and reports whether all of those are known.
func (j *job) argumentWords() (words []string, complete bool) {
	params := slices.Clip(namingParams)
	if j.item.Traits().Preview == module.PreviewCommand {
		params = append(params, "_raw_params", "cmd", "argv")
	}
	complete = true
	folder, _ := j.argument("chdir")
	for _, param := range params {
		v, known := j.argument(param)
		complete = complete && known
		for _, text := range value.Strings(v) {
			for _, word := range append(overlay.Words(text), text) {
				if folder != nil && !path.IsAbs(word) {
					words = append(words, path.Join(value.Str(folder), word))
				}
				words = append(words, word)
			}
		}
	}
	slices.Sort(words)
	return slices.DeleteFunc(slices.Compact(words), func(word string) bool { return word == "/" || word == "" }), complete
}

// recordUnknownEffect tells the overlay what the item may change.
func (j *job) recordUnknownEffect() {
	e := j.item.Execution
	words, complete := j.argumentWords()
	effect := overlay.UnknownEffect{Task: j.Event.Name, Names: words, Extent: overlay.Anywhere}
	reach := module.ReachAnything
	if e.Catalog.IsNative(e.Entry) {
		reach = e.Traits().Reach
	}
	switch reach {
	case module.ReachNothing:
		return
	case module.ReachCluster:
		j.plan.cluster.noteUnknownEffect(j.Event.Name)
		return
	case module.ReachController:
		j.plan.controller().addUnknownEffect(effect)
		return
	case module.ReachSystem:
		effect.Extent = overlay.SystemFolders
	case module.ReachNames:
		effect.Extent = overlay.OnlyNamed
	case module.ReachPaths:
		if complete && len(words) == 0 {
			return
		}
		// A relative path, or one under ~, is only resolved on the host.
		if complete && slices.ContainsFunc(words, path.IsAbs) {
			effect.Extent = overlay.OnlyNamed
		}
	}
	j.machine().addUnknownEffect(effect)
}
