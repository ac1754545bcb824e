package plan

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pmezard/go-difflib/difflib"

	"goplay/internal/sdk/overlay"
)

// diffStyle says how content is shown.
type diffStyle struct {
	// context is the number of lines around each change.
	context     int
	mask        func(string) string
	showPrivate bool
}

// changes compares what the machine holds with what it would. Undone are those that a later task takes back.
func (m *machine) changes(style diffStyle) (changes, undone []Change) {
	userName, groupName := m.ownerNames(overlay.PasswdFile), m.ownerNames(overlay.GroupFile)
	changes = slices.Clone(m.once)
	for i := range changes {
		e := &changes[i].Effect
		e.Before.Value, e.After.Value = style.mask(e.Before.Value), style.mask(e.After.Value)
	}
	for name, planned := range m.state.Nodes {
		if planned.ByAccountTool {
			continue
		}
		file, after := m.files[name], *planned
		after.Owner, after.Group = userName(after.UID, after.Owner), groupName(after.GID, after.Group)
		effect, differs := m.fileEffect(name, file.before, &after, style)
		if differs {
			changes = append(changes, Change{Effect: effect, Hosts: file.hosts})
		} else if file.altered {
			undone = append(undone, Change{Effect: Effect{Kind: "path", Name: name, Action: "change", Backup: file.backedUp}, Hosts: file.hosts})
		}
	}
	for kind, file := range map[string]string{"user": overlay.PasswdFile, "group": overlay.GroupFile} {
		net, back := m.accountChanges(kind, file, style)
		changes, undone = append(changes, net...), append(undone, back...)
	}
	return changes, undone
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

func (m *machine) fileEffect(name string, before, after *overlay.Node, style diffStyle) (Effect, bool) {
	e := Effect{Name: name, Action: verb(!before.Gone, !after.Gone), Before: describe(before), After: describe(after)}
	if after.OnDisk {
		e.After.SHA256 = e.Before.SHA256
	}
	e.Kind = cmp.Or(e.After.Type, e.Before.Type)
	same := e.Before == e.After || e.Action == "change" && before.UID == after.UID && before.GID == after.GID &&
		e.Before.Type == e.After.Type && e.Before.Mode == e.After.Mode && e.Before.Target == e.After.Target && e.Before.SHA256 == e.After.SHA256
	hidden := m.isHidden(name, style)
	oldText, newText := style.mask(string(before.Content)), style.mask(string(after.Content))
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
	case hidden:
		e.Note = "content hidden"
	case before.Digest+after.Digest != "":
		e.Note = "content too large or unreadable"
	case !isText(before.Content) || !isText(after.Content):
		e.Note = "binary content"
	case oldText == newText && !before.Gone:
		e.Note = "a secret changes"
	default:
		e.Diff = unifiedDiff(oldText, newText, style.context)
	}
	// The digest of a short secret gives it away.
	if hidden || oldText != string(before.Content) || newText != string(after.Content) {
		e.Before.SHA256, e.After.SHA256 = "", ""
	}
	e.Caveat = m.caveat(name, before.Gone)
	e.Backup = m.files[name].backedUp
	return e, true
}

// isHidden adds to what the hosts have said: a later task may have closed a folder above the file.
func (m *machine) isHidden(name string, style diffStyle) bool {
	if m.state.Hidden[name] || path.Dir(name) == "/etc" && strings.Contains(path.Base(name), "shadow") {
		return true
	}
	return !style.showPrivate && overlay.IsPrivate(name, func(name string) (uint32, bool) {
		n := m.state.Nodes[name]
		if n == nil || n.Gone {
			return 0, false
		}
		return n.Perm, true
	})
}

// caveat says why the run may leave the file otherwise.
func (m *machine) caveat(name string, isNew bool) string {
	file := m.files[name]
	earlier := overlay.State{UnknownEffects: m.state.UnknownEffects[:file.effectsAtFirst]}
	later := overlay.State{UnknownEffects: m.state.UnknownEffects[file.effectsAtLast:]}
	if task := later.NamedBy(name); task != "" {
		return fmt.Sprintf("%q may change it further", task)
	}
	if task := earlier.BroughtBy(name); task != "" && isNew {
		return fmt.Sprintf("%q may create it first", task)
	}
	if file.varies {
		return variesCaveat
	}
	return ""
}

func isText(content []byte) bool { return utf8.Valid(content) && !bytes.Contains(content, []byte{0}) }

func unifiedDiff(before, after string, context int) string {
	lines := func(content string) []string {
		all := slices.Collect(strings.Lines(content))
		if last := len(all) - 1; last >= 0 && !strings.HasSuffix(all[last], "\n") {
			all[last] += "\n\\ No newline at end of file\n"
		}
		return all
	}
	text, _ := difflib.GetUnifiedDiffString(difflib.UnifiedDiff{A: lines(before), B: lines(after), Context: context}) // it writes to memory
	return text
}
