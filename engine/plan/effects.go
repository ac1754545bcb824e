package plan

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/pmezard/go-difflib/difflib"

	"goplay/internal/sdk/overlay"
)

// changes compares what the machine holds with what it would.
func (m *Machine) changes(context int) (all []Change) {
	for name, after := range m.state.Nodes {
		if after.ByAccountTool {
			continue
		}
		after.Owner, after.Group = m.finalName(overlay.PasswdFile, after.UID, after.Owner), m.finalName(overlay.GroupFile, after.GID, after.Group)
		if effect, differs := m.fileEffect(name, m.before[name], after, context); differs {
			all = append(all, Change{effect, m.changedAs[name]})
		}
	}
	for _, effect := range m.accountEffects("user", overlay.PasswdFile) {
		all = append(all, Change{effect, slices.Concat(m.changedAs[overlay.PasswdFile], m.changedAs[overlay.ShadowFile])})
	}
	for _, effect := range m.accountEffects("group", overlay.GroupFile) {
		all = append(all, Change{effect, m.changedAs[overlay.GroupFile]})
	}
	for _, action := range m.actions {
		all = append(all, Change{Effect{Kind: action.Kind, Name: action.Name, Action: action.Verb}, m.changedAs[action.Key()]})
	}
	return all
}

// finalName is what an owner's number is called once every account has changed.
func (m *Machine) finalName(file string, id int, name string) string {
	if n := m.state.Nodes[file]; n != nil && !n.OnDisk {
		if row := overlay.ParseTable(n.Content).WithID(id); row != nil {
			return row[0]
		} else if m.accounts[[2]string{file, name}] {
			return strconv.Itoa(id)
		}
	}
	return name
}

func describe(n *overlay.Node) Facts {
	facts := Facts{Type: "file", Mode: fmt.Sprintf("%04o", n.Perm), Owner: n.Owner, Group: n.Group}
	switch {
	case n.Gone:
		return Facts{}
	case n.IsDir():
		facts.Type = "folder"
	case n.IsLink():
		facts.Type, facts.Mode, facts.Target = "link", "", n.Target
	case n.IsRegular() && !n.OnDisk:
		facts.SHA256 = cmp.Or(n.Digest, fmt.Sprintf("%x", sha256.Sum256(n.Content)))
	}
	return facts
}

func verb(existed, exists bool) string {
	switch {
	case !existed:
		return "create"
	case !exists:
		return "remove"
	}
	return "change"
}

func (m *Machine) fileEffect(name string, before, after *overlay.Node, context int) (Effect, bool) {
	e := Effect{Name: name, Action: verb(!before.Gone, !after.Gone), Before: describe(before), After: describe(after)}
	if after.OnDisk {
		e.After.SHA256 = e.Before.SHA256
	}
	e.Kind = cmp.Or(e.After.Type, e.Before.Type)
	same := e.Before == e.After || e.Action == "change" && before.UID == after.UID && before.GID == after.GID &&
		e.Before.Type == e.After.Type && e.Before.Mode == e.After.Mode && e.Before.Target == e.After.Target && e.Before.SHA256 == e.After.SHA256
	switch {
	case before.Gone && after.Gone:
		return e, false
	case same && (before.UID != after.UID || before.GID != after.GID):
		e.Note = "the owner's number changes"
	case same && !maps.EqualFunc(before.Xattrs, after.Xattrs, bytes.Equal):
		e.Note = "extended attributes change"
	case same && after.Touched:
		e.Action = "touch"
	case same:
		return e, false
	case e.Before.SHA256 == e.After.SHA256 || after.Gone:
	case m.state.Hidden[name] || strings.Contains(path.Base(name), "shadow") && path.Dir(name) == "/etc":
		e.Note = "content hidden"
	case before.Digest+after.Digest != "":
		e.Note = "content too large or unreadable"
	case !isText(before.Content) || !isText(after.Content):
		e.Note = "binary content"
	default:
		e.Diff = unifiedDiff(before.Content, after.Content, context)
	}
	if m.state.Hidden[name] { // the digest of a short secret gives it away
		e.Before.SHA256, e.After.SHA256 = "", ""
	}
	e.Caveat = m.caveat(name, before.Gone)
	return e, true
}

// caveat names a task of unknown effect that has a say in the file.
func (m *Machine) caveat(name string, isNew bool) string {
	seen := m.doubtsBefore[name]
	earlier, later := overlay.State{Doubts: m.state.Doubts[:seen[0]]}, overlay.State{Doubts: m.state.Doubts[seen[1]:]}
	if task := later.NamedBy(name); task != "" {
		return fmt.Sprintf("%q may change it further", task)
	}
	if task := earlier.BroughtBy(name); task != "" && isNew {
		return fmt.Sprintf("%q may create it first", task)
	}
	return ""
}

func isText(content []byte) bool { return utf8.Valid(content) && !bytes.Contains(content, []byte{0}) }

func unifiedDiff(before, after []byte, context int) string {
	lines := func(content []byte) []string {
		all := slices.Collect(strings.Lines(string(content)))
		if last := len(all) - 1; last >= 0 && !strings.HasSuffix(all[last], "\n") {
			all[last] += "\n\\ No newline at end of file\n"
		}
		return all
	}
	text, _ := difflib.GetUnifiedDiffString(difflib.UnifiedDiff{A: lines(before), B: lines(after), Context: context}) // it writes to memory
	return text
}

// entries returns a database's lines by name, as they are and as they would be.
func (m *Machine) entries(file string) (before, after map[string][]string) {
	index := func(n *overlay.Node) map[string][]string {
		rows := map[string][]string{}
		for _, row := range overlay.ParseTable(n.Content) {
			if len(row) > 2 {
				rows[row[0]] = row
			}
		}
		return rows
	}
	if n := m.state.Nodes[file]; n != nil && !n.OnDisk {
		return index(m.before[file]), index(n)
	}
	return nil, nil
}

func (m *Machine) accountEffects(kind, file string) (all []Effect) {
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
		earlier := overlay.State{Doubts: m.state.Doubts[:m.doubtsBefore[file][1]]}
		if task := earlier.BroughtBy(file); task != "" && e.Action == "create" {
			e.Caveat = fmt.Sprintf("%q may create it first, or take its number", task)
		}
		all = append(all, e)
	}
	return all
}
