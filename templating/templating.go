// Package templating evaluates Jinja templates and conditions as Ansible does.
package templating

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"goplay/internal/action"
	"goplay/internal/diag"
	"goplay/internal/event"
	"goplay/internal/searchpath"
	"goplay/internal/settings"
	"goplay/internal/value"
	"goplay/templating/internal/eval"
	"goplay/templating/internal/filters"
	"goplay/templating/internal/lookups"
	"goplay/templating/internal/plugin"
	"goplay/templating/internal/py"
	"goplay/templating/internal/syntax"
	"goplay/templating/internal/tests"
)

// Scope holds variables as they were written. A Templar evaluates them when they are read.
type Scope interface {
	Lookup(name string) (value.Value, bool)
	Names() []string
}

// Loader reads the controller's files, and decrypts those that are vaults.
type Loader interface {
	Read(path string) (content []byte, wasVault bool, err error)
}

// Options configure an Engine. Only Settings is required.
type Options struct {
	Settings *settings.Settings
	Loader   Loader
	Warn     func(*event.Warning)
	// SelectHosts returns the names that match an inventory pattern.
	SelectHosts func(pattern string) ([]string, error)
	Plugins     PluginSource
}

// PluginSource supplies filters, tests and lookups from outside.
type PluginSource interface {
	// Plugin returns the "filter", "test" or "lookup" of that name, or nil. It is asked about built-in names too,
	// where the dialect lets a project override them, so a miss must be cheap.
	Plugin(kind, name string) (Plugin, error)
}

// Plugin is a filter or a test, whose input is args[0], or a lookup, whose terms are args.
// It gets plain data, except that a filter's or a test's arguments may be *value.Undefined.
type Plugin func(t *Templar, args []value.Value, keywords *value.Dict) (value.Value, error)

const maxVariableDepth = 200

// Engine compiles each text once. It is safe for concurrent use.
type Engine struct {
	options  Options
	compiled sync.Map // source → *eval.Template
}

type source struct {
	text       string
	options    eval.Options
	expression bool
}

// Templar evaluates templates against one Scope. It is safe for concurrent use if the Scope is.
type Templar struct {
	engine *Engine
	scope  Scope
}

// Usage lists what a template names.
type Usage struct{ Filters, Tests, Lookups, Variables []Use }

// Use is one mention of a name.
type Use struct {
	Name string
	Pos  diag.Pos
}

// New makes an engine.
func New(options Options) *Engine { return &Engine{options: options} }

// Bind returns the evaluator for a scope.
func (e *Engine) Bind(scope Scope) *Templar { return &Templar{e, scope} }

var inline = eval.Options{Options: syntax.Options{TrimBlocks: true, RawStrings: true, Do: true, LoopControls: true}}

func (e *Engine) compile(s source) (t *eval.Template, err error) {
	if known, ok := e.compiled.Load(s); ok {
		return known.(*eval.Template), nil
	}
	text, options, from := syntax.Normalize(s.text), s.options, 0
	if s.expression {
		t, err = eval.CompileExpression(text, options)
	} else if from, _, err = syntax.ReadHeader(text, &options.Options); err == nil {
		t, err = eval.Compile(text, from, options)
	}
	if err != nil {
		return nil, fmt.Errorf("template error while templating string: %w. String: %s", err, s.text)
	}
	for _, site := range t.Sites {
		if site.IsTest {
			site.Test = tests.Find(site.Name)
		} else {
			site.Filter = filters.Find(site.Name)
		}
	}
	e.compiled.Store(s, t)
	return t, nil
}

// Check compiles text, and lists what it names.
func (e *Engine) Check(text *value.Literal, condition bool) (usage Usage, err error) {
	t, err := e.compile(source{text.Text, inline, condition && !value.LooksLikeTemplate(text.Text)})
	if err != nil {
		return usage, diag.Errorf(text.Pos, "%w", err)
	}
	for _, site := range t.Sites {
		if site.IsTest {
			usage.Tests = append(usage.Tests, Use{site.Name, text.Pos})
		} else {
			usage.Filters = append(usage.Filters, Use{site.Name, text.Pos})
		}
	}
	for _, m := range t.Lookups {
		usage.Lookups = append(usage.Lookups, Use{m.Name, text.Pos})
	}
	for _, m := range t.Variables {
		usage.Variables = append(usage.Variables, Use{m.Name, text.Pos})
	}
	return usage, nil
}

// IsUndefined reports whether err comes from using something undefined.
func IsUndefined(err error) bool {
	_, ok := errors.AsType[*py.UndefinedError](err)
	return ok
}

// Scope returns the variables.
func (t *Templar) Scope() Scope { return t.scope }

// render is one evaluation.
type render struct {
	*Templar
	run              eval.Run
	depth            int
	tainted, textual bool
	inLoop           bool
	options          eval.Options
	dir              string
}

func (t *Templar) start(depth int) *render {
	r := &render{Templar: t, depth: depth, options: inline}
	r.run.Host = r
	return r
}

// Resolve evaluates every template in v.
func (t *Templar) Resolve(v value.Value) (value.Value, error) {
	v, err := t.resolve(v, 0, false)
	if err != nil {
		return nil, err
	}
	return py.Data(v)
}

func (t *Templar) resolve(v value.Value, depth int, lenient bool) (_ value.Value, err error) {
	if value.Inspect(v)&(value.HoldsTemplate|value.HoldsVault) == 0 {
		return v, nil
	}
	each := func(item value.Value) value.Value {
		if err == nil {
			item, err = t.resolve(item, depth, lenient)
		}
		return item
	}
	switch v := v.(type) {
	case *value.Literal:
		result, err := t.start(depth).template(v.Text, inline, true)
		if undefined, ok := errors.AsType[*py.UndefinedError](err); ok && lenient {
			return undefined.Undefined, nil
		} else if err != nil {
			return nil, diag.Errorf(v.Pos, "%w", err)
		}
		return result, nil
	case *value.Vaulted:
		return v.Open()
	case *value.Dict:
		mapped := v.Map(each)
		return mapped, err
	}
	items := slices.Clone(value.Listed(v))
	for i, item := range items {
		items[i] = each(item)
	}
	return value.NewList(items...), err
}

func (r *render) template(text string, options eval.Options, convert bool) (value.Value, error) {
	if r.depth > maxVariableDepth {
		return nil, errors.New("recursive loop detected in template string: " + text)
	}
	if inner, ok := strings.CutPrefix(strings.TrimSuffix(text, "}}"), "{{"); ok && convert {
		switch raw, found := r.scope.Lookup(strings.TrimSpace(inner)); raw.(type) {
		case int, float64, bool, nil:
			if found {
				return raw, nil
			}
		}
	}
	t, err := r.engine.compile(source{text, options, false})
	if err != nil {
		return nil, err
	}
	r.run.Hold, r.options = convert, options
	out, err := r.run.Render(t)
	if err != nil {
		return nil, err
	}
	result, err := r.finish(out, text, convert)
	if r.tainted {
		result = value.MarkUnsafe(result)
	}
	return result, err
}

func (r *render) finish(out eval.Output, source string, convert bool) (value.Value, error) {
	text := string(out.Text)
	if out.Held {
		only, err := py.Data(out.Only)
		kind := value.TypeName(only)
		if err != nil || kind == "list" || kind == "dict" || kind == "bool" || r.Settings().Dialect.NativeValues || r.Settings().Jinja2Native {
			return only, err
		}
		if only != nil {
			text, _ = eval.Spell(only)
		}
	}
	if convert && (!r.textual || out.Pieces > 1) && (strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{") || text == "True" || text == "False") {
		if v, ok := syntax.ReadLiteral(text, false); ok {
			return v, nil
		}
	}
	newlines := func(s string) int { return len(s) - len(strings.TrimRight(s, "\n")) }
	newline := r.options.Newline
	if newline == "" {
		newline = "\n"
	}
	text += strings.Repeat(newline, max(0, newlines(source)-newlines(text)))
	if !r.tainted && value.LooksLikeTemplate(text) && !r.Settings().Dialect.NativeValues {
		return &value.Literal{Text: text, Computed: true}, nil
	}
	return text, nil
}

// Condition evaluates v as `when` does.
func (t *Templar) Condition(v value.Value) (bool, error) {
	if text, isText := value.AsString(v); !isText || text == "" {
		return v == nil || isText || value.Truthy(v), nil
	}
	v, err := t.expression(v)
	if err != nil {
		return false, err
	}
	return py.Truth(v)
}

// Expression evaluates text as a bare expression.
func (t *Templar) Expression(text value.Value) (value.Value, error) {
	v, err := t.expression(text)
	if err != nil {
		return nil, err
	}
	return py.Data(v)
}

func (t *Templar) expression(v value.Value) (value.Value, error) {
	pos := value.PosOf(v)
	v, err := t.resolve(v, 0, false)
	text, isText := value.AsString(v)
	if err != nil || !isText {
		return v, err
	}
	if _, unsafe := v.(value.Unsafe); unsafe {
		return nil, diag.Errorf(pos, "Conditional is marked as unsafe, and cannot be evaluated.")
	}
	options := inline
	options.RawStrings = false
	compiled, err := t.engine.compile(source{text, options, true})
	r := t.start(0)
	if err == nil {
		v, err = r.run.Evaluate(compiled)
	}
	if err != nil {
		return nil, diag.Errorf(pos, "%w", err)
	}
	if r.tainted {
		v = value.MarkUnsafe(v)
	}
	return v, nil
}

// Variable evaluates one variable.
func (t *Templar) Variable(name string) (v value.Value, found bool, err error) {
	if v, found = t.scope.Lookup(name); found {
		v, err = t.Resolve(v)
	}
	return v, found, err
}

// RenderFile renders a template file.
func (t *Templar) RenderFile(path string, options action.RenderOptions) (string, error) {
	v, err := t.start(0).RenderFile(path, options, nil, false)
	return value.Str(v), err
}

// Lookup runs with_NAME.
func (t *Templar) Lookup(name string, terms value.Value) ([]value.Value, error) {
	lookup := lookups.Find(name)
	terms, err := t.resolve(terms, 0, lookup != nil && lookup.TakesUndefined)
	if err != nil {
		return nil, err
	}
	r := t.start(0)
	r.inLoop = true
	items, err := r.CallLookup(name, value.Listed(terms), &value.Dict{})
	return value.Listed(value.MarkUnsafe(value.NewList(items...))), err
}

// View returns a scope as a mapping.
func (t *Templar) View(names Scope) value.Mapping { return view{t.engine.Bind(names)} }

type view struct{ *Templar }

func (view) TypeName() string { return "HostVarsVars" }
func (v view) Keys() []string { return v.scope.Names() }
func (v view) Item(key string) (value.Value, bool, error) {
	raw, found := v.scope.Lookup(key)
	resolved, err := v.resolve(raw, 0, false)
	if IsUndefined(err) {
		return raw, found, nil
	}
	return resolved, found, err
}

type overlay struct {
	Scope
	top *value.Dict
}

func (o overlay) Lookup(name string) (value.Value, bool) {
	if v, ok := o.top.Get(name); ok {
		return v, true
	}
	return o.Scope.Lookup(name)
}

func (r *render) Read(name string) (v value.Value, found, stable bool, err error) {
	if v, found = r.scope.Lookup(name); !found {
		return nil, false, false, nil
	}
	v, err = r.resolve(v, r.depth+1, false)
	if undefined, ok := errors.AsType[*py.UndefinedError](err); ok {
		return undefined.Undefined, true, true, nil
	}
	r.tainted = r.tainted || value.Inspect(v)&(value.HoldsUnsafe|value.HoldsLazy) != 0
	if r.run.Mutating {
		v = value.DeepCopy(v)
	}
	return v, true, true, err
}

func (r *render) Peek(string) value.Value                             { return nil }
func (r *render) Open(_ string, raw value.Value) (value.Value, error) { return r.Resolve(raw) }

func (r *render) Global(name string) (value.Value, bool) {
	run := eval.Global(name)
	switch name {
	case "vars":
		return view{r.Templar}, true
	case "omit":
		return value.Omit, true
	case "lookup", "query", "q":
		run = func(args py.Args) (value.Value, error) { return r.lookup(args, name != "lookup") }
	case "now":
		run = func(py.Args) (value.Value, error) { return py.Naive(time.Now()), nil }
	}
	if run == nil {
		return nil, false
	}
	return &py.Function{Name: name, Run: run}, true
}

func (r *render) lookup(args py.Args, wantList bool) (value.Value, error) {
	if len(args.Positional) == 0 {
		return nil, py.TypeErrorf("lookup() needs the name of a lookup")
	}
	options, onError := &value.Dict{}, "strict"
	for _, keyword := range args.Keywords {
		switch keyword.Name {
		case "wantlist":
			wantList = wantList || value.Truthy(keyword.Value)
		case "errors":
			onError = value.Str(keyword.Value)
		default:
			options.Put(keyword.Name, keyword.Value)
		}
	}
	r.tainted = true
	items, err := r.CallLookup(value.Str(args.Positional[0]), slices.Clone(args.Positional[1:]), options)
	switch {
	case err != nil && (onError == "strict" || IsUndefined(err)):
		return nil, err
	case err != nil && !wantList:
		return nil, nil
	case wantList || len(items) == 0:
		return value.MarkUnsafe(value.NewList(items...)), nil
	case !slices.ContainsFunc(items, func(item value.Value) bool { return value.TypeName(item) != "str" }):
		return value.Unsafe(strings.Join(value.Strings(value.NewList(items...)), ",")), nil
	case len(items) == 1:
		return value.MarkUnsafe(items[0]), nil
	}
	return value.MarkUnsafe(value.NewList(items...)), nil
}

func defined(input value.Value, args py.Args) error {
	for _, keyword := range args.Keywords {
		if err := py.Defined(keyword.Value); err != nil {
			return err
		}
	}
	return errors.Join(py.Defined(input), py.Defined(args.Positional...))
}

func (r *render) Filter(site *eval.Site, input value.Value, args py.Args) (value.Value, error) {
	filter := site.Filter
	if filter == nil {
		if test := tests.Find(site.Name); test != nil {
			return r.Test(&eval.Site{Name: site.Name, Test: test}, input, args)
		}
		return nil, fmt.Errorf("template error while templating string: No filter named '%s'", site.Name)
	}
	if err := defined(input, args); err != nil && !filter.TakesUndefined {
		return nil, err
	}
	r.textual = r.textual || site.Printed && filter.Textual
	return filter.Run(r, input, args)
}

func (r *render) Test(site *eval.Site, input value.Value, args py.Args) (bool, error) {
	if site.Test == nil {
		return false, fmt.Errorf("template error while templating string: No test named '%s'", site.Name)
	}
	if err := defined(input, args); err != nil && !site.Test.TakesUndefined {
		return false, err
	}
	return site.Test.Run(r, input, args)
}

func (r *render) Load(name string) (*eval.Template, error) {
	path, err := searchpath.Find(append(r.SearchPath(), r.dir), "templates", name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, &eval.NotFoundError{Message: name}
	}
	text, _, err := r.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return r.engine.compile(source{string(text), r.options, false})
}

func (r *render) Join(out eval.Output) (value.Value, error) {
	if out.Held && out.Only != nil {
		return eval.Spell(out.Only)
	}
	return string(out.Text), nil
}

func (r *render) Settings() *settings.Settings { return r.engine.options.Settings }
func (r *render) VariableNames() []string      { return r.scope.Names() }
func (r *render) HasFilter(name string) bool   { return filters.Find(name) != nil }
func (r *render) HasTest(name string) bool     { return tests.Find(name) != nil }
func (r *render) InLoop() bool                 { return r.inLoop }
func (r *render) Warn(text string)             { r.warn(&event.Warning{Text: text}) }
func (r *render) Deprecate(text string)        { r.warn(&event.Warning{Text: text, Deprecated: true}) }

func (r *render) warn(warning *event.Warning) {
	if r.engine.options.Warn != nil {
		r.engine.options.Warn(warning)
	}
}

func (r *render) RenderFile(path string, o action.RenderOptions, extra *value.Dict, convert bool) (value.Value, error) {
	text, _, err := r.ReadFile(path)
	if err != nil {
		return nil, err
	}
	hostname, _ := os.Hostname()
	variables := value.DictOf("template_path", o.Name, "template_fullpath", path, "template_destpath", o.Dest, "template_host", hostname)
	if _, set := r.scope.Lookup("ansible_managed"); !set {
		variables.Put("ansible_managed", r.Settings().AnsibleManaged)
	}
	inner := r.engine.Bind(overlay{r.scope, variables.Update(extra)}).start(r.depth + 1)
	inner.dir = filepath.Dir(path)
	v, err := inner.template(string(text), eval.Options{Options: syntax.Options{
		BlockStart: o.BlockStart, BlockEnd: o.BlockEnd, VariableStart: o.VariableStart, VariableEnd: o.VariableEnd,
		CommentStart: o.CommentStart, CommentEnd: o.CommentEnd, Newline: o.Newline, TrimBlocks: o.TrimBlocks,
		LstripBlocks: o.LstripBlocks, Do: true, LoopControls: true,
	}}, convert)
	if err != nil {
		return nil, diag.Errorf(diag.Pos{File: path}, "%w", err)
	}
	return v, nil
}

func (r *render) SearchPath() []string {
	dirs, _ := r.scope.Lookup("ansible_search_path")
	dir, _ := r.scope.Lookup("playbook_dir")
	return append(value.Strings(dirs), value.Strings(dir)...)
}

func (r *render) ReadFile(path string) ([]byte, bool, error) {
	return r.engine.options.Loader.Read(path)
}

func (r *render) SelectHosts(pattern string) ([]string, error) {
	return r.engine.options.SelectHosts(pattern)
}

func (r *render) CallFilter(name string, input value.Value, args plugin.Args) (value.Value, error) {
	return r.Filter(&eval.Site{Name: name, Filter: filters.Find(name)}, input, args)
}

func (r *render) CallTest(name string, input value.Value, args plugin.Args) (bool, error) {
	return r.Test(&eval.Site{Name: name, Test: tests.Find(name)}, input, args)
}

func (r *render) CallLookup(name string, terms []value.Value, options *value.Dict) ([]value.Value, error) {
	lookup := lookups.Find(name)
	if lookup == nil {
		return nil, fmt.Errorf("lookup plugin (%s) not found", name)
	}
	if err := py.DeepDefined(value.Tuple(terms)); err != nil && !lookup.TakesUndefined {
		return nil, err
	}
	return lookup.Run(r, terms, options)
}
