package task

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"goplay/engine/internal/playbook"
	"goplay/engine/plan"
	"goplay/internal/base/value"
	"goplay/internal/sdk/overlay"
)

// These leave a host's files alone, unless they are given a `dest`.
var harmless = []string{
	"assert", "async_status", "debug", "fail", "include_vars", "k8s", "k8s_info", "pause", "set_fact", "set_stats", "uri",
	"validate_argument_spec", "wait_for", "wait_for_connection", "add_host", "group_by", "gather_facts",
}

// These change only the paths that they are given.
var confined = []string{"template", "get_url", "git", "subversion", "unarchive", "archive", "synchronize", "uri", "tempfile", "sysctl"}

// Vague reports whether a plan knows too little of the result to register it.
func (r *Result) Vague() bool {
	return slices.ContainsFunc(r.Each(), func(item *Result) bool {
		f := item.Forecast
		return f != nil && (f.Undecided != "" || f.WouldRun || f.Vague)
	})
}

func (e *execution) unknown() *value.Unknown { return &value.Unknown{Task: e.Event.Name} }

// undecidedLoop is the result of a task whose items are not known, or nil if their error or their absence is a fact.
func (e *execution) undecidedLoop(err error) *Result {
	message := fmt.Sprint(err)
	reason := e.missingOnController(message)
	lost := e.Plan.Lost(e.Host.Name)
	switch unknown := value.UnknownIn(message); {
	case lost != "":
		reason = plan.AfterLoss(lost)
	case unknown != nil:
		reason = unknown.Error()
	case e.Doubt != "" && err != nil:
		reason = e.Doubt
	}
	if reason == "" {
		return nil
	}
	if holds, condition, err := e.When(); !holds && err == nil && lost == "" {
		return e.skipped(condition)
	}
	e.loopVars = value.NewDict(2)
	control, _ := e.loopControl() // what it could not evaluate keeps its default
	for _, name := range []string{control.variable, control.indexVariable, "ansible_loop"} {
		if name != "" {
			e.loopVars.Put(name, e.unknown())
		}
	}
	e.bind(e.scope.With(e.loopVars))
	result := e.undecided(reason)
	result.LoopVars = e.loopVars
	return result
}

// undecided is the result of a task that may do anything that its module can.
func (e *execution) undecided(reason string) *Result {
	e.Err, e.forecast.Undecided, e.forecast.WouldRun = nil, reason, false
	if e.Task.Kind == playbook.Module {
		return e.withheld()
	}
	result, err := e.includeResult()
	if err != nil { // its tasks could set any variable
		e.Plan.Lose(e.Host.Name, e.Event.Name)
		result = &Result{Data: value.DictOf("changed", false)}
	}
	result.Forecast = &e.forecast
	e.describe(result)
	return result
}

// withheld is the result of a module that wasn't run. It lets later tasks know what they can't rely on.
func (e *execution) withheld() *Result {
	f, conditions := &e.forecast, value.Listed(e.Task.Options.Value("changed_when"))
	never := slices.ContainsFunc(conditions, func(v value.Value) bool { b, ok := value.AsBool(v); return ok && !b })
	always := f.WouldRun && !slices.ContainsFunc(conditions, func(v value.Value) bool { b, _ := value.AsBool(v); return !b })
	result := &Result{Data: value.DictOf("changed", always), Forecast: f}
	f.MayChange = !never && !always
	result.Notify = value.Strings(flattened(e.Value(playbook.Notify)))
	result.DelegateFacts, e.Err = e.Bool(playbook.DelegateFacts, false), nil
	f.Unknown = e.unknownVariables()
	e.doubtWithheldFacts()
	if !never || !slices.Contains(commandModules, e.shortName()) { // `changed_when: false` is the author's word that it only reads
		e.castDoubt()
	}
	e.describe(result)
	known := f.Unknown.Copy()
	if name := e.Task.Register; name != "" {
		known.Put(name, e.unknown())
	}
	e.bind(e.scope.WithFacts(f.UnknownFacts).With(known))
	return result
}

// argument evaluates one argument, where the others may be unknown.
func (e *execution) argument(name string) (v value.Value, known bool) {
	if e.call.Args != nil {
		return e.call.Args.Value(name), true
	}
	v, err := e.Templar.Resolve(e.Task.Args.Value(name))
	return v, err == nil && !e.Task.HasUnnamedArgs()
}

// unknownVariables lists what the task may set besides its `register`.
func (e *execution) unknownVariables() *value.Dict {
	var names []string
	lose := func(host string) { e.Plan.Lose(host, e.Event.Name) }
	switch e.shortName() {
	case "set_fact":
		names = slices.DeleteFunc(e.Task.Args.Names(), func(name string) bool { return name == "cacheable" })
		for i, name := range names {
			v, err := e.Templar.Resolve(value.Trusted(name, e.Task.Pos))
			if names[i] = value.Str(v); err != nil {
				lose(e.Host.Name)
			}
		}
		if e.Task.HasUnnamedArgs() {
			lose(e.Host.Name)
		}
	case "include_vars":
		if name, known := e.argument("name"); known && name != nil {
			names = []string{value.Str(name)}
		} else {
			lose(e.Host.Name)
		}
	case "add_host", "group_by":
		lose(plan.Everyone)
	}
	variables := value.NewDict(len(names))
	for _, name := range names {
		variables.Put(name, e.unknown())
	}
	return variables
}

// words lists the paths and names in the task's arguments, as far as they are known.
func (e *execution) words() (words []string) {
	words, _ = e.knownWords()
	return words
}

func (e *execution) knownWords() (words []string, complete bool) {
	params := []string{"path", "dest", "destfile", "name", "creates", "removes", "sysctl_file"}
	if slices.Contains(commandModules, e.shortName()) {
		params = append(params, "_raw_params", "cmd", "argv")
	}
	complete = true
	folder, _ := e.argument("chdir")
	for _, param := range params {
		v, known := e.argument(param)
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

// castDoubt tells the machine's overlay what the task may change.
func (e *execution) castDoubt() {
	name, kind := e.shortName(), overlay.KindOf(e.shortName())
	words, complete := e.knownWords()
	doubt := overlay.Doubt{Task: e.Event.Name, Names: words, Reach: overlay.Anywhere}
	dest, known := e.argument("dest")
	if name == "k8s" {
		e.Plan.UnsettleCluster(e.Event.Name)
	}
	switch {
	case e.entry == nil || e.entry.ModuleFile != "" || e.entry.ActionFile != "":
	case kind == overlay.Reader || kind == overlay.Survey || slices.Contains(harmless, name) && known && dest == nil:
		return
	case name == "fetch":
		e.Plan.Controller().Doubt(doubt)
		return
	case kind == overlay.Package || name == "package":
		doubt.Reach = overlay.SystemFolders
	case kind == overlay.Service:
		doubt.Reach = overlay.OnlyNamed
	case kind == overlay.Editor && name != "authorized_key" || kind == overlay.Writer || slices.Contains(confined, name):
		// A relative path, or one under ~, is only resolved on the host.
		if complete && slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, "/") }) {
			doubt.Reach = overlay.OnlyNamed
		}
	}
	e.machine().Doubt(doubt)
}
