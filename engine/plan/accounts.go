package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"goplay/internal/sdk/overlay"
)

// account is a user or a group.
type account struct{ kind, name string }

type accountHistory struct {
	hosts []string
	// hidden says that its fields must not be shown.
	hidden bool
	// effectsAtFirst counts the unknown effects that there were at its first change.
	effectsAtFirst int
}

// accountKinds tells what each database's lines are about.
var accountKinds = map[string]string{overlay.PasswdFile: "user", overlay.ShadowFile: "user", overlay.GroupFile: "group"}

func isAccountFile(name string) bool { return accountKinds[name] != "" }

func rowsByName(database *overlay.Node) map[string][]string {
	rows := map[string][]string{}
	for _, row := range overlay.ParseTable(database.Content) {
		if len(row) > 2 {
			rows[row[0]] = row
		}
	}
	return rows
}

// recordAccounts notes the accounts whose lines differ between two states of a file, if that is a database.
func (h *history) recordAccounts(state *overlay.State, file string, prior, next *overlay.Node, by author) (intents []intent) {
	if !isAccountFile(file) || next.OnDisk {
		return nil
	}
	if prior.OnDisk {
		prior = h.files[file].before
	}
	old, now := rowsByName(prior), rowsByName(next)
	names := slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(old)), maps.Keys(now))))
	for _, name := range slices.Compact(names) {
		if slices.Equal(old[name], now[name]) {
			continue
		}
		key := account{accountKinds[file], name}
		if h.accounts[key] == nil {
			h.accounts[key] = &accountHistory{effectsAtFirst: len(state.UnknownEffects)}
		}
		changed := h.accounts[key]
		changed.hosts = withHost(changed.hosts, by.host)
		changed.hidden = changed.hidden || by.hidden && file != overlay.ShadowFile
		// A password's line holds a salt and today's date.
		change := intent{label: verb(old[name] != nil, now[name] != nil) + " " + key.kind + " " + name, subject: file + " " + name, after: version{state: "present"}}
		if now[name] == nil {
			change.after = removed
		}
		if file != overlay.ShadowFile && !by.varies {
			change.seen = differingFields(old[name], now[name])
		}
		intents = append(intents, change)
	}
	return intents
}

// differingFields tells the old and the new value of each field that changes. It leaves out what depends on the order
// in which hosts that delegate to one machine come: a new account's numbers, and a group's members.
func differingFields(old, now []string) string {
	const comment = 4
	var fields []string
	for i := range now {
		switch {
		case len(old) != len(now) && i >= comment:
			fields = append(fields, now[i])
		case len(old) == len(now) && old[i] != now[i] && (len(now) > comment || i < len(now)-1):
			fields = append(fields, old[i]+" "+now[i])
		}
	}
	return strings.Join(fields, ":")
}

// entries returns a database's lines by name, as they are and as they would be.
func (m *machine) entries(file string) (before, after map[string][]string) {
	if n := m.state.Nodes[file]; n != nil && !n.OnDisk {
		return rowsByName(m.files[file].before), rowsByName(n)
	}
	return nil, nil
}

// accountChanges gives the net change of each account of a kind, and those that end as they began.
func (m *machine) accountChanges(kind, file string, style diffStyle) (changes, undone []Change) {
	before, after := m.entries(file)
	var oldSecrets, secrets map[string][]string
	if kind == "user" {
		oldSecrets, secrets = m.entries(overlay.ShadowFile)
	}
	for key, history := range m.accounts {
		if key.kind != kind {
			continue
		}
		name := key.name
		e := Effect{Kind: kind, Name: name, Action: verb(before[name] != nil, after[name] != nil), Before: entryFacts(before[name]), After: entryFacts(after[name])}
		switch old, secret := oldSecrets[name], secrets[name]; {
		case secret != nil && old != nil && old[1] != secret[1]:
			e.Action, e.Note = "change", "the password or its lock changes"
		case secret != nil && old != nil && e.Before == e.After && !slices.Equal(old, secret):
			e.Action, e.Note = "change", "the password's ageing changes"
		case e.Before == e.After:
			undone = append(undone, Change{Effect: Effect{Kind: kind, Name: name, Action: "change"}, Hosts: history.hosts})
			continue
		}
		e.Before.Entry, e.After.Entry = style.mask(e.Before.Entry), style.mask(e.After.Entry)
		if history.hidden {
			e.Before, e.After = Facts{}, Facts{}
			e.Note = cmp.Or(e.Note, "entry hidden")
		}
		earlier := overlay.State{UnknownEffects: m.state.UnknownEffects[:history.effectsAtFirst]}
		if task := earlier.BroughtBy(file); task != "" && e.Action == "create" {
			e.Caveat = fmt.Sprintf("%q may create it first, or take its number", task)
		}
		changes = append(changes, Change{Effect: e, Hosts: history.hosts})
	}
	return changes, undone
}

func entryFacts(row []string) Facts {
	if row == nil {
		return Facts{}
	}
	return Facts{Entry: strings.Join(slices.Concat(row[:1], []string{"x"}, row[2:]), ":")}
}

// ownerNames gives what an owner's number is called once every account has changed, given its name so far.
func (m *machine) ownerNames(file string) func(id int, name string) string {
	n := m.state.Nodes[file]
	if n == nil || n.OnDisk {
		return func(_ int, name string) string { return name }
	}
	table := overlay.ParseTable(n.Content)
	return func(id int, name string) string {
		if row := table.WithID(id); row != nil {
			return row[0]
		}
		if m.accounts[account{accountKinds[file], name}] != nil { // it has gone, or has another number
			return strconv.Itoa(id)
		}
		return name
	}
}
