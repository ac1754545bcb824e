package eval

import (
	"errors"
	"math/rand/v2"
	"strings"

	"goplay/internal/base/value"
	"goplay/templating/internal/py"
)

// Global returns one of Jinja's own functions, or nil. `dict` is the Host's.
func Global(name string) func(py.Args) (value.Value, error) {
	switch name {
	case "range":
		return makeRange
	case "namespace":
		return func(args py.Args) (value.Value, error) {
			names, err := py.MakeDict(args)
			return &namespace{names: names}, err
		}
	case "cycler":
		return makeCycler
	case "joiner":
		return makeJoiner
	case "lipsum":
		return lipsum
	}
	return nil
}

func makeRange(args py.Args) (value.Value, error) {
	if len(args.Keywords) > 0 || len(args.Positional) == 0 || len(args.Positional) > 3 {
		return nil, py.TypeErrorf("range expected 1 to 3 positional arguments")
	}
	limits := [3]int{0, 0, 1}
	for i, v := range args.Positional {
		var ok bool
		if limits[i], ok = py.AsInt(v); !ok {
			if err := py.Defined(v); err != nil {
				return nil, err
			}
			return nil, py.TypeErrorf("'%s' object cannot be interpreted as an integer", value.TypeName(v))
		}
	}
	if len(args.Positional) == 1 {
		limits[0], limits[1] = 0, limits[0]
	}
	if limits[2] == 0 {
		return nil, py.ValueErrorf("range() arg 3 must not be zero")
	}
	return py.Range{Start: limits[0], Stop: limits[1], Step: limits[2]}, nil
}

type namespace struct {
	names *value.Dict
	// printing is set while String runs, since a namespace may hold itself.
	printing bool
}

func (*namespace) TypeName() string                            { return "Namespace" }
func (n *namespace) Attribute(name string) (value.Value, bool) { return n.names.Get(name) }

func (n *namespace) String() string {
	if n.printing {
		return "<Namespace {...}>"
	}
	n.printing = true
	defer func() { n.printing = false }()
	return "<Namespace " + value.Repr(n.names) + ">"
}

type cycler struct {
	items []value.Value
	at    int
}

func makeCycler(args py.Args) (value.Value, error) {
	c := &cycler{}
	if err := args.Bind("*", &c.items); err != nil {
		return nil, err
	} else if len(c.items) == 0 {
		return nil, errors.New("at least one item has to be provided")
	}
	return c, nil
}

func (*cycler) TypeName() string { return "Cycler" }

func (c *cycler) Attribute(name string) (value.Value, bool) {
	switch name {
	case "next":
		return &py.Function{Name: name, Run: func(args py.Args) (value.Value, error) {
			item := c.items[c.at]
			c.at = (c.at + 1) % len(c.items)
			return item, args.Bind()
		}}, true
	case "reset":
		return &py.Function{Name: name, Run: func(args py.Args) (value.Value, error) {
			c.at = 0
			return nil, args.Bind()
		}}, true
	}
	return value.DictOf("current", c.items[c.at], "items", value.Tuple(c.items), "pos", c.at).Get(name)
}

func makeJoiner(args py.Args) (value.Value, error) {
	var separator, next value.Value = ", ", ""
	err := args.Bind("sep?", &separator)
	return &py.Function{Name: "joiner", Run: func(args py.Args) (value.Value, error) {
		current := next
		next = separator
		return current, args.Bind()
	}}, err
}

func lipsum(args py.Args) (value.Value, error) {
	count, html, least, most := 5, true, 20, 100
	if err := args.Bind("n?", &count, "html?", &html, "min?", &least, "max?", &most); err != nil {
		return nil, err
	}
	if least < 0 || least >= most {
		return nil, py.ValueErrorf("empty range in randrange(%d, %d)", least, most)
	} else if err := py.CheckItems(min(count, py.MaxItems+1) * min(most, py.MaxItems+1)); err != nil {
		return nil, err
	}
	words := strings.Fields("lorem ipsum dolor sit amet consectetur adipiscing elit sed do eiusmod tempor ut labore et magna")
	paragraphs := make([]string, max(0, count))
	for i := range paragraphs {
		chosen := make([]string, least+rand.IntN(most-least))
		for j := range chosen {
			chosen[j] = words[rand.IntN(len(words))]
		}
		paragraphs[i] = py.Capitalize(strings.Join(chosen, " ")) + "."
	}
	if html && count > 0 {
		return "<p>" + strings.Join(paragraphs, "</p>\n<p>") + "</p>", nil
	}
	return strings.Join(paragraphs, "\n\n"), nil
}
