package plan

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"goplay/internal/sdk/overlay"
)

// author is the job behind a change.
type author struct {
	// host is the task's target, and machine the key of where that leads. forHost is the job's own host.
	host, machine, forHost, task string
	// hidden says that what it writes must not be shown, and secret that it has read one.
	hidden, secret bool
	// varies says that what it writes comes out differently each time, and nameVaries that where it writes does.
	varies, nameVaries bool
	// ofAccounts says that its module manages users or groups.
	ofAccounts bool
}

// history is what a report needs of a machine besides its final state: how things were, and who would change them.
type history struct {
	files    map[string]*fileHistory
	accounts map[account]*accountHistory
	// once holds the changes that are reported as they come, where files and accounts are reported by their net change.
	once []Change
}

func newHistory() history {
	return history{files: map[string]*fileHistory{}, accounts: map[account]*accountHistory{}}
}

type fileHistory struct {
	// before is what is on the disk, or nothing once a folder has been removed with all that it held.
	before   *overlay.Node
	hosts    []string
	lastTask string
	// effectsAtFirst and effectsAtLast count the unknown effects that there were at its first and at its last change.
	effectsAtFirst, effectsAtLast int
	// altered says that some task has made a difference to it, whatever the net change.
	altered bool
	// emptied says that it has been a folder that was removed whole.
	emptied bool
	// varies is the author's. unforeseen adds that an unknown effect may have made the file first.
	varies, unforeseen bool
	backedUp           bool
	// changedByMany says that the jobs of several hosts change it, of which firstHost's came first.
	changedByMany bool
	firstHost     string
	// onDisk describes it before any change.
	onDisk string
}

func withHost(hosts []string, host string) []string {
	if slices.Contains(hosts, host) {
		return hosts
	}
	return append(hosts, host)
}

// record notes a reply that is about to be applied to state, and returns its changes as apply compares them.
func (h *history) record(state *overlay.State, reply *overlay.Reply, by author) (intents []intent) {
	priors := map[string]*overlay.Node{}
	for name := range reply.Nodes {
		priors[name] = state.Nodes[name]
	}
	for _, folder := range slices.Sorted(maps.Keys(reply.Removed)) {
		for name := range state.Below(folder) {
			delete(h.files, name)
			delete(priors, name)
		}
		intents = append(intents, h.recordRemoval(h.file(state, folder, reply), folder, reply.Removed[folder], by))
		delete(priors, folder)
	}
	for _, name := range slices.Sorted(maps.Keys(reply.Nodes)) {
		file := h.file(state, name, reply)
		prior, next := cmp.Or(priors[name], file.before), reply.Nodes[name]
		file.hosts, file.lastTask = withHost(file.hosts, by.host), by.task
		file.effectsAtLast = len(state.UnknownEffects)
		file.firstHost = cmp.Or(file.firstHost, by.forHost)
		file.changedByMany = file.changedByMany || file.firstHost != by.forHost
		intents = append(intents, h.recordAccounts(state, name, prior, next, by)...)
		if next.ByAccountTool || by.ofAccounts && isAccountFile(name) {
			continue
		}
		file.backedUp = file.backedUp || reply.Backup && !prior.Gone
		file.unforeseen = file.unforeseen || prior.Gone && state.BroughtBy(name) != ""
		// Which files a new home gets is up to /etc/skel, which any package may add to.
		if change, differs := file.record(name, prior, next, by); differs && (!by.ofAccounts || next.Gone) {
			intents = append(intents, change)
		}
	}
	for _, action := range reply.Actions {
		change := actionChange(action, by)
		change.Backup = reply.Backup
		h.once = append(h.once, change)
		intents = append(intents, actionIntent(action, by))
	}
	for i := range intents {
		intents[i].machine, intents[i].secret = by.machine, by.secret
		if by.nameVaries {
			intents[i].subject, intents[i].seen = "", ""
		}
	}
	return intents
}

func (h *history) file(state *overlay.State, name string, reply *overlay.Reply) *fileHistory {
	if h.files[name] == nil {
		before := cmp.Or(reply.Before[name], &overlay.Node{Gone: true})
		h.files[name] = &fileHistory{before: before, effectsAtFirst: len(state.UnknownEffects), onDisk: fmt.Sprint(describe(before))}
	}
	return h.files[name]
}

// recordRemoval reports the folder at once, so that what is made in its place counts as new.
func (h *history) recordRemoval(file *fileHistory, name string, held overlay.Contents, by author) intent {
	h.once = slices.DeleteFunc(h.once, func(c Change) bool { return c.IsFile() && strings.HasPrefix(c.Name, name+"/") })
	effect := Effect{Kind: "folder", Name: name, Action: "remove", Before: describe(file.before), Entries: held.Entries}
	h.once = append(h.once, Change{Effect: effect, Hosts: []string{by.host}})
	file.before, file.emptied, file.altered = &overlay.Node{Gone: true}, true, false
	return intent{label: "remove folder " + name, subject: "path " + name, after: removed, seen: held.Digest}
}

func (f *fileHistory) record(name string, prior, next *overlay.Node, by author) (change intent, differs bool) {
	before, after := f.describe(prior), f.describe(next)
	if before == after && !next.Touched && maps.EqualFunc(prior.Xattrs, next.Xattrs, bytes.Equal) {
		return intent{}, false
	}
	f.altered = true
	change = intent{
		label: verb(!prior.Gone, !next.Gone) + " " + cmp.Or(after.Type, before.Type) + " " + name, subject: "path " + name,
		before: versionOf(before), after: versionOf(after), file: f,
	}
	if f.varies {
		change.before.content = ""
	}
	f.varies = f.varies || by.varies
	if f.varies {
		change.after.content = ""
	}
	if f.unforeseen { // it may keep the attributes that it was made with
		change.before, change.after.state = version{}, ""
	}
	if next.Gone {
		change.after = removed
	}
	return change, true
}

func versionOf(facts Facts) version {
	return version{state: fmt.Sprintf("%s %s %s:%s", cmp.Or(facts.Type, "nothing"), facts.Mode, facts.Owner, facts.Group), content: facts.SHA256 + facts.Target}
}

// describe adds the digest that a node leaves to the disk.
func (f *fileHistory) describe(n *overlay.Node) Facts {
	facts := describe(n)
	if n.OnDisk {
		facts.SHA256 = describe(f.before).SHA256
	}
	return facts
}

const hiddenValue = "(hidden)"

func actionChange(action overlay.Action, by author) Change {
	effect := Effect{Kind: action.Kind, Name: action.Name, Action: action.Verb, Caveat: action.Caveat}
	switch action.Kind {
	case overlay.ServiceAction:
	case overlay.PackageAction:
		effect.Before.Version, effect.After.Version = action.Before, action.After
	default:
		effect.Aspect = action.Aspect
		effect.Before.Value = shownValue(action.Before, by.hidden || action.Private)
		effect.After.Value = shownValue(action.After, by.hidden)
	}
	if by.varies {
		effect.Caveat = cmp.Or(effect.Caveat, variesCaveat)
	}
	return Change{Effect: effect, Files: action.Files, Hosts: []string{by.host}}
}

func shownValue(text string, hidden bool) string {
	if hidden && text != "" {
		return hiddenValue
	}
	return text
}

func actionIntent(action overlay.Action, by author) intent {
	change := intent{
		label:   strings.TrimSpace(action.Verb + " " + action.Kind + " " + action.Name),
		subject: action.Kind + " " + action.Name,
		seen:    strings.Join([]string{action.Aspect, action.Before, action.After}, "\n"),
	}
	if action.Kind == overlay.ServiceAction || action.Kind == overlay.PackageAction {
		change.after.state = action.Verb
	}
	if action.Verb == "remove" {
		change.after = removed
	}
	if by.varies {
		change.seen = action.Aspect
	}
	return change
}
