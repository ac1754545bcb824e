package templating

import (
	"fmt"
	"math/big"
	"strings"

	"goplay/internal/base/value"
	"goplay/templating/internal/eval"
	"goplay/templating/internal/py"
)

// Limits on templates that evaluate other templates.
const (
	maxRenderDepth = 200
	maxRenders     = 5_000_000
)

// render is one evaluation of one template. It is the evaluator's Host and the plugins' Context.
type render struct {
	// bareDict is what the last lookup from outside returned, if that was a dict in place of a list.
	bareDict *value.Dict
	// Templar evaluates what this render reads.
	Templar
	run eval.Run
	// origin is the text as the user wrote it, and is nil for a file.
	origin  *value.Literal
	program *program
	style   style
	// outer is the render that waits for this one, and root the outermost.
	outer, root *render
	depth       int32
	// tainted says that text from a host or a lookup has been read.
	tainted bool
	// staysText says that the output must not be read as a list or a dict.
	staysText bool
	inLoop    bool
	// tracked is set if this template writes YAML, or one that waits for it does.
	tracked *identities
	// unsettled is the first error of Settled.
	unsettled error
	// includePath lists the folders in which other templates are found, if this is a file.
	includePath []string

	// Only a root counts the renders, and the calls that might give another result next time.
	renders, volatile int32
	// Only a keeper has values.
	values map[string]value.Value
}

func (t *Templar) newRender(origin *value.Literal, p *program) *render {
	r, _ := t.engine.idle.Get().(*render)
	if r == nil {
		r = &render{}
	}
	r.Templar, r.origin, r.program, r.outer = *t, origin, p, t.caller
	r.caller, r.root, r.run.Host = r, r, r
	if r.outer != nil {
		r.root, r.depth = r.outer.root, r.outer.depth+1
		r.tracked = r.outer.tracked
	}
	if p.writesYAML && r.tracked == nil {
		r.tracked = newIdentities()
	}
	r.run.FreshLists = r.tracked != nil
	if r.keeper == nil {
		r.keeper = r
	}
	r.setStyle(t.engine.style)
	return r
}

// release lets a finished render be used again, unless a plugin or another render may still know it.
func (r *render) release() {
	if engine := r.engine; r.outer == nil && r.volatile == 0 {
		*r = render{}
		engine.idle.Put(r)
	}
}

// begin gives the error that keeps the render from starting, if there is one.
func (r *render) begin() error {
	for outer := r.outer; outer != nil && r.origin != nil; outer = outer.outer {
		if outer.origin == r.origin && outer.keeper == r.keeper {
			return r.recursion()
		}
	}
	if r.depth > maxRenderDepth {
		return r.recursion()
	}
	if r.root.renders++; r.root.renders > maxRenders {
		return py.Errorf("RecursionError", "evaluating more than %d variables is past the limit for a template", maxRenders)
	}
	return r.ready(r.program)
}

func (r *render) recursion() error {
	if r.engine.dialect.TersePhrases {
		return py.Errorf("RecursionError", "Recursive loop detected in template: maximum recursion depth exceeded")
	}
	return py.Errorf("RecursionError", "recursive loop detected in template string: %s. maximum recursion depth exceeded", r.program.Source)
}

// end words the error of a render, and turns a panic into one.
func (r *render) end(err *error, what string) {
	if caught := recover(); caught != nil {
		*err = fmt.Errorf("goplay failed on this %s, which is a bug: %v", what, caught)
	}
	if *err != nil {
		*err = r.failure(*err, what)
	}
}

// template runs the program as a template.
func (r *render) template() (v value.Value, err error) {
	defer r.end(&err, "template")
	if err = r.begin(); err != nil {
		return nil, err
	}
	out, err := r.run.Render(r.program.Template)
	if err != nil {
		return nil, err
	}
	if v, err = r.result(out); err != nil {
		return nil, err
	}
	return r.mark(v), nil
}

// expression runs the program as an expression, and passes its value through finish.
func (r *render) expression(finish func(*render, value.Value) (value.Value, error)) (v value.Value, err error) {
	defer r.end(&err, "expression")
	if err = r.begin(); err == nil {
		v, err = r.run.Evaluate(r.program.Template)
	}
	if err != nil {
		return nil, err
	}
	return finish(r, v)
}

// undefinedPolicy says what becomes of a template that is undefined.
type undefinedPolicy int

const (
	failOnUndefined undefinedPolicy = iota
	keepUndefinedSource
	// These leave a *value.Undefined in place of a secret that can't be opened, of anything undefined, and of any error.
	deferSecrets
	deferUndefined
	deferErrors
)

func (t *Templar) resolve(v value.Value, policy undefinedPolicy) (value.Value, error) {
	if value.Survey(v)&t.engine.pending == 0 {
		if t.identities() != nil {
			return value.DeepCopy(v), nil
		}
		return v, nil
	}
	resolved, err := t.resolvePending(v, policy)
	if err != nil {
		return nil, err
	}
	return resolved, py.CheckSize(resolved)
}

func (t *Templar) resolvePending(v value.Value, policy undefinedPolicy) (value.Value, error) {
	switch v := v.(type) {
	case *value.List:
		items, err := t.resolveItems(v.Items, policy)
		return &value.List{Items: items, Pos: v.Pos}, err
	case value.Tuple:
		items, err := t.resolveItems(v, policy)
		if t.engine.dialect.ReadsTuplesAsLists {
			return value.NewList(items...), err
		}
		return value.Tuple(items), err
	case *value.Dict:
		var err error
		resolved := v.Map(func(item value.Value) value.Value {
			if err == nil {
				item, err = t.resolve(item, policy)
			}
			return item
		})
		return resolved, err
	}
	resolved, err := t.resolveLeaf(v)
	switch {
	case err == nil:
	case policy == keepUndefinedSource && IsUndefined(err):
		return v, nil
	case isSealed(err) && (policy == deferSecrets || policy == keepUndefinedSource && t.caller != nil),
		policy == deferUndefined && IsUndefined(err), policy == deferErrors && !py.IsKind(err, "MemoryError"):
		return deferred(err), nil
	}
	return resolved, err
}

// deferred stands for a value that can't be had, and raises err once it is used.
func deferred(err error) *value.Undefined {
	return &value.Undefined{Message: err.Error(), Cause: err}
}

func (t *Templar) resolveItems(raw []value.Value, policy undefinedPolicy) ([]value.Value, error) {
	items := make([]value.Value, 0, len(raw))
	for _, item := range raw {
		item, err := t.resolve(item, policy)
		if err != nil {
			return nil, err
		}
		if !t.engine.dialect.NativeValues || !value.IsOmit(item) {
			items = append(items, item)
		}
	}
	return items, nil
}

func (t *Templar) resolveLeaf(v value.Value) (value.Value, error) {
	switch v := v.(type) {
	case *value.Literal:
		return t.resolveLiteral(v)
	case *value.Vaulted:
		return t.engine.open(v)
	case value.Mapping:
		if t.caller != nil {
			return py.Data(&watched{v, t.caller})
		}
	}
	return py.Data(v)
}

func (t *Templar) resolveLiteral(text *value.Literal) (value.Value, error) {
	if !t.engine.dialect.NativeValues && !hasDelimiters(text.Text) {
		return text, nil
	}
	p := t.engine.compileText(templateText, text.Text)
	if p.bare == "" {
		return t.renderText(text, p)
	}
	// A variable that is written as a number keeps its type, where any other number becomes text.
	switch raw, found := t.rawVariable(p.bare); raw.(type) {
	case bool, int, float64, *big.Int:
		return raw, nil
	case nil:
		if shown := t.engine.options.Settings.NullRepresentation; found && shown != "" && !t.engine.dialect.NativeValues {
			return shown, nil
		} else if found {
			return nil, nil
		}
	}
	if t.bare == nil {
		return t.renderText(text, p)
	}
	ids := t.identities()
	// Another Scope may give the name another value.
	if ids == nil || t.keeper != t.caller.root {
		return t.renderBare(text, p)
	}
	if v, ok := ids.bare[text.Text]; ok {
		return v, nil
	}
	v, err := t.renderBare(text, p)
	if err == nil && isContainer(v) && !isForeign(v) {
		ids.bare[text.Text] = v
	}
	return v, err
}

// renderBare evaluates "{{ name }}" where the dialect keeps its result.
func (t *Templar) renderBare(text *value.Literal, p *program) (value.Value, error) {
	if v, ok := t.bare.Load(text.Text); ok {
		return v, nil
	}
	r := t.newRender(text, p)
	before := r.root.volatile
	v, err := r.template()
	if err == nil && r.root.volatile != before && !r.tainted {
		t.bare.Store(text.Text, v)
	}
	return v, err
}

func (t *Templar) renderText(text *value.Literal, p *program) (value.Value, error) {
	r := t.newRender(text, p)
	defer r.release()
	return r.template()
}

// hasDelimiters reports whether there is more to a template than a `#jinja2:` header.
func hasDelimiters(text string) bool {
	header, body, _ := strings.Cut(text, "\n")
	if !strings.HasPrefix(header, "#jinja2:") {
		return value.LooksLikeTemplate(text)
	}
	return strings.Contains(header, "_start_string") || value.LooksLikeTemplate(header[1:]+"\n"+body)
}
