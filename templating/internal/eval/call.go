package eval

import (
	"slices"

	"goplay/internal/base/names"
	"goplay/internal/base/value"
	"goplay/templating/internal/py"
	"goplay/templating/internal/syntax"
)

type arguments func(*frame) (py.Args, error)

func (c *compiler) arguments(name string, n syntax.Args) arguments {
	positional, flat := c.foldScalars(n.Positional)
	if values, ok := c.foldScalars(n.Keywords); ok && flat && n.Rest == nil && n.RestKeywords == nil {
		fixed := py.Args{Name: name, Positional: positional, Keywords: keywords(n.Names, values)}
		return func(*frame) (py.Args, error) { return fixed, nil }
	}
	all, count := c.expressions(slices.Concat(n.Positional, n.Keywords)), len(n.Positional)
	plain := func(f *frame) (py.Args, error) {
		values, err := f.evaluate(all)
		if err != nil {
			return py.Args{}, err
		}
		return py.Args{Name: name, Positional: values[:count:count], Keywords: keywords(n.Names, values[count:])}, nil
	}
	if n.Rest == nil && n.RestKeywords == nil {
		return plain
	}
	rest, restKeywords := constant(value.Tuple{}), constant(value.NewDict(0))
	if n.Rest != nil {
		rest = c.expression(n.Rest)
	}
	if n.RestKeywords != nil {
		restKeywords = c.expression(n.RestKeywords)
	}
	return func(f *frame) (py.Args, error) {
		args, err := plain(f)
		if err != nil {
			return args, err
		}
		list, dict, err := f.both(rest, restKeywords)
		if err != nil {
			return args, err
		}
		return spread(args, list, dict)
	}
}

func keywords(keys []string, values []value.Value) []py.Keyword {
	if len(keys) == 0 {
		return nil
	}
	pairs := make([]py.Keyword, len(keys))
	for i, name := range keys {
		pairs[i] = py.Keyword{Name: name, Value: values[i]}
	}
	return pairs
}

// spread adds *list and **dict to args.
func spread(args py.Args, list, dict value.Value) (py.Args, error) {
	items, err := py.Iterate(list)
	if err != nil {
		return args, err
	}
	args.Positional = append(args.Positional, items...)
	if err := py.Defined(dict); err != nil {
		return args, err
	}
	named, ok, err := py.AsDict(dict)
	if !ok {
		return args, py.TypeErrorf("argument after ** must be a mapping, not %s", value.TypeName(dict))
	}
	for key, item := range named.All() {
		name, ok := value.AsString(key)
		if !ok {
			return args, py.TypeErrorf("keywords must be strings")
		} else if _, repeated := args.Keyword(name); repeated {
			return args, py.TypeErrorf("%s() got multiple values for keyword argument '%s'", args.Name, name)
		}
		args.Keywords = append(args.Keywords, py.Keyword{Name: name, Value: item})
	}
	return args, err
}

func (f *frame) operands(subject expression, argsOf arguments) (v value.Value, args py.Args, err error) {
	if v, err = subject(f); err == nil {
		args, err = argsOf(f)
	}
	return v, args, err
}

// settle gives the outcome of a call, a filter or a test. A lazy one that failed is an error only once it is used.
func (f *frame) settle(v value.Value, err error, offset int, lazy bool) (value.Value, error) {
	if err == nil {
		return v, nil
	}
	_, raisedInside := err.(*Fault) //nolint:errorlint // by a macro's body
	if !lazy || raisedInside || py.IsKind(err, "MemoryError") || py.IsKind(err, "RecursionError") {
		return nil, f.fault(offset, err)
	} else if u, ok := err.(*py.UndefinedError); ok { //nolint:errorlint // a wrapped one has more to say
		return u.Undefined, nil
	}
	return &value.Undefined{Message: err.Error(), Cause: f.fault(offset, err)}, nil
}

func (c *compiler) call(n *syntax.Call) expression {
	if method, ok := n.Callee.(*syntax.Attribute); ok {
		return c.methodCall(method, n.Args)
	}
	name := "function"
	if callee, ok := n.Callee.(*syntax.Name); ok {
		name = callee.Name
	}
	if name == "lookup" || name == "query" || name == "q" {
		c.noteLookup(n.Args)
		c.inLookup++
		defer func() { c.inLookup-- }()
	}
	callee, argsOf, offset := c.expression(n.Callee), c.arguments(name, n.Args), n.Callee.Offset()
	lazy := c.Lazy
	return func(f *frame) (value.Value, error) {
		v, args, err := f.operands(callee, argsOf)
		if lazy && err == nil {
			if u := undefinedOperand(v, args); u != nil {
				return u, nil
			}
		}
		if err != nil {
			return nil, f.fault(offset, err)
		}
		v, err = f.invoke(v, args)
		return f.settle(v, err, offset, lazy)
	}
}

func (c *compiler) noteLookup(args syntax.Args) {
	if len(args.Positional) > 0 {
		if name, ok := args.Positional[0].(*syntax.Constant); ok {
			c.template.Lookups = append(c.template.Lookups, Mention{value.Str(name.Value), name.Offset(), writtenTexts(args)[1:]})
		}
	}
}

// writtenTexts gives the text of each positional argument that is written out, and "" for any other.
func writtenTexts(args syntax.Args) []string {
	texts := make([]string, len(args.Positional))
	for i, argument := range args.Positional {
		if constant, ok := argument.(*syntax.Constant); ok {
			texts[i], _ = value.AsString(constant.Value)
		}
	}
	return texts
}

func (f *frame) invoke(callee value.Value, args py.Args) (value.Value, error) {
	// The compiler didn't see this one coming, so the receiver may be shared with other hosts.
	if method, ok := callee.(*py.Function); ok && !f.run.Mutating && py.Mutates(method.Name) {
		return nil, py.TypeErrorf("a method that changes its list or dict must be named in the template, as in x.%s(…)", method.Name)
	}
	return py.Call(callee, args)
}

func (c *compiler) methodCall(n *syntax.Attribute, nodes syntax.Args) expression {
	c.noteMutation(n.Name)
	owner, argsOf, offset := c.owner(n.Owner), c.arguments(n.Name, nodes), n.Offset()
	modern, lazy, listsViews := "", c.Lazy, c.ListsViews
	if c.Python2 {
		modern = map[string]string{"iteritems": "items", "iterkeys": "keys", "itervalues": "values", "has_key": "__contains__"}[n.Name]
	}
	return func(f *frame) (value.Value, error) {
		v, args, err := f.operands(owner, argsOf)
		if err != nil {
			return nil, f.fault(offset, err)
		}
		v, err = f.callMethod(v, args, modern, lazy)
		if view, isView := v.(py.View); isView && listsViews {
			v = value.NewList(view.Items...)
		}
		return f.settle(v, err, offset, lazy)
	}
}

// callMethod calls the method that args names. On a dict, modern takes its place if it is set.
func (f *frame) callMethod(owner value.Value, args py.Args, modern string, lazy bool) (value.Value, error) {
	if u, ok := owner.(unopened); ok && args.Name == "get" && len(args.Positional) > 0 && value.TypeName(u.raw) == "dict" {
		if item, found, err := f.part(u, args.Positional[0]); err != nil {
			return nil, err
		} else if found {
			return f.open(item)
		}
	}
	owner, err := f.open(owner)
	if err != nil {
		return nil, err
	}
	if modern != "" && py.FindMethod(owner, "keys") != nil {
		args.Name = modern
	}
	if method := py.FindMethod(owner, args.Name); method != nil && (!lazy || undefinedOperand(nil, args) == nil) {
		return method(owner, args)
	}
	callee, err := py.GetAttr(owner, args.Name)
	if err != nil {
		return nil, err
	} else if u := undefinedOperand(callee, args); lazy && u != nil {
		return u, nil
	}
	return f.invoke(callee, args)
}

// undefinedOperand returns the undefined value that a lazy call gives in place of calling, or nil.
func undefinedOperand(callee value.Value, args py.Args) *value.Undefined {
	if u, ok := callee.(*value.Undefined); ok {
		return u
	} else if _, isMacro := callee.(*macro); isMacro {
		return nil
	}
	for _, v := range args.Positional {
		if u, ok := v.(*value.Undefined); ok {
			return u
		}
	}
	for _, k := range args.Keywords {
		if u, ok := k.Value.(*value.Undefined); ok {
			return u
		}
	}
	return nil
}

func (c *compiler) site(n *syntax.Filter) (*Site, expression, arguments) {
	input := c.expression(n.Input)
	site := &Site{Template: c.template, Name: n.Name, Offset: n.Offset(), Conditional: c.conditional > 0, Arguments: writtenTexts(n.Args)}
	c.template.Sites = append(c.template.Sites, site)
	return site, input, c.arguments(names.Plugin(n.Name).Short(), n.Args)
}

func (c *compiler) filter(n *syntax.Filter) expression {
	lazy := c.Lazy
	site, input, argsOf := c.site(n)
	return func(f *frame) (value.Value, error) {
		v, args, err := f.operands(input, argsOf)
		if err != nil {
			return nil, f.fault(site.Offset, err)
		}
		v, err = f.run.Host.Filter(site, v, args)
		return f.settle(v, err, site.Offset, lazy)
	}
}

func (c *compiler) test(n *syntax.Test) expression {
	lazy := c.Lazy
	site, input, argsOf := c.site((*syntax.Filter)(n))
	site.IsTest = true
	return func(f *frame) (value.Value, error) {
		v, args, err := f.operands(input, argsOf)
		if err != nil {
			return nil, f.fault(site.Offset, err)
		}
		v, err = f.run.Host.Test(site, v, args)
		return f.settle(v, err, site.Offset, lazy)
	}
}
