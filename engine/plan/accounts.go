package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"goplay/internal/sdk/overlay"
)

func rowsByName(database *overlay.Node) map[string][]string {
	rows := map[string][]string{}
	for _, row := range overlay.ParseTable(database.Content) {
		if len(row) > 2 {
			rows[row[0]] = row
		}
	}
	return rows
}

// entries returns a database's lines by name, as they are and as they would be.
func (m *machine) entries(file string) (before, after map[string][]string) {
	if n := m.state.Nodes[file]; n != nil && !n.OnDisk {
		return rowsByName(m.before[file]), rowsByName(n)
	}
	return nil, nil
}

func (m *machine) accountEffects(kind, file string, style diffStyle) (all []Effect) {
	before, after := m.entries(file)
	var oldSecrets, secrets map[string][]string
	if kind == "user" {
		oldSecrets, secrets = m.entries(overlay.ShadowFile)
	}
	facts := func(row []string) Facts {
		if row == nil {
			return Facts{}
		}
		return Facts{Entry: strings.Join(slices.Concat(row[:1], []string{"x"}, row[2:]), ":")}
	}
	names := slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after)), slices.Collect(maps.Keys(secrets)))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		e := Effect{Kind: kind, Name: name, Action: verb(before[name] != nil, after[name] != nil), Before: facts(before[name]), After: facts(after[name])}
		if old, secret := oldSecrets[name], secrets[name]; secret != nil && old != nil && old[1] != secret[1] {
			e.Action, e.Note = "change", "the password or its lock changes"
		} else if e.Before == e.After {
			continue
		}
		e.Before.Entry, e.After.Entry = style.mask(e.Before.Entry), style.mask(e.After.Entry)
		if m.hiddenAccounts[[2]string{file, name}] {
			e.Before, e.After = Facts{}, Facts{}
			e.Note = cmp.Or(e.Note, "entry hidden")
		}
		earlier := overlay.State{UnknownEffects: m.state.UnknownEffects[:m.effectsBefore[file][1]]}
		if task := earlier.BroughtBy(file); task != "" && e.Action == "create" {
			e.Caveat = fmt.Sprintf("%q may create it first, or take its number", task)
		}
		all = append(all, e)
	}
	return all
}
