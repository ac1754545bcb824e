package templating

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"goplay/internal/base/diag"
	"goplay/internal/base/names"
	"goplay/internal/base/value"
	"goplay/templating/internal/eval"
	"goplay/templating/internal/lookups"
	"goplay/templating/internal/plugin"
	"goplay/templating/internal/py"
)

// Lookup gives the items of `with_NAME`. It takes the terms as they were written.
func (t *Templar) Lookup(name string, terms value.Value) (items []value.Value, err error) {
	r := t.newRender(&value.Literal{Pos: value.PosOf(terms)}, &program{Template: &eval.Template{}})
	r.inLoop = true
	if items, err = r.loopItems(name, terms); err != nil {
		return nil, t.report(&templateError{err.Error(), r.origin, err})
	}
	return value.Listed(t.engine.taint(value.WithoutTuples(value.NewList(items...)))), nil
}

func (r *render) loopItems(name string, terms value.Value) ([]value.Value, error) {
	lookup, err := r.findLookup(name)
	if err != nil {
		return nil, err
	}
	policy := failOnUndefined
	if lookup.TakesUndefined {
		policy = deferUndefined
	}
	if terms, err = r.resolve(terms, policy); err != nil {
		return nil, err
	}
	list, isList := value.AsItems(terms)
	if !isList {
		list = []value.Value{terms}
	}
	// Older releases hand a dict over as it is, and most lookups then walk its keys.
	if _, isDict := terms.(*value.Dict); isDict && !r.engine.dialect.NativeValues {
		switch short := names.Plugin(name).Within("community.general"); short {
		case "list", "indexed_items", "flattened":
			return nil, fmt.Errorf("with_%s expects a list", short)
		case "items":
			list, _ = py.Iterate(terms)
		}
	}
	items, err := r.runLookup(lookup, list, value.NewDict(0))
	if err != nil {
		return nil, r.engine.pluginFailure("lookup", name, err)
	}
	plain, err := r.storable(value.NewList(items...))
	return value.Listed(plain), err
}

func (r *render) findLookup(name string) (*plugin.Lookup, error) {
	builtIn := lookups.Find(name)
	run, err := r.engine.outside("lookup", name, builtIn != nil)
	switch {
	case err != nil:
		return nil, err
	case run != nil:
		return &plugin.Lookup{Run: func(_ plugin.Context, terms []value.Value, options *value.Dict) ([]value.Value, error) {
			if err := r.Permit(name, false); err != nil {
				return nil, err
			}
			v, err := r.callOutside(run, terms, options)
			if dict, ok := v.(*value.Dict); ok {
				r.bareDict = dict
				return value.ListOf(dict.Names()).Items, err
			}
			return value.Listed(v), err
		}}, nil
	case builtIn != nil:
		return builtIn, nil
	}
	message := fmt.Sprintf("lookup plugin (%s) not found", name)
	if r.engine.dialect.TersePhrases {
		message = fmt.Sprintf("The lookup plugin '%s' was not found.", name)
	}
	return nil, &diag.Error{Message: message, Hint: diag.Suggest(name, lookups.Names())}
}

func (r *render) runLookup(lookup *plugin.Lookup, terms []value.Value, options *value.Dict) ([]value.Value, error) {
	items, err := lookup.Run(r, terms, options)
	return items, cmp.Or(r.unsettled, err)
}

func (r *render) CallLookup(name string, terms []value.Value, options *value.Dict) ([]value.Value, error) {
	lookup, err := r.findLookup(name)
	if err != nil {
		return nil, err
	}
	return r.runLookup(lookup, terms, options.Copy())
}

// lookupFunction is lookup(), and with wantList query().
func (r *render) lookupFunction(args py.Args, wantList bool) (value.Value, error) {
	var name string
	var terms []value.Value
	options := args.KeywordDict()
	args.Keywords = nil // a lookup may have an option called `name`
	if err := args.Bind("name", &name, "*", &terms); err != nil {
		return nil, err
	}
	take := func(key string) value.Value { v, _ := options.Delete(key); return v }
	wantList = value.Truthy(take("wantlist")) || wantList
	trusted := value.Truthy(take("allow_unsafe")) || r.Settings().AllowUnsafeLookups
	onError := value.Str(take("errors"))

	lookup, err := r.findLookup(name)
	if err == nil {
		terms, err = r.evaluateTerms(terms, lookup.TakesUndefined)
	}
	if err != nil {
		return nil, err
	}
	r.root.volatile++
	r.bareDict = nil
	items, err := r.runLookup(lookup, terms, options)
	if r.bareDict != nil && wantList {
		r.tainted = true
		return r.own(r.engine.taint(r.bareDict)), nil
	}
	if err != nil {
		if err = r.lookupFailure(name, err, onError); err != nil || !wantList {
			return nil, err
		}
	}
	found := value.NewList(items...)
	if len(items) == 0 || trusted && !r.engine.dialect.NativeValues {
		return r.own(found), nil
	}
	r.tainted = true
	if wantList {
		return r.own(r.engine.taint(found)), nil
	}
	return r.own(r.engine.taint(joinItems(found))), nil
}

// own returns a value that is the template's own, to change or to tell from others.
func (r *render) own(v value.Value) value.Value {
	if r.makesCopies() {
		return value.DeepCopy(v)
	}
	return v
}

// disarm returns a value that the template made, in a form that is safe to hand to whatever resolves templates.
func (r *render) disarm(v value.Value) value.Value {
	// A copy, since what a container remembers of its items is stale once they change.
	v = value.WithoutMarkup(r.own(v))
	if !r.tainted || value.Survey(v)&value.HoldsTextual == 0 {
		return v
	}
	return value.MapLeaves(v, false, func(leaf value.Value) value.Value {
		if isTextual(leaf) {
			return value.MarkUnsafe(leaf)
		}
		return leaf
	})
}

// evaluateTerms renders the templates that the user wrote inside a lookup's terms.
func (r *render) evaluateTerms(terms []value.Value, takesUndefined bool) ([]value.Value, error) {
	native := r.engine.dialect.NativeValues
	policy := failOnUndefined
	if takesUndefined && native {
		policy = deferUndefined
	}
	all := r.disarm(value.Tuple(terms))
	switch marks := value.Survey(all); {
	case native && marks&value.HoldsTemplate != 0 && !r.Settings().AllowEmbeddedTemplates:
		all = value.Plain(all)
	case native && marks&value.HoldsTemplate != 0:
		r.warnOfEmbeddedTemplate()
	case !native && !r.tainted && marks&value.HoldsInertTemplate != 0:
		all = asComputed(all, r.position())
	}
	all, err := r.resolve(all, policy)
	if err != nil {
		return nil, err
	}
	return value.Listed(r.receive(all)), nil
}

// joinItems gives lookup()'s value: texts with commas between them, a lone item, or else the list.
func joinItems(found *value.List) value.Value {
	if len(found.Items) == 1 {
		return found.Items[0]
	}
	for _, item := range found.Items {
		if !value.IsStr(item) {
			return found
		}
	}
	return strings.Join(value.Strings(found), ",")
}

// lookupFailure words a lookup's error, and returns it unless `errors` says otherwise.
func (r *render) lookupFailure(name string, err error, onError string) error {
	if _, unknown := errors.AsType[*value.Unknown](err); unknown || IsUndefined(err) || py.IsKind(err, "RecursionError") {
		return err
	}
	if r.engine.dialect.TersePhrases {
		err = r.engine.pluginFailure("lookup", name, err)
	} else if !py.IsKind(err, "LookupError") {
		err = &phrasedError{fmt.Sprintf("An unhandled exception occurred while running the lookup plugin '%s'. "+
			"Error was a <class '%s'>, original message: %v", name, className(err), err), err}
	}
	switch onError {
	case "warn":
		r.Warn(err.Error())
	case "ignore":
	default:
		return err
	}
	return nil
}

func className(err error) string {
	if e, ok := err.(*py.Error); ok { //nolint:errorlint // once wrapped, it is one of Ansible's
		return e.Kind
	}
	if fault, ok := errors.AsType[*templateError](err); ok && fault.message == fault.cause.Error() {
		if e, ok := errors.AsType[*py.Error](err); ok {
			return e.Kind
		}
	}
	return "ansible.errors.AnsibleError"
}
