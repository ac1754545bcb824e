package inventory

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"goplay/internal/base/diag"
	"goplay/internal/base/value"
	"goplay/internal/py/pyliteral"
	"goplay/internal/py/shlex"
)

// iniParser reads one INI inventory.
type iniParser struct {
	*reader
	pos   diag.Pos
	group *group
	kind  string      // of the current section: hosts, children or vars
	vars  *value.Dict // what a vars section has set so far
	// A group may be mentioned before the section that declares it.
	pending     map[string]*pendingGroup
	pendingList []*pendingGroup
}

type pendingGroup struct {
	parents  []*group
	failure  error // if it is never declared
	declared bool
}

func (r *reader) readINI(from source) error {
	if from.info == nil || from.hasExtension(".toml") {
		return errNotMine
	}
	content, _, err := r.inv.options.Loader.Read(from.name)
	if err != nil {
		return err
	}
	return r.parseINI(string(content), from.name)
}

func (r *reader) parseINI(text, file string) error {
	p := iniParser{reader: r, pos: diag.Pos{File: file, Column: 1}, group: r.ungrouped, kind: "hosts", pending: map[string]*pendingGroup{}}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(text, "\ufeff"))
	for line := range strings.Lines(text) {
		p.pos.Line++
		if err := p.line(strings.TrimSpace(line)); err != nil {
			return diag.Errorf(p.pos, "%w", err)
		}
	}
	if err := p.endSection(); err != nil {
		return err
	}
	for _, waiting := range p.pendingList {
		if !waiting.declared {
			return waiting.failure
		}
	}
	return nil
}

func (p *iniParser) fail(format string, args ...any) error {
	return diag.Errorf(p.pos, format, args...)
}

func (p *iniParser) line(line string) error {
	if line == "" || line[0] == '#' || line[0] == ';' {
		return nil
	}
	if !utf8.ValidString(line) || strings.Contains(line, "\x00") {
		return p.fail("the file is not UTF-8 text")
	}
	if name, kind, ok := sectionHeader(line); ok {
		return p.startSection(name, kind)
	}
	switch {
	case line[0] == '[' && line[len(line)-1] == ']':
		return p.fail("Invalid section entry: '%s'. Please make sure that there are no spaces in the section entry, "+
			"and that there are no other invalid characters", line)
	case p.kind == "hosts":
		return p.hostLine(line)
	case p.kind == "children":
		return p.childLine(line)
	}
	name, text, ok := strings.Cut(line, "=")
	if !ok {
		return p.fail("Expected key=value, got: %s", line)
	}
	p.vars.PutAt(strings.TrimSpace(name), iniValue(strings.TrimSpace(text), p.pos), p.pos)
	return nil
}

func isGroupName(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool { return r == ':' || r == ']' || unicode.IsSpace(r) })
}

func isBlankOrComment(text string) bool {
	text = strings.TrimSpace(text)
	return text == "" || text[0] == '#'
}

func sectionHeader(line string) (name, kind string, ok bool) {
	if line[0] != '[' {
		return "", "", false
	}
	inside, after, closed := strings.Cut(line[1:], "]")
	name, kind, hasKind := strings.Cut(inside, ":")
	if !hasKind {
		kind = "hosts"
	}
	return name, kind, closed && isBlankOrComment(after) && isGroupName(name) && kind != "" && strings.TrimFunc(kind, isWordRune) == ""
}

func (p *iniParser) endSection() error {
	vars := p.vars
	p.vars = &value.Dict{Pos: p.pos}
	return p.setGroupVars(p.group, vars)
}

// known reports whether a group exists, under the name that force_valid_group_names gives it.
func (p *iniParser) known(name string) bool {
	return p.groups[name] != nil || (p.namePolicy == "always" || p.namePolicy == "silently") && p.groups[identifier(name)] != nil
}

func (p *iniParser) await(name string, failure error) *pendingGroup {
	if p.pending[name] == nil {
		p.pending[name] = &pendingGroup{failure: failure}
		p.pendingList = append(p.pendingList, p.pending[name])
	}
	return p.pending[name]
}

func (p *iniParser) startSection(name, kind string) (err error) {
	if kind != "hosts" && kind != "children" && kind != "vars" {
		return p.fail("Section [%s:%s] has unknown type: %s", name, kind, kind)
	}
	if err := p.endSection(); err != nil {
		return err
	}
	if kind == "vars" && !p.known(name) {
		p.await(name, p.fail("Section [%s:vars] not valid for undefined group: %s", name, name))
	}
	p.kind = kind
	if p.group, err = p.addGroup(name); err != nil {
		return err
	}
	if waiting := p.pending[name]; waiting != nil && kind != "vars" && !waiting.declared {
		waiting.declared = true
		for _, parent := range waiting.parents {
			if err := p.link(parent, p.group); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *iniParser) childLine(line string) error {
	name := strings.Fields(line)[0]
	if !isGroupName(name) || !isBlankOrComment(line[len(name):]) {
		return p.fail("Expected group name, got: %s", line)
	}
	if !p.known(name) {
		waiting := p.await(name, p.fail("Section [%s:children] includes undefined group: %s", p.group.name, name))
		waiting.parents = append(waiting.parents, p.group)
		return nil
	}
	child, err := p.addGroup(name)
	if err != nil {
		return err
	}
	return p.link(p.group, child)
}

func (p *iniParser) hostLine(line string) error {
	words, err := shlex.SplitWithComments(line)
	if err != nil || len(words) == 0 {
		return p.fail("Error parsing host definition '%s': %v", line, err)
	}
	if words[0] == "---" || strings.HasSuffix(words[0], ":") && !isAddress(words[0], true) {
		return notAHost(words[0])
	}
	vars := value.NewDict(len(words) - 1)
	vars.Pos = p.pos
	for _, word := range words[1:] {
		name, text, ok := strings.Cut(word, "=")
		if !ok {
			return p.fail("Expected key=value host variable assignment, got: %s", word)
		}
		vars.Put(name, iniValue(text, p.pos))
	}
	return p.addHosts(words[0], p.group, vars)
}

func notAHost(word string) error {
	reason := "ending in ':' is not allowed, this character is reserved to provide a port."
	if word == "---" {
		reason = "'---' is normally a sign this is a YAML file."
	}
	return fmt.Errorf("Invalid host pattern '%s' supplied, %s", word, reason)
}

// iniValue reads a Python literal. Anything else is text.
func iniValue(text string, pos diag.Pos) value.Value {
	v, ok := pyliteral.Parse(text)
	if !ok {
		return value.Trusted(text, pos)
	}
	if binary, isBytes := v.(value.Bytes); isBytes {
		v = string(binary)
	}
	return trusted(v, pos)
}

// trusted marks all the text in freshly parsed data as the user's own, in place where it can.
func trusted(v value.Value, pos diag.Pos) value.Value {
	switch v := v.(type) {
	case string:
		return value.Trusted(v, pos)
	case *value.Dict:
		return v.Map(func(item value.Value) value.Value { return trusted(item, pos) })
	}
	items, _ := value.AsItems(v)
	for i, item := range items {
		items[i] = trusted(item, pos)
	}
	return v
}
