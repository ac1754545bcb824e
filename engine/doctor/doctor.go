// Package doctor reads a project without running any of it, to say what it needs.
package doctor

import (
	"cmp"
	"path/filepath"
	"slices"

	"goplay/engine/internal/playbook"
	"goplay/engine/internal/vars"
	"goplay/internal/base/diag"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
	"goplay/internal/remote/connection"
	"goplay/templating"
)

// Kind is what a finding says.
type Kind string

// The kinds, in the order of a report.
const (
	Unsupported Kind = "unsupported"
	Bridge      Kind = "bridge"
	Undecided   Kind = "undecided"
	Unread      Kind = "unread"
	Removed     Kind = "removed"
	Version     Kind = "version"
	Native      Kind = "native"
)

var kinds = []Kind{Unsupported, Bridge, Undecided, Unread, Removed, Version, Native}

// Finding is one thing that a project uses, and every place where it does.
type Finding struct {
	Kind Kind
	// Subject is a module, filter, test or lookup with its name, or a message. Note says what to do about it.
	Subject, Note string
	Places        []diag.Pos
}

// ProjectPlugins knows the plugins in the folders that have been loaded so far. It runs none of them.
type ProjectPlugins interface {
	// ProjectPlugin returns the file of a plugin that is named after it, or "".
	ProjectPlugin(kind, name string) string
	// ProjectFunction returns the file that has a filter, a test or a lookup, and those whose tables are computed.
	ProjectFunction(kind, name string) (file string, unread []string)
	// Unasked lists the files of the "callback" or "vars" plugins that run without being enabled.
	Unasked(kind string) []string
}

// Inspector collects findings.
type Inspector struct {
	// Plugins and Providers are the run's own. Explain needs neither.
	Plugins   ProjectPlugins
	Providers connection.Providers

	loader    playbook.Loader
	store     *vars.Store
	templates *templating.Engine // has no plugins, so it starts no Python

	findings map[[2]string]*Finding
	// seen holds the places of tasks, the variable dicts, and the files and roles that have been read.
	seen      map[any]bool
	realPaths map[string]string
	// functions holds each use of a filter, a test or a lookup, until all the project's plugins are known.
	functions []functionUse
	// choices holds each place that names a connection, a become method or a shell, until then too.
	choices []pluginChoice
	// read holds the files that have been read, and present those that a run might read.
	read    map[string]bool
	present []string
	// searchPath is where the task or the role in hand finds its files.
	searchPath []string
}

// New makes an Inspector that loads as loader does.
func New(loader *playbook.Loader, store *vars.Store) *Inspector {
	in := &Inspector{loader: *loader, store: store, findings: map[[2]string]*Finding{}, seen: map[any]bool{}, realPaths: map[string]string{}}
	in.read = map[string]bool{}
	loader.Catalog.AssumeCollections()
	in.loader.Warn, in.loader.Templates = in.warned, in.staticTemplates
	in.templates = templating.New(templating.Options{Settings: loader.Settings, Loader: loader.Files, Warn: in.warned})
	return in
}

func (in *Inspector) warned(w *event.Warning) {
	if w.Deprecated {
		in.add(Removed, w.Text, "", w.Pos)
	}
}

func (in *Inspector) add(kind Kind, subject, note string, pos diag.Pos) {
	key := [2]string{string(kind), subject}
	if in.findings[key] == nil {
		in.findings[key] = &Finding{Kind: kind, Subject: subject, Note: note}
	}
	place := pos
	if place.File = in.realPath(pos.File); in.first([2]any{key, place}) {
		in.findings[key].Places = append(in.findings[key].Places, pos)
	}
}

// realPath gives one name to a file that symbolic links lead to from several folders.
func (in *Inspector) realPath(path string) string {
	if _, known := in.realPaths[path]; !known {
		resolved, _ := filepath.EvalSymlinks(path) // a missing file keeps its name
		in.realPaths[path] = cmp.Or(resolved, path)
	}
	return in.realPaths[path]
}

// first reports whether this is the first time that the Inspector meets something.
func (in *Inspector) first(thing any) bool {
	known := in.seen[thing]
	in.seen[thing] = true
	return !known
}

// Findings returns what the Inspector has found, the gravest first.
func (in *Inspector) Findings() []Finding {
	in.placeFunctions()
	in.placeChoices()
	in.noteUnread()
	var all []Finding
	for _, finding := range in.findings {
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
