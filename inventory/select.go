package inventory

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"goplay/internal/base/diag"
	"goplay/internal/base/value"
	"goplay/internal/format/input"
)

// Select returns the hosts that match a pattern and --limit, in inventory order. The caller owns the slice.
func (inv *Inventory) Select(pattern string) ([]*Host, error) {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	hosts, err := inv.selectAll(pattern)
	if err != nil {
		return nil, err
	}
	return inv.limited(hosts)
}

// Peek is Select for a look ahead. It warns of nothing, since a task may yet add what the pattern names, and gives no
// hosts for a pattern that is wrong.
func (inv *Inventory) Peek(pattern string) []*Host {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	inv.peeking = true
	hosts, _ := inv.evaluate(splitPattern(pattern))
	inv.peeking = false
	hosts, _ = inv.limited(hosts)
	return hosts
}

func (inv *Inventory) limited(hosts []*Host) ([]*Host, error) {
	if inv.options.Settings.Limit == "" {
		return hosts, nil
	}
	if inv.derived.limit == nil {
		terms, err := limitTerms(inv.options.Settings.Limit)
		if err != nil || len(terms) == 0 { // Ansible takes an empty limit file for no limit
			return hosts, err
		}
		allowed, err := inv.evaluate(terms)
		if err != nil {
			return nil, err
		}
		inv.derived.limit = setOf(allowed)
	}
	return slices.DeleteFunc(hosts, func(h *Host) bool { return !inv.derived.limit[h] }), nil
}

// SelectAll is Select without --limit.
func (inv *Inventory) SelectAll(pattern string) ([]*Host, error) {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	return inv.selectAll(pattern)
}

func (inv *Inventory) selectAll(pattern string) ([]*Host, error) {
	hosts, known := inv.derived.selected[pattern]
	if !known {
		var err error
		if hosts, err = inv.evaluate(splitPattern(pattern)); err != nil {
			return nil, err
		}
		if inv.derived.selected == nil {
			inv.derived.selected = map[string][]*Host{}
		}
		inv.derived.selected[pattern] = hosts
	}
	return slices.Clone(hosts), nil
}

// limitTerms splits --limit, and replaces each @file with the file's lines.
func limitTerms(limit string) (terms []string, err error) {
	for _, term := range splitPattern(limit) {
		path, isFile := strings.CutPrefix(term, "@")
		if !isFile {
			terms = append(terms, term)
			continue
		}
		content, err := input.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, diag.Errorf(diag.Pos{}, "Unable to find limit file %s", path)
		} else if err != nil {
			return nil, diag.Errorf(diag.Pos{}, "Limit starting with \"@\" must be a file: %w", err)
		}
		for _, line := range value.SplitLines(strings.TrimPrefix(string(content), "\ufeff"), false) {
			if line = strings.TrimSpace(line); line != "" {
				terms = append(terms, line)
			}
		}
	}
	return terms, nil
}

func setOf(hosts []*Host) map[*Host]bool {
	set := make(map[*Host]bool, len(hosts))
	for _, h := range hosts {
		set[h] = true
	}
	return set
}

// evaluate joins the plain terms, wherever they stand, and then narrows the result by each &term and !term.
func (inv *Inventory) evaluate(terms []string) ([]*Host, error) {
	narrows := func(term string) bool { return term[0] == '&' || term[0] == '!' }
	plain := slices.DeleteFunc(slices.Clone(terms), narrows)
	if len(plain) == 0 {
		plain = []string{"all"}
	}
	var hosts []*Host
	for _, term := range plain {
		if h := inv.graph.hosts[term]; h != nil {
			hosts = append(hosts, h)
			continue
		}
		matched, err := inv.matchTerm(term)
		if err != nil {
			return nil, err
		}
		hosts = append(hosts, matched...)
	}
	for _, term := range terms {
		if narrows(term) {
			matched, err := inv.matchTerm(term[1:])
			if err != nil {
				return nil, err
			}
			set := setOf(matched)
			hosts = slices.DeleteFunc(hosts, func(h *Host) bool { return set[h] == (term[0] == '!') })
		}
	}
	return distinct(hosts), nil
}

func (inv *Inventory) matchTerm(term string) ([]*Host, error) {
	if term == "" {
		return nil, diag.Errorf(diag.Pos{}, "Invalid host pattern: ! and & must be followed by a pattern")
	}
	name, part := splitSubscript(term)
	if part != nil && part.dashed && !inv.peeking {
		inv.warn("Use [x:y] inclusive subscripts instead of [x-y] which has been removed")
	}
	hosts, isGroup, err := inv.graph.match(name)
	if err != nil {
		return nil, err
	}
	if len(hosts) == 0 && !isGroup {
		message := "Could not match supplied host pattern, ignoring: " + name
		switch inv.options.Settings.HostPatternMismatch {
		case "error":
			return nil, errors.New(message)
		case "warning":
			if !inv.peeking {
				inv.warn(message)
			}
		}
	}
	if part == nil || len(hosts) == 0 {
		return hosts, nil
	}
	hosts, ok := part.of(hosts)
	if !ok {
		return nil, diag.Errorf(diag.Pos{}, "No hosts matched the subscripted pattern '%s'", term)
	}
	return hosts, nil
}

// match finds the hosts of one name, wildcard or ~expression. A host can come more than once.
func (g *graph) match(name string) (hosts []*Host, isGroup bool, err error) {
	if name[0] == '~' || strings.ContainsAny(name, "*?[") {
		return g.matchEach(name)
	}
	if named := g.groups[name]; named != nil {
		hosts, isGroup = named.members(), true
	}
	if h := g.hosts[name]; h != nil && (!isGroup || strings.Contains(name, ".")) {
		hosts = append(hosts, h)
	}
	if len(hosts) == 0 && isLocalName(name) {
		hosts = []*Host{g.localhost(name)}
	}
	return hosts, isGroup, nil
}

func (g *graph) matchEach(pattern string) (hosts []*Host, isGroup bool, err error) {
	matches, err := compileTerm(pattern)
	if err != nil {
		return nil, false, diag.Errorf(diag.Pos{}, "Invalid host list pattern: %s", pattern).WithHint(err.Error())
	}
	for _, each := range g.groupOrder {
		if ok, err := matches(each.name); err != nil {
			return nil, false, err
		} else if ok {
			hosts, isGroup = append(hosts, each.members()...), true
		}
	}
	for _, h := range g.hostOrder {
		if ok, err := matches(h.Name); err != nil {
			return nil, false, err
		} else if ok {
			hosts = append(hosts, h)
		}
	}
	return hosts, isGroup, nil
}
