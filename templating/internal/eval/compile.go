package eval

import (
	"sync/atomic"

	"goplay/internal/base/value"
	"goplay/templating/internal/syntax"
)

type (
	expression func(*frame) (value.Value, error)
	statement  func(*frame) error
)

// Options say how to compile a template. They can be compared.
type Options struct {
	syntax.Options
	// Lazy evaluates only the part of a variable that is read, and makes a call undefined if one of its operands is.
	Lazy bool
	// ListsViews makes a list of a dict's keys, values or items.
	ListsViews bool
	// Python2 lets dicts answer iteritems, iterkeys, itervalues and has_key.
	Python2 bool
	// Escapes says that the dialect honours `autoescape`.
	Escapes bool
	// Embedded renders a string constant that holds a template. Sealed keeps such constants inert even for lookups.
	Embedded, Sealed bool
}

// Template is compiled, and safe for concurrent use.
type Template struct {
	// Source is normalised, and all offsets refer to it.
	Source string
	// File is for the Host to fill in, if the template is one.
	File  string
	Sites []*Site
	// Variables and Lookups list what the template names and doesn't define.
	Variables, Lookups []Mention

	root       *function
	body       statement
	expression expression
	blocks     map[string]*block
	inherits   bool
	mutates    bool
	references []*reference
	// lastSize is that of the last output, which the next is likely to have too.
	lastSize atomic.Int64
}

// Mention is a name and where it stands.
type Mention struct {
	Name   string
	Offset int
	// Arguments holds a lookup's terms: the text of each that is written out, and "" for any other.
	Arguments []string
}

type compiler struct {
	Options
	template *Template
	scope    *scope
	// conditional counts the branches around the node, inLookup the calls of lookups.
	conditional, inLookup int
	inLoop                bool
	// extended says that an `extends` has been seen, which may silence the output after it.
	extended bool
	// snapshots wait for the scopes to be complete.
	snapshots []*snapshot
}

func newCompiler(source string, options Options) *compiler {
	c := &compiler{Options: options, template: &Template{Source: source, root: &function{}}}
	c.scope = &scope{function: c.template.root, topLevel: true}
	return c
}

// Compile compiles a normalised template, from an offset on.
func Compile(source string, from int, options Options) (t *Template, err error) {
	defer syntax.Catch(&err)
	body, err := syntax.Parse(source, from, options.Options)
	if err != nil {
		return nil, err
	}
	c := newCompiler(source, options)
	c.template.body = c.statements(body)
	c.link()
	return c.template, nil
}

// CompileExpression compiles a normalised expression without delimiters.
func CompileExpression(source string, options Options) (t *Template, err error) {
	defer syntax.Catch(&err)
	tree, err := syntax.ParseExpression(source, options.Options)
	if err != nil {
		return nil, err
	}
	c := newCompiler(source, options)
	c.template.expression = c.expression(tree)
	c.link()
	return c.template, nil
}

// firstMention returns where the variable that gave u stands, or else fallback.
func (t *Template) firstMention(u *value.Undefined, fallback int) int {
	for _, r := range t.references {
		if r.missing == u {
			return r.offset
		}
	}
	return fallback
}
