package templating

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"goplay/internal/base/value"
	"goplay/templating/internal/eval"
	"goplay/templating/internal/filters"
	"goplay/templating/internal/py"
	"goplay/templating/internal/syntax"
	"goplay/templating/internal/tests"
)

// maxCached bounds a cache, since some texts are computed afresh for each host.
const maxCached = 200_000

type cache[K comparable, V any] struct {
	lock    sync.RWMutex
	entries map[K]V
}

func (c *cache[K, V]) get(key K, compute func() V) V {
	c.lock.RLock()
	v, found := c.entries[key]
	c.lock.RUnlock()
	if found {
		return v
	}
	v = compute()
	c.lock.Lock()
	defer c.lock.Unlock()
	if c.entries == nil || len(c.entries) >= maxCached {
		c.entries = map[K]V{}
	}
	c.entries[key] = v
	return v
}

// textKind says how a text is to be read.
type textKind int

const (
	templateText textKind = iota
	conditionText
	expressionText
	// taintedText is an expression with harmless text from a host in it.
	taintedText
	textKinds
)

// program is a compiled text, or the reason why it can't be compiled.
type program struct {
	*eval.Template
	err     error
	options eval.Options
	// bare is the name in a template that is only "{{ name }}".
	bare string
	// writesYAML says that it uses a filter that can tell equal objects apart.
	writesYAML bool
	// newlines counts those at the end of the source.
	newlines int
	// foreign lists the filters and tests that are not built in, and unknownKeys the header's unknown settings.
	foreign     []*eval.Site
	unknownKeys []string
}

type fileKey struct {
	path, content string
	options       eval.Options
	included      bool
}

func (e *Engine) compileOptions() eval.Options {
	extension := func(name string) bool {
		return slices.ContainsFunc(e.options.Settings.Jinja2Extensions, func(given string) bool {
			return strings.EqualFold(strings.TrimSpace(given), "jinja2.ext."+name)
		})
	}
	return eval.Options{
		Options: syntax.Options{
			TrimBlocks: true, RawQuotes: e.dialect.NativeValues, LeadingZeros: e.dialect.OldJinja,
			Do:           extension("do") || extension("ExprStmtExtension"),
			LoopControls: extension("loopcontrols") || extension("LoopControlExtension"),
		},
		Lazy: e.dialect.LazyContainers, ListsViews: e.dialect.ViewsAreLists,
		Python2: e.dialect.OldJinja, Escapes: e.dialect.OldJinja,
	}
}

func (e *Engine) compileText(kind textKind, text string) *program {
	return e.texts[kind].get(text, func() *program {
		options := e.compileOptions()
		options.RawStrings = kind == templateText || kind == expressionText
		if kind == templateText {
			return compileTemplate(text, "", options, true)
		}
		options.Sealed = kind == taintedText
		options.Embedded = e.dialect.StrictConditions && e.options.Settings.AllowEmbeddedTemplates
		p, source := &program{options: options}, syntax.Normalize(text)
		p.Template, p.err = eval.CompileExpression(source, options)
		return p.link(source, "")
	})
}

func (e *Engine) compileFile(key fileKey) *program {
	return e.files.get(key, func() *program { return compileTemplate(key.content, key.path, key.options, !key.included) })
}

func compileTemplate(text, file string, options eval.Options, withHeader bool) *program {
	p, source, from := &program{options: options, newlines: countNewlines(text)}, syntax.Normalize(text), 0
	if withHeader {
		from, p.unknownKeys, p.err = syntax.ReadHeader(source, &p.options.Options)
	}
	if p.err == nil {
		p.Template, p.err = eval.Compile(source, from, p.options)
	}
	if inner, ok := strings.CutPrefix(strings.TrimSuffix(text, "\n"), "{{"); ok && strings.HasSuffix(inner, "}}") {
		if name := strings.TrimSpace(strings.TrimSuffix(inner, "}}")); py.IsIdentifier(name) {
			p.bare = name
		}
	}
	return p.link(source, file)
}

func countNewlines(text string) int { return len(text) - len(strings.TrimRight(text, "\n")) }

// link finds the built-in filters and tests, or gives a syntax error its place.
func (p *program) link(source, file string) *program {
	if fault, ok := errors.AsType[*syntax.Error](p.err); ok {
		p.Template = &eval.Template{Source: source, File: file}
		p.err = &eval.Fault{Template: p.Template, Offset: fault.Offset, Err: fault}
		return p
	}
	p.File = file
	for _, site := range p.Sites {
		if site.IsTest {
			site.Test = tests.Find(site.Name)
		} else {
			site.Filter = filters.Find(site.Name)
			p.writesYAML = p.writesYAML || site.Filter != nil && site.Filter.SeesIdentity
		}
		if site.Test == nil && site.Filter == nil {
			p.foreign = append(p.foreign, site)
		}
	}
	return p
}

// ready gives the error that keeps p from running, if there is one.
func (r *render) ready(p *program) error {
	if p.err != nil {
		return p.err
	}
	for _, key := range p.unknownKeys {
		if r.engine.dialect.NativeValues {
			return &syntax.Error{Message: fmt.Sprintf("Invalid '#jinja2:' override key %s.", value.Repr(key))}
		}
		r.Warn(fmt.Sprintf("Could not find Jinja2 environment setting to override: %s", value.Repr(key)))
	}
	for _, site := range p.foreign {
		// A collection's plugin that goplay lacks fails only where it is reached.
		if strings.Contains(site.Name, ".") || site.Conditional && r.engine.dialect.NativeValues {
			continue
		}
		if kind := siteKind(site); !r.HasTest(site.Name) && (site.IsTest || !r.HasFilter(site.Name)) {
			return &eval.Fault{Template: p.Template, Offset: site.Offset, Err: r.engine.unknownPlugin(kind, site.Name)}
		}
	}
	return nil
}

func siteKind(site *eval.Site) string {
	if site.IsTest {
		return "test"
	}
	return "filter"
}
