package syntax

import (
	"slices"
	"strings"

	"goplay/internal/base/value"
)

// MaxNesting bounds the depth of a tree, and with it the stack that evaluating it needs.
const MaxNesting = 1000

type parser struct {
	Options
	tokens []token
	depth  int
	// open holds the statements that are waiting for their end tag.
	open []openTag
}

// ParseExpression reads source as one expression, without delimiters.
func ParseExpression(source string, options Options) (tree Node, err error) {
	defer Catch(&err)
	l := lexer{Options: options.withDefaults(), source: source}
	l.code(blockEnd, options.RawStrings, func() bool { return l.at == len(source) })
	l.emit(endOfTemplate, len(source), "")
	p := parser{Options: options, tokens: l.tokens}
	tree = p.tuple(p.expression, false)
	p.expectKind(blockEnd)
	return tree, nil
}

func (p *parser) peek() token { return p.tokens[0] }
func (p *parser) here() At    { return At(p.tokens[0].offset) }

func (p *parser) next() token {
	t := p.tokens[0]
	if t.kind != endOfTemplate {
		p.tokens = p.tokens[1:]
	}
	return t
}

// sees reports whether the tokens ahead are these names or operators.
func (p *parser) sees(words ...string) bool {
	for i, word := range words {
		if t := &p.tokens[i]; t.text != word || t.kind != name && t.kind != operator {
			return false
		}
	}
	return true
}

func (p *parser) seesAny(words ...string) bool {
	return p.sees(p.tokens[0].text) && slices.Contains(words, p.tokens[0].text)
}

func (p *parser) accept(words ...string) bool {
	found := p.sees(words...)
	if found {
		p.tokens = p.tokens[len(words):]
	}
	return found
}

func (p *parser) expect(word string) {
	if !p.accept(word) {
		p.failExpecting(word)
	}
}

func (p *parser) expectKind(k kind) token {
	if p.peek().kind != k {
		p.failExpecting(k.String())
	}
	return p.next()
}

func (p *parser) failExpecting(wanted string) {
	if t := p.peek(); t.kind == endOfTemplate {
		Fail(t.offset, "unexpected end of template, expected '%s'.", wanted)
	}
	Fail(p.peek().offset, "expected token '%s', got '%s'", wanted, p.peek())
}

// deepen counts one more level of the tree. The function that called it restores the depth.
func (p *parser) deepen() {
	if p.depth++; p.depth > MaxNesting {
		Fail(p.peek().offset, "this is nested more than %d deep", MaxNesting)
	}
}

func (p *parser) restore(depth int) { p.depth = depth }

// tuple reads one item, or a tuple of them if there is a comma.
func (p *parser) tuple(item func() Node, inBrackets bool) Node {
	tuple := &Sequence{At: p.here(), Tuple: true}
	for k := p.peek().kind; k != printEnd && k != blockEnd && !p.sees(")"); k = p.peek().kind {
		if tuple.Items = append(tuple.Items, item()); !p.accept(",") {
			if len(tuple.Items) == 1 {
				return tuple.Items[0]
			}
			break
		}
	}
	if len(tuple.Items) == 0 && !inBrackets {
		Fail(p.peek().offset, "Expected an expression, got '%s'", p.peek())
	}
	return tuple
}

func (p *parser) expression() Node {
	defer p.restore(p.depth)
	p.deepen()
	node := p.or()
	for at := p.here(); p.accept("if"); at = p.here() {
		p.deepen()
		conditional := &Conditional{At: at, Then: node, Test: p.or()}
		if p.accept("else") {
			conditional.Else = p.expression()
		}
		node = conditional
	}
	return node
}

func (p *parser) binary(operand func() Node, operators ...string) Node {
	defer p.restore(p.depth)
	node := operand()
	for p.seesAny(operators...) {
		p.deepen()
		t := p.next()
		node = &Binary{At(t.offset), t.text, node, operand()}
	}
	return node
}

func (p *parser) or() Node      { return p.binary(p.and, "or") }
func (p *parser) and() Node     { return p.binary(p.not, "and") }
func (p *parser) sum() Node     { return p.binary(p.concat, "+", "-") }
func (p *parser) product() Node { return p.binary(p.power, "*", "/", "//", "%") }
func (p *parser) power() Node   { return p.binary(p.filtered, "**") }

func (p *parser) not() Node {
	if at := p.here(); p.accept("not") {
		defer p.restore(p.depth)
		p.deepen()
		return &Unary{at, "not", p.not()}
	}
	return p.compare()
}

func (p *parser) compare() Node {
	first := p.sum()
	chain := Compare{At: p.here()}
	for {
		if p.seesAny("==", "!=", "<", "<=", ">", ">=", "in") {
			chain.Operators = append(chain.Operators, p.next().text)
		} else if p.accept("not", "in") {
			chain.Operators = append(chain.Operators, "not in")
		} else if chain.Operators == nil {
			return first
		} else {
			return &Compare{chain.At, slices.Insert(chain.Operands, 0, first), chain.Operators}
		}
		chain.Operands = append(chain.Operands, p.sum())
	}
}

func (p *parser) concat() Node {
	first := p.product()
	if !p.sees("~") {
		return first
	}
	chain := &Concat{p.here(), []Node{first}}
	for p.accept("~") {
		chain.Parts = append(chain.Parts, p.product())
	}
	return chain
}

// filtered reads an operand with the filters, tests and calls after it.
func (p *parser) filtered() Node {
	defer p.restore(p.depth)
	node := p.unary()
	for ; ; p.deepen() {
		switch at := p.here(); {
		case p.accept("|"):
			node = p.filter(node)
		case p.accept("is"):
			node = p.test(node)
		case p.sees("("):
			node = &Call{at, node, p.args()}
		default:
			return node
		}
	}
}

func (p *parser) unary() Node {
	if !p.seesAny("-", "+") {
		return p.postfix(p.primary())
	}
	defer p.restore(p.depth)
	p.deepen()
	t := p.next()
	return &Unary{At(t.offset), t.text, p.unary()}
}

func (p *parser) dottedName() string {
	parts := []string{p.expectKind(name).text}
	for p.accept(".") {
		parts = append(parts, p.expectKind(name).text)
	}
	return strings.Join(parts, ".")
}

func (p *parser) filter(input Node) Node {
	filter := &Filter{At: p.here(), Input: input}
	if filter.Name = p.dottedName(); p.sees("(") {
		filter.Args = p.args()
	}
	return filter
}

func (p *parser) test(input Node) Node {
	negated := p.accept("not")
	test := &Test{At: p.here(), Input: input}
	test.Name = p.dottedName()
	switch k := p.peek().kind; {
	case p.sees("("):
		test.Args = p.args()
	case p.sees("is"):
		Fail(p.peek().offset, "You cannot chain multiple tests with is")
	case k == name && !p.seesAny("else", "or", "and") || k >= integer || p.seesAny("[", "{"):
		test.Args.Positional = []Node{p.postfix(p.primary())}
	}
	if negated {
		return &Unary{test.At, "not", test}
	}
	return test
}

// separated reads items with commas between them, up to and with the closing bracket.
func (p *parser) separated(closing string, item func()) {
	for first := true; !p.accept(closing); first = false {
		if !first {
			if p.expect(","); p.accept(closing) {
				return
			}
		}
		item()
	}
}

func (p *parser) primary() Node {
	at := p.here()
	switch t := p.next(); {
	case t.kind == name:
		if constant, ok := keywordValue(t.text); ok {
			return &Constant{at, constant}
		}
		return &Name{at, t.text}
	case t.kind == text:
		for p.peek().kind == text {
			t.text += p.next().text
		}
		return &Constant{at, t.text}
	case t.kind == integer || t.kind == float:
		return &Constant{at, t.number}
	case t.String() == "(":
		node := p.tuple(p.expression, true)
		p.expect(")")
		return node
	case t.String() == "[":
		list := &Sequence{At: at}
		p.separated("]", func() { list.Items = append(list.Items, p.expression()) })
		return list
	case t.String() == "{":
		dict := &Dict{At: at}
		p.separated("}", func() {
			dict.Keys = append(dict.Keys, p.expression())
			p.expect(":")
			dict.Values = append(dict.Values, p.expression())
		})
		return dict
	default:
		Fail(t.offset, "unexpected '%s'", t)
		return nil
	}
}

func keywordValue(word string) (value.Value, bool) {
	switch word {
	case "true", "True":
		return true, true
	case "false", "False":
		return false, true
	}
	return nil, word == "none" || word == "None"
}

func (p *parser) postfix(node Node) Node {
	defer p.restore(p.depth)
	for ; ; p.deepen() {
		switch at := p.here(); {
		case p.accept("."):
			if t := p.next(); t.kind == name {
				node = &Attribute{At(t.offset), node, t.text}
			} else if t.kind == integer {
				node = &Item{at, node, &Constant{At(t.offset), t.number}}
			} else {
				Fail(t.offset, "expected name or number")
			}
		case p.accept("["):
			node = p.subscript(at, node)
		case p.sees("("):
			node = &Call{at, node, p.args()}
		default:
			return node
		}
	}
}

func (p *parser) subscript(at At, owner Node) Node {
	var limits [3]Node
	if !p.seesAny(":", "]") {
		limits[0] = p.expression()
	}
	if p.sees(":") {
		for i := 1; i < len(limits) && p.accept(":"); i++ {
			if !p.seesAny(":", "]") {
				limits[i] = p.expression()
			}
		}
		p.expect("]")
		return &Slice{at, owner, limits}
	}
	if limits[0] != nil && p.accept("]") {
		return &Item{at, owner, limits[0]}
	}
	keys := &Sequence{At: at, Tuple: true}
	if limits[0] != nil {
		keys.Items = limits[:1]
	}
	for !p.accept("]") {
		p.expect(",")
		keys.Items = append(keys.Items, p.expression())
	}
	return &Item{at, owner, keys}
}

func (p *parser) args() (args Args) {
	p.expect("(")
	p.separated(")", func() {
		at, inOrder := p.peek().offset, args.RestKeywords == nil
		switch {
		case p.accept("*"):
			inOrder = inOrder && args.Rest == nil
			args.Rest = p.expression()
		case p.accept("**"):
			args.RestKeywords = p.expression()
		case p.peek().kind == name && p.sees(p.peek().text, "="):
			keyword := p.next().text
			if p.next(); slices.Contains(args.Names, keyword) {
				Fail(at, "keyword argument repeated: %s", keyword)
			}
			args.Names, args.Keywords = append(args.Names, keyword), append(args.Keywords, p.expression())
		default:
			inOrder = inOrder && args.Rest == nil && args.Names == nil
			args.Positional = append(args.Positional, p.expression())
		}
		if !inOrder {
			Fail(at, "invalid syntax for function call expression")
		}
	})
	return args
}
