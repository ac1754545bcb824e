// Package jmespath evaluates JMESPath (jmespath.org/specification.html) on goplay's values.
//
// The Go libraries work on unordered maps and float64, so they would shuffle keys and turn 80 into 80.0.
package jmespath

import (
	"cmp"
	"fmt"

	"goplay/internal/base/value"
)

// query is a compiled expression.
type query func(value.Value) (value.Value, error)

// Search evaluates expression on plain data.
func Search(expression string, data value.Value) (value.Value, error) {
	tokens, err := tokenize(expression)
	if err != nil {
		return nil, err
	}
	p := &parser{tokens: tokens}
	compiled := p.expression(0)
	if p.expect(end); p.err != nil {
		return nil, p.err
	}
	return compiled(data)
}

// Binding powers, loosest first.
const (
	powerPipe = iota + 1
	powerOr
	powerAnd
	powerComparison
	powerFlatten
	powerStar // a projection goes on through anything at least this tight
	powerFilter
	powerDot
	powerNot
	powerBracket
)

const maxDepth = 500

func powerOf(kind string) int {
	switch kind {
	case "|":
		return powerPipe
	case "||":
		return powerOr
	case "&&":
		return powerAnd
	case "==", "!=", "<", "<=", ">", ">=":
		return powerComparison
	case "[]":
		return powerFlatten
	case "[?":
		return powerFilter
	case ".":
		return powerDot
	case "[":
		return powerBracket
	}
	return 0
}

// parser is a Pratt parser. After the first fault, which it keeps in err, it sees only the end.
type parser struct {
	tokens []token
	depth  int
	err    error
}

func (p *parser) peek(ahead int) string { return p.tokens[min(ahead, len(p.tokens)-1)].kind }

func (p *parser) next() token {
	t := p.tokens[0]
	if len(p.tokens) > 1 {
		p.tokens = p.tokens[1:]
	}
	return t
}

func (p *parser) accept(kind string) bool {
	found := p.peek(0) == kind
	if found {
		p.next()
	}
	return found
}

func (p *parser) expect(kind string) {
	if !p.accept(kind) {
		p.fail(p.tokens[0])
	}
}

func (p *parser) fail(t token) query {
	p.err = cmp.Or(p.err, fmt.Errorf("Invalid jmespath expression: unexpected %s at column %d", cmp.Or(t.kind, "end"), t.at))
	p.tokens = p.tokens[len(p.tokens)-1:]
	return current
}

func (p *parser) expression(power int) query {
	if p.depth++; p.depth > maxDepth {
		return p.fail(p.tokens[0])
	}
	left := p.prefix(p.next())
	for power < powerOf(p.peek(0)) {
		left = p.infix(left, p.next().kind)
	}
	p.depth--
	return left
}

func (p *parser) prefix(t token) query {
	switch t.kind {
	case literal:
		return constant(t.value)
	case identifier, quoted:
		if t.kind == identifier && p.accept("(") {
			return call(value.Str(t.value), p.listUntil(")"))
		}
		return field(t.value)
	case "@":
		return current
	case "*":
		return project(valuesOf, p.projected(powerStar))
	case "[]", "[?":
		return p.infix(current, t.kind)
	case "[":
		if p.peek(0) == number || p.peek(0) == ":" || p.peek(0) == "*" && p.peek(1) == "]" {
			return p.infix(current, t.kind)
		}
		return p.multiselectList()
	case "{":
		return p.multiselectDict()
	case "(":
		defer p.expect(")")
		return p.expression(0)
	case "!":
		return then(p.expression(powerNot), func(v value.Value) (value.Value, error) { return !isTrue(v), nil })
	case "&":
		return constant(p.expression(0))
	}
	return p.fail(t)
}

func (p *parser) infix(left query, kind string) query {
	switch kind {
	case ".":
		if p.accept("*") {
			return project(then(left, valuesOf), p.projected(powerDot))
		}
		return then(left, p.afterDot(powerDot))
	case "|":
		return then(left, p.expression(powerPipe))
	case "||", "&&":
		return shortCircuit(left, p.expression(powerOf(kind)), kind == "||")
	case "[]":
		return project(then(left, flatten), p.projected(powerFlatten))
	case "[?":
		condition := p.expression(0)
		if p.expect("]"); p.peek(0) == "[]" {
			return then(left, where(condition, current))
		}
		return then(left, where(condition, p.projected(powerFilter)))
	case "[":
		return p.brackets(left)
	}
	return compare(kind, left, p.expression(powerComparison))
}

// brackets reads [*], an index or a slice.
func (p *parser) brackets(left query) query {
	if p.accept("*") {
		p.expect("]")
		return project(left, p.projected(powerStar))
	}
	var bounds [3]value.Value
	colons := 0
	for ; ; colons++ {
		if p.peek(0) == number {
			bounds[colons] = p.next().value
		}
		if colons == 2 || !p.accept(":") {
			break
		}
	}
	position, isIndex := bounds[0].(int)
	if colons == 0 && !isIndex {
		return p.fail(p.tokens[0])
	}
	if p.expect("]"); colons == 0 {
		return then(left, index(position))
	}
	return project(then(left, slice(bounds)), p.projected(powerStar))
}

// projected reads what a projection applies to each item.
func (p *parser) projected(power int) query {
	switch {
	case powerOf(p.peek(0)) < powerStar:
		return current
	case p.accept("."):
		return p.afterDot(power)
	}
	return p.expression(power)
}

func (p *parser) afterDot(power int) query {
	switch {
	case p.peek(0) == identifier || p.peek(0) == quoted || p.peek(0) == "*":
		return p.expression(power)
	case p.accept("["):
		return p.multiselectList()
	case p.accept("{"):
		return p.multiselectDict()
	}
	return p.fail(p.tokens[0])
}

func (p *parser) listUntil(closer string) (items []query) {
	for more := closer == "]" || p.peek(0) != closer; more; more = p.accept(",") {
		items = append(items, p.expression(0))
	}
	p.expect(closer)
	return items
}

func (p *parser) multiselectList() query {
	return multiselect(p.listUntil("]"), func(items []value.Value) value.Value { return value.NewList(items...) })
}

func (p *parser) multiselectDict() query {
	var keys []value.Value
	var parts []query
	for more := true; more; more = p.accept(",") {
		key := p.next()
		if key.kind != identifier && key.kind != quoted {
			return p.fail(key)
		}
		p.expect(":")
		keys, parts = append(keys, key.value), append(parts, p.expression(0))
	}
	p.expect("}")
	return multiselect(parts, func(items []value.Value) value.Value {
		d := value.NewDict(len(keys))
		for i, key := range keys {
			d.Put(key, items[i])
		}
		return d
	})
}
