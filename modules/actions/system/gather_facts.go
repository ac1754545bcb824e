package system

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"goplay/internal/base/event"
	"goplay/internal/base/names"
	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
)

const setupModule = "ansible.legacy.setup"

func gatherFactsAction() *action.Action {
	return &action.Action{Run: gatherFacts, ChoosesModule: true, Spec: module.Spec{
		Name: "ansible.builtin.gather_facts", CheckMode: true, OpenEnded: true,
		Summary: "Run the configured fact modules, which is setup by default, with the remaining parameters",
		Traits:  module.Traits{Preview: module.PreviewAction, Reach: module.ReachNothing, GathersFacts: true},
		Params: []module.Param{
			{Name: "parallel", Type: module.Bool, Doc: "Run several fact modules side by side, as is the default, or in turn."},
		},
	}}
}

func gatherFacts(ctx context.Context, call *action.Call) (*value.Dict, error) {
	names, err := factModules(call)
	if err != nil {
		return nil, err
	}
	parallel := len(names) > 1
	if asked, _ := call.Args.Delete("parallel"); asked != nil {
		parallel, _ = value.AsBool(asked)
	}
	if asked, _, _ := call.Templates().Variable("ansible_facts_parallel"); asked != nil {
		parallel, _ = value.AsBool(asked)
	}
	// The task connects once, before its modules share the connection.
	if _, err := call.Connection(); err != nil {
		return nil, err
	}
	results, failures := make([]*value.Dict, len(names)), make([]error, len(names))
	var running sync.WaitGroup
	for i, name := range names {
		args := factArguments(call, name)
		if parallel {
			running.Go(func() { results[i], failures[i] = runInTime(ctx, call, name, args) })
		} else {
			results[i], failures[i] = call.RunModule(ctx, name, args, nil)
		}
	}
	running.Wait()
	if err := errors.Join(failures...); err != nil {
		return nil, err
	}
	call.NeverShow = true
	return combineFacts(names, results, call.Settings.Dialect.FactListsAreJoined), nil
}

// runInTime holds a module to gather_timeout, unless it is given that parameter to honour itself.
func runInTime(ctx context.Context, call *action.Call, name string, args *value.Dict) (*value.Dict, error) {
	seconds, err := strconv.Atoi(value.Str(call.Args.Value("gather_timeout")))
	if err != nil || args.Has("gather_timeout") {
		return call.RunModule(ctx, name, args, nil)
	}
	limited, cancel := context.WithTimeout(ctx, time.Duration(seconds)*time.Second)
	defer cancel()
	result, err := call.RunModule(limited, name, args, nil)
	if limited.Err() != nil && ctx.Err() == nil {
		return value.DictOf("failed", true, "msg", "Timeout exceeded"), nil
	}
	return result, err
}

func factModules(call *action.Call) ([]string, error) {
	names := call.Settings.FactsModules
	chosen, found, err := call.Templates().Variable("ansible_facts_modules")
	if text, isText := value.AsString(chosen); isText {
		names = strings.Fields(strings.ReplaceAll(text, ",", " "))
	} else if found {
		names = value.Strings(chosen)
	}
	if i := slices.Index(names, "smart"); i >= 0 || len(names) == 0 {
		names = append(slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "smart" }), smartModule(call))
	}
	return names, err
}

// deviceCollections gives the collection of each network system whose facts come from a module of its own.
var deviceCollections = map[string]string{
	"asa": "cisco.asa", "eos": "arista.eos", "exos": "extreme.exos", "frr": "frr.frr", "ios": "cisco.ios", "iosxr": "cisco.iosxr",
	"ironware": "community.network", "junos": "junipernetworks.junos", "nxos": "cisco.nxos", "slxos": "extreme.slxos",
	"voss": "extreme.voss", "vyos": "vyos.vyos",
}

// smartModule is setup, unless the host names one of those systems.
func smartModule(call *action.Call) string {
	system, given := call.Args.Get("network_os")
	if !given {
		system, _, _ = call.Templates().Variable("ansible_network_os") // one that can't be evaluated names none
	}
	collection, short := names.Plugin(value.Str(system)).Split()
	switch home, known := deviceCollections[short]; {
	case known && collection == "":
		return string(names.In(names.Legacy, short+"_facts"))
	case known && collection == home:
		return string(names.In(home, short+"_facts"))
	}
	return setupModule
}

// factArguments keeps setup's own parameters from other modules, which would refuse them.
func factArguments(call *action.Call, name string) *value.Dict {
	isSetup := names.Plugin(name).Within() == "setup"
	args := value.NewDict(call.Args.Len())
	for param, given := range call.Args.Named() {
		switch {
		case given == nil:
		case isSetup || !slices.Contains([]string{"gather_subset", "gather_timeout", "filter", "fact_path"}, param):
			args.Set(param, given)
		case param == "filter" || param == "gather_subset" && !slices.Equal(value.Strings(given), []string{"all"}):
			call.Emit(&event.Warning{Text: "Ignoring " + param + "(" + value.Str(given) + ") for " + name})
		}
	}
	return args
}

// joinedFacts merges dicts at any depth. A later list follows those items of an earlier one that it doesn't repeat.
func joinedFacts(earlier, later *value.Dict) *value.Dict {
	joined := earlier.Copy()
	for key, v := range later.All() {
		old, _ := earlier.Find(key)
		switch old := old.(type) {
		case *value.Dict:
			if inner, ok := v.(*value.Dict); ok {
				v = joinedFacts(old, inner)
			}
		case *value.List:
			if inner, ok := v.(*value.List); ok {
				repeated := func(item value.Value) bool {
					return slices.ContainsFunc(inner.Items, func(other value.Value) bool { return value.Equal(item, other) })
				}
				v = value.NewList(append(slices.DeleteFunc(slices.Clone(old.Items), repeated), inner.Items...)...)
			}
		}
		joined.Put(key, v)
	}
	return joined
}

func combineFacts(names []string, results []*value.Dict, joinLists bool) *value.Dict {
	facts, failed, skipped := value.NewDict(0), value.NewDict(0), value.NewDict(0)
	var warnings, deprecations []value.Value
	for i, result := range results {
		switch {
		case result.True("failed"):
			failed.Set(names[i], result)
		case result.True("skipped"):
			skipped.Set(names[i], result)
		default:
			if joinLists && facts.Len() > 0 {
				facts = joinedFacts(facts, result.Dict("ansible_facts"))
			} else {
				facts = value.Merged(facts, result.Dict("ansible_facts"))
			}
			warnings = append(warnings, value.Listed(result.Value("warnings"))...)
			deprecations = append(deprecations, value.Listed(result.Value("deprecations"))...)
		}
	}
	combined := value.DictOf("ansible_facts", facts.Copy().Set("_ansible_facts_gathered", true),
		"warnings", value.NewList(warnings...), "deprecations", value.NewList(deprecations...))
	if skipped.Len() > 0 {
		combined.Set("msg", "The following modules were skipped: "+strings.Join(skipped.Names(), ", ")+"\n").Set("skipped_modules", skipped)
		if skipped.Len() == len(names) {
			combined.Set("skipped", true)
		}
	}
	if failed.Len() > 0 {
		combined.Set("failed", true).Set("failed_modules", failed)
		combined.Set("msg", "The following modules failed to execute: "+strings.Join(failed.Names(), ", ")+"\n")
	}
	return combined
}
