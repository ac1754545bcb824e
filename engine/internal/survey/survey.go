// Package survey reads a project without running any of it: to say what it needs, or where a variable comes from.
package survey

import (
	"cmp"
	"path/filepath"
	"slices"

	"goplay/engine/internal/playbook"
	"goplay/engine/internal/vars"
	"goplay/internal/base/diag"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
	"goplay/templating"
)

// Kind is what a finding says.
type Kind string

// The kinds, in the order of a report.
const (
	Unsupported Kind = "unsupported"
	Bridge      Kind = "bridge"
	Undecided   Kind = "undecided"
	Removed     Kind = "removed"
	Version     Kind = "version"
	Native      Kind = "native"
)

var kinds = []Kind{Unsupported, Bridge, Undecided, Removed, Version, Native}

// Finding is one thing that a project uses, and every place where it does.
type Finding struct {
	Kind Kind
	// Subject is a module, filter, test or lookup with its name, or a message. Note says what to do about it.
	Subject, Note string
	Places        []diag.Pos
}

// Survey collects findings.
type Survey struct {
	loader    playbook.Loader
	store     *vars.Store
	templates *templating.Engine // has no plugins, so it starts no Python

	findings map[[2]string]*Finding
	// seen holds the places of tasks, the variable dicts, and the files and roles that have been read.
	seen      map[any]bool
	realPaths map[string]string
	// pluginDirs are the folders that may hold *_plugins, and foreign the names that aren't built in.
	pluginDirs []string
	foreign    []foreignUse
}

// New makes a survey that loads as loader does.
func New(loader *playbook.Loader, store *vars.Store) *Survey {
	s := &Survey{loader: *loader, store: store, findings: map[[2]string]*Finding{}, seen: map[any]bool{}, realPaths: map[string]string{}}
	loader.Catalog.AssumeCollections()
	s.loader.Warn, s.loader.Templates = s.warned, s.staticTemplates
	s.templates = templating.New(templating.Options{Settings: loader.Settings, Loader: loader.Files, Warn: s.warned})
	return s
}

func (s *Survey) warned(w *event.Warning) {
	if w.Deprecated {
		s.add(Removed, w.Text, "", w.Pos)
	}
}

func (s *Survey) add(kind Kind, subject, note string, pos diag.Pos) {
	key := [2]string{string(kind), subject}
	if s.findings[key] == nil {
		s.findings[key] = &Finding{Kind: kind, Subject: subject, Note: note}
	}
	place := pos
	if place.File = s.realPath(pos.File); s.first([2]any{key, place}) {
		s.findings[key].Places = append(s.findings[key].Places, pos)
	}
}

// realPath gives one name to a file that symbolic links lead to from several folders.
func (s *Survey) realPath(path string) string {
	if _, known := s.realPaths[path]; !known {
		resolved, _ := filepath.EvalSymlinks(path) // a missing file keeps its name
		s.realPaths[path] = cmp.Or(resolved, path)
	}
	return s.realPaths[path]
}

// first reports whether this is the first time that the survey meets something.
func (s *Survey) first(thing any) bool {
	known := s.seen[thing]
	s.seen[thing] = true
	return !known
}

// Findings returns what the survey has found, the gravest first.
func (s *Survey) Findings() []Finding {
	s.placeForeignNames()
	var all []Finding
	for _, finding := range s.findings {
		all = append(all, *finding)
	}
	slices.SortFunc(all, func(a, b Finding) int {
		return cmp.Or(slices.Index(kinds, a.Kind)-slices.Index(kinds, b.Kind), len(b.Places)-len(a.Places), cmp.Compare(a.Subject, b.Subject))
	})
	return all
}

// eachText calls visit for all text that the user wrote in v.
func eachText(v value.Value, visit func(*value.Literal)) {
	switch v := v.(type) {
	case *value.Literal:
		visit(v)
	case *value.List:
		for _, item := range v.Items {
			eachText(item, visit)
		}
	case *value.Dict:
		for _, item := range v.All() {
			eachText(item, visit)
		}
	}
}
