package templating

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync"
	"time"

	"goplay/internal/base/diag"
	"goplay/internal/base/names"
	"goplay/internal/base/value"
	"goplay/internal/format/settings"
	"goplay/internal/py/pytime"
	"goplay/templating/internal/eval"
	"goplay/templating/internal/filters"
	"goplay/templating/internal/plugin"
	"goplay/templating/internal/py"
	"goplay/templating/internal/tests"
)

// outside returns the plugin from outside that answers to name, or nil.
func (e *Engine) outside(kind, name string, builtIn bool) (Plugin, error) {
	if e.options.Plugins == nil {
		return nil, nil
	}
	return e.options.Plugins.Plugin(kind, name, builtIn)
}

// pluginException is an error of a Plugin's that says what Python raised.
type pluginException interface {
	error
	Class() string
	// Undefined is the undefined value that was used, or nil.
	Undefined() *value.Undefined
}

// callFunction calls a filter or a test from outside.
func (r *render) callFunction(name string, run Plugin, input value.Value, args py.Args) (value.Value, error) {
	if err := r.reaches(ReachFunction, name); err != nil {
		return nil, err
	}
	return r.callOutside(run, append([]value.Value{input}, args.Positional...), args.KeywordDict())
}

func (r *render) callOutside(run Plugin, positional []value.Value, keywords *value.Dict) (_ value.Value, err error) {
	r.root.volatile++
	plain := func(v value.Value) value.Value {
		if _, undefined := v.(*value.Undefined); !undefined && err == nil {
			v, err = py.Data(r.disarm(v))
		}
		return v
	}
	args := make([]value.Value, len(positional))
	for i, v := range positional {
		args[i] = plain(v)
	}
	if keywords = keywords.Map(plain); err != nil {
		return nil, err
	}
	v, err := run(&r.Templar, args, keywords)
	if raised, ok := errors.AsType[pluginException](err); ok && raised.Undefined() != nil {
		return nil, py.Defined(raised.Undefined())
	} else if ok && raised.Class() == "AnsibleLookupError" {
		return nil, py.Errorf("LookupError", "%v", err)
	}
	return r.receive(v), err
}

// admit refuses undefined operands, unless the plugin takes them. An inline `if` that gave nothing counts as "".
func (e *Engine) admit(takesUndefined, takesSealed bool, input value.Value, args py.Args) (value.Value, error) {
	input, err := e.operandFor(input, takesSealed)
	if err != nil {
		return nil, err
	}
	if takesUndefined {
		return input, nil
	}
	for _, k := range args.Keywords {
		if err := py.Defined(k.Value); err != nil {
			return nil, err
		}
	}
	if input == py.Blank {
		input = ""
	} else if err := py.Defined(input); err != nil {
		return nil, err
	}
	return input, py.Defined(args.Positional...)
}

// Filter applies the filter at a site.
func (r *render) Filter(site *eval.Site, input value.Value, args py.Args) (value.Value, error) {
	v, err := r.applyFilter(site.Name, site.Filter, input, args)
	if r.engine.dialect.ConvertWholeText && r.isTextFilter(site.Filter, args.Name) {
		r.staysText = r.staysText || endsPrint().MatchString(site.Template.Source[site.Offset:])
	}
	return v, err
}

// endsPrint matches from a filter's name to the braces that close its expression.
var endsPrint = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w.]+(\([^|]*\))?\s*\)?\s*-?}}`) })

func (r *render) isTextFilter(filter *plugin.Filter, name string) bool {
	if listed := r.engine.options.Settings.StringTypeFilters; listed != nil {
		return (r.style == convertedText || r.style == evaluatedText) && slices.Contains(listed, name)
	}
	return filter != nil && filter.Textual
}

func (r *render) CallFilter(name string, input value.Value, args py.Args) (value.Value, error) {
	args.Name = names.Plugin(name).Short()
	return r.applyFilter(name, filters.Find(name), input, args)
}

func (r *render) CallPython(kind, name string, positional []value.Value, keywords *value.Dict) (value.Value, bool, error) {
	run, err := r.engine.outside(kind, name, false)
	if run == nil || err != nil {
		return nil, false, err
	}
	v, err := r.callOutside(run, positional, keywords)
	return v, true, err
}

func (r *render) applyFilter(name string, builtIn *plugin.Filter, input value.Value, args py.Args) (v value.Value, err error) {
	run, err := r.engine.outside("filter", name, builtIn != nil)
	switch {
	case err != nil:
		return nil, err
	case run != nil:
		return r.callFunction(name, run, input, args)
	case builtIn == nil && r.HasTest(name):
		r.Deprecate(fmt.Sprintf("Using tests as filters is deprecated. Instead of using `result|%s` use `result is %s`.", name, name))
		return r.CallTest(name, input, args)
	case builtIn == nil:
		return nil, r.engine.unknownPlugin("filter", name)
	}
	if r.tracked != nil {
		r.tracked.pass(value.NewList(args.Positional...))
		r.tracked.pass(args.KeywordDict())
	}
	if builtIn.Volatile {
		r.root.volatile++
	}
	if input, err = r.engine.admit(builtIn.TakesUndefined, builtIn.TakesSealed, input, args); err != nil {
		return nil, err
	}
	if v, err = builtIn.Run(r, input, args); err != nil {
		return nil, r.engine.pluginFailure("filter", name, err)
	}
	if text, ok := value.AsString(v); ok && r.style.convertible(text) && r.isTextFilter(builtIn, args.Name) &&
		(r.style == evaluatedText || !r.engine.dialect.ConvertWholeText) {
		return textual(text), nil
	}
	return v, nil
}

// Test applies the test at a site.
func (r *render) Test(site *eval.Site, input value.Value, args py.Args) (value.Value, error) {
	return r.applyTest(site.Name, site.Test, input, args)
}

func (r *render) CallTest(name string, input value.Value, args py.Args) (bool, error) {
	args.Name = names.Plugin(name).Short()
	return r.applyTest(name, tests.Find(name), input, args)
}

func (r *render) applyTest(name string, builtIn *plugin.Test, input value.Value, args py.Args) (holds bool, err error) {
	run, err := r.engine.outside("test", name, builtIn != nil)
	switch {
	case err != nil:
		return false, err
	case run != nil:
		v, err := r.callFunction(name, run, input, args)
		return value.Truthy(v), err
	case builtIn == nil:
		return false, r.engine.unknownPlugin("test", name)
	}
	if input, err = r.engine.admit(builtIn.TakesUndefined, builtIn.TakesSealed, input, args); err != nil {
		return false, err
	}
	if holds, err = builtIn.Run(r, input, args); err != nil {
		return false, r.engine.pluginFailure("test", name, err)
	}
	return holds, nil
}

func (r *render) HasFilter(name string) bool {
	return filters.Find(name) != nil || r.hasOutside("filter", name)
}
func (r *render) HasTest(name string) bool {
	return tests.Find(name) != nil || r.hasOutside("test", name)
}

// hasOutside counts a plugin that fails to load, so that calling it reports why.
func (r *render) hasOutside(kind, name string) bool {
	run, err := r.engine.outside(kind, name, false)
	return run != nil || err != nil
}

// Global returns one of the functions that every template sees, or `omit`.
func (r *render) Global(name string) (value.Value, bool) {
	run := eval.Global(name)
	switch name {
	case "omit":
		return value.Omit, true
	case "lookup":
		run = func(args py.Args) (value.Value, error) { return r.lookupFunction(args, false) }
	case "query", "q":
		run = func(args py.Args) (value.Value, error) { return r.lookupFunction(args, true) }
	case "now":
		r.root.volatile++
		run = func(args py.Args) (value.Value, error) {
			if err := r.reaches(ReachClock, name); err != nil {
				return nil, err
			}
			return now(args)
		}
	case "lipsum":
		r.root.volatile++
	case "undef":
		run = undef
	case "dict":
		return &py.DictType{Function: py.Function{Name: name, Run: r.engine.makeDict}}, true
	}
	if run == nil {
		return nil, false
	}
	return &py.Function{Name: name, Run: run}, true
}

func (e *Engine) makeDict(args py.Args) (value.Value, error) {
	if e.dialect.LazyContainers && len(args.Positional) > 0 {
		// Copying a mapping reads each of its values.
		mapping, _ := args.Positional[0].(*value.Dict)
		for _, v := range mapping.All() {
			if err := py.Defined(v); err != nil {
				return nil, err
			}
		}
	}
	return py.MakeDict(args)
}

func now(args py.Args) (value.Value, error) {
	var utc bool
	var format string
	err := args.Bind("utc?", &utc, "fmt?", &format)
	moment := py.LocalTime(time.Now())
	if utc {
		moment = py.Naive(time.Now().UTC())
	}
	if format != "" {
		return pytime.Strftime(moment.Time, false, format), err
	}
	return moment, err
}

func undef(args py.Args) (value.Value, error) {
	var hint value.Value
	err := args.Bind("hint?", &hint)
	if !value.Truthy(hint) {
		hint = "Mandatory variable has not been overridden"
	}
	return &value.Undefined{Message: value.Str(hint)}, err
}

func (r *render) Settings() *settings.Settings { return r.engine.options.Settings }
func (r *render) InLoop() bool                 { return r.inLoop }
func (r *render) Warn(text string)             { r.engine.warn(r.position(), text, false) }
func (r *render) Deprecate(text string)        { r.engine.warn(r.position(), text, true) }

func (r *render) position() diag.Pos {
	if r.origin != nil {
		return r.origin.Pos
	}
	return diag.Pos{File: r.program.File}
}

func (r *render) ReadFile(path string) (content []byte, wasVault bool, err error) {
	if err := r.reaches(ReachFile, path); err != nil {
		return nil, false, err
	}
	return r.readFile(path)
}

func (r *render) Settled(path string) error {
	if err := r.reaches(ReachPath, path); err != nil {
		return err
	}
	loader, plans := r.engine.options.Loader.(interface{ Settled(string) error })
	if !plans {
		return nil
	}
	err := loader.Settled(path)
	r.unsettled = cmp.Or(r.unsettled, err)
	return err
}

func (r *render) SelectHosts(pattern string) ([]string, error) {
	if r.engine.options.SelectHosts == nil {
		return nil, errors.New("there is no inventory to select hosts from")
	}
	return r.engine.options.SelectHosts(pattern)
}

func (t *Templar) searchPath() []string {
	if dirs, _ := t.scope.Lookup("ansible_search_path"); value.Truthy(dirs) {
		return value.Strings(dirs)
	}
	return []string{t.baseDir()}
}

func (t *Templar) baseDir() string {
	if dir, found := t.scope.Lookup("playbook_dir"); found {
		return value.Str(dir)
	}
	return "."
}

func (r *render) SearchPath() []string { return r.searchPath() }
