package journal

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"goplay/engine/internal/task"
	"goplay/engine/internal/vars"
	"goplay/engine/origin"
	"goplay/internal/base/value"
)

// An outcome holds only as long as what its task took in is the same. The user may have changed a variable or a
// template since. Or the run itself has: the hosts that went on saw a play without the one that had failed.

const (
	// anyHost stands for more than maxHosts, so that a record's size doesn't grow with the inventory.
	anyHost  = "*"
	maxHosts = 20
	// undefined is the digest of a variable that has no value.
	undefined = "-"
)

// hostLists are the variables that depend on which hosts have come how far.
var hostLists = []string{"ansible_play_hosts", "ansible_play_hosts_all", "ansible_play_batch", "play_hosts", "groups", "group_names"}

// source is where a variable's value comes from.
type source uint8

const (
	fromUser source = iota
	fromTask
	fromFacts
	fromHostList
	// fromController covers what may differ between two checkouts or two command lines, such as playbook_dir.
	fromController
)

func sourceOf(scope *vars.Scope, name string) source {
	switch {
	case slices.Contains(hostLists, name):
		return fromHostList
	case name == secretName:
		return fromTask
	case name == factsName:
		return fromFacts
	case name == "inventory_dir" || name == "inventory_file":
		return fromController
	}
	level, defined := scope.LevelOf(name)
	_, found := scope.Lookup(name)
	switch {
	case found && !defined:
		return fromController
	case level == vars.SetFacts:
		return fromTask
	case level == vars.Facts:
		return fromFacts
	}
	return fromUser
}

// variableDigest gives "" for a value that isn't all there.
func (j *Journal) variableDigest(scope *vars.Scope, name string) string {
	raw, found := scope.Lookup(name)
	switch raw.(type) {
	case *value.Unknown, value.Mapping:
		return ""
	}
	if !found {
		return undefined
	}
	return j.digests.ofValue(raw)
}

// inputs sums up what the job has taken in. A digest would let a secret be guessed, so only a sealed body has those.
func (j *job) inputs(result *task.Result, secret bool) inputs {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	sealed := j.journal.sealer != nil
	private := !sealed && (result.NoLog || j.hasSecretParameter(result))
	knowsSecret := !sealed && (secret || j.has(origin.SecretControl|origin.SecretEnvironment))
	taken := inputs{Variables: map[string]reading{}, Files: map[string]string{}, Hosts: slices.Sorted(maps.Keys(j.hosts))}
	// A name that is no host's may be anything, and a secret too.
	taken.Hosts = slices.DeleteFunc(taken.Hosts, func(host string) bool { return (secret || knowsSecret) && j.journal.run.Inventory.Host(host) == nil })
	if len(taken.Hosts) > maxHosts {
		taken.Hosts = []string{anyHost}
	}
	for name, opaque := range j.variables {
		from := sourceOf(j.Scope, name)
		raw, found := j.Scope.Lookup(name)
		if !found && opaque && taken.Hosts == nil && strings.HasPrefix(name, "ansible_") { // the options that every module may have
			continue
		}
		read := reading{Fact: from == fromFacts, Opaque: opaque}
		// A host list always has a digest, or the hosts that went on would keep a stale result.
		hidden := !sealed && from != fromHostList && (private || j.journal.origins.OfVariable(name, raw)&origin.Secret != 0)
		if !hidden && from != fromController {
			read.Digest = j.journal.variableDigest(j.Scope, name)
		}
		there := j.elsewhere(taken.Hosts, name)
		if sealed || !hidden && !there.secret {
			read.Elsewhere = there.digest
		}
		// A name that is no variable's may be anything too.
		mayBeSecret := knowsSecret && !found && !there.defined && !j.isWritten(name)
		if mayBeSecret || !sealed && j.journal.secretNames.has(name) {
			name, read = secretName, reading{Opaque: true}
		}
		taken.Variables[name] = read
	}
	for path, isSecret := range j.files {
		if near, err := filepath.Rel(j.Task.Play.Dir, path); err == nil && (sealed || !isSecret && !private) {
			taken.Files[near] = j.journal.digests.ofSource(entriesOf(path))
		}
	}
	if sealed || !secret && !private {
		taken.Calls = callsDigest(result)
	}
	return taken
}

// change is something that a task took in, and that is no longer the same.
type change struct {
	what string
	// byRun says that the run has changed it, and not the user. opaque is as in reading.
	byRun, opaque bool
}

// changeOfInputs returns the gravest change, or nil. Firm says that the task comes before every failure, so that it
// saw all that the other hosts were going to give it.
func (j *job) changeOfInputs(kept *keptResult, firm bool) *change {
	scope := j.scopeOf(kept.ranOn())
	var found *change
	opaque := false
	for _, name := range slices.Sorted(maps.Keys(kept.Inputs.Variables)) {
		each := j.changeOfVariable(kept, scope, name, firm)
		if each == nil {
			continue
		}
		opaque = opaque || kept.Inputs.Variables[name].Opaque
		if found == nil || each.outweighs(found, firm) {
			found = each
		}
	}
	for _, near := range slices.Sorted(maps.Keys(kept.Inputs.Files)) {
		if j.journal.wasEdited(filepath.Join(j.Task.Play.Dir, near), kept.Inputs.Files[near], kept.sitting) {
			opaque = true
			if each := (&change{what: "the file " + near}); found == nil || each.outweighs(found, firm) {
				found = each
			}
		}
	}
	if found != nil {
		found.opaque = opaque
	}
	return found
}

// outweighs puts first what leads to a refusal, and then what makes the task run again.
func (c *change) outweighs(other *change, firm bool) bool {
	return c.byRun != other.byRun && c.byRun != firm
}

// scopeOf gives the task's variables on the host that ran it for all.
func (j *job) scopeOf(name string) *vars.Scope {
	if host := j.journal.run.Inventory.Host(name); name != j.Host.Name && host != nil {
		if scope, err := j.Play.Scope(&j.Task.Context, host); err == nil {
			return scope
		}
	}
	return j.Scope
}

func (j *job) changeOfVariable(kept *keptResult, scope *vars.Scope, name string, firm bool) *change {
	was, news := kept.Inputs.Variables[name], &j.journal.news
	for _, host := range kept.Inputs.Hosts {
		if !firm && news.setAfter(host, name, kept.sitting) {
			return &change{what: "another host's variable '" + name + "'", byRun: true}
		}
	}
	if was.Elsewhere != "" && was.Elsewhere != j.elsewhere(kept.Inputs.Hosts, name).digest {
		return &change{what: "another host's variable '" + name + "'"}
	}
	from, setSince := sourceOf(scope, name), news.setAfter(kept.ranOn(), name, kept.sitting)
	changed := &change{what: "the variable '" + name + "'"}
	now := j.journal.variableDigest(scope, name)
	switch {
	case was.Digest == now || now == "" || from == fromController:
		return nil
	case was.Digest == "" || was.Fact || from == fromFacts: // a fact cache gives the latest, whenever they were gathered
		changed.byRun = !firm && setSince && from != fromUser
	case from == fromHostList:
		changed.byRun = !firm
	case from == fromTask && setSince:
		changed.byRun = true
	default:
		return changed
	}
	if !changed.byRun {
		return nil
	}
	return changed
}
