package syntax

import (
	"slices"
	"strings"
)

type openTag struct {
	token
	ends []string
}

// Parse reads a Normalized template, from an offset on.
func Parse(source string, from int, options Options) (body []Node, err error) {
	defer Catch(&err)
	l := lexer{Options: options.withDefaults(), source: source, at: from}
	l.template()
	l.emit(endOfTemplate, len(l.source), "")
	p := parser{Options: options, tokens: l.tokens}
	return p.nodes(nil), nil
}

// nodes reads up to the name of one of the end tags, or to the end of the template.
func (p *parser) nodes(ends []string) (body []Node) {
	for {
		switch t := p.next(); t.kind {
		case data:
			body = append(body, &Text{At(t.offset), t.text})
		case printBegin:
			body = append(body, &Print{p.here(), p.tuple(p.expression, false)})
			p.expectKind(printEnd)
		case blockBegin:
			if p.seesAny(ends...) {
				return body
			}
			body = append(body, p.statement()...)
			p.expectKind(blockEnd)
		default:
			return body
		}
	}
}

// body reads the rest of a tag and what it encloses, and returns the name of the tag that ended that.
func (p *parser) body(tag token, ends ...string) (body []Node, end string) {
	defer p.restore(p.depth)
	p.deepen()
	p.accept(":")
	p.expectKind(blockEnd)
	p.open = append(p.open, openTag{tag, ends})
	if body = p.nodes(ends); p.peek().kind == endOfTemplate {
		Fail(tag.offset, "Unexpected end of template.%s", p.awaited())
	}
	p.open = p.open[:len(p.open)-1]
	return body, p.next().text
}

// enclosed is body for a tag that has only its own end tag.
func (p *parser) enclosed(tag token) []Node {
	body, _ := p.body(tag, "end"+tag.text)
	return body
}

func (p *parser) awaited() string {
	if len(p.open) == 0 {
		return ""
	}
	tag := p.open[len(p.open)-1]
	return " Jinja was looking for the following tags: '" + strings.Join(tag.ends, "' or '") +
		"'. The innermost block that needs to be closed is '" + tag.text + "'."
}

func (p *parser) statement() []Node {
	tag := p.next()
	if tag.kind != name {
		Fail(tag.offset, "tag name expected")
	}
	if tag.text == "print" {
		var prints []Node
		for more := p.peek().kind != blockEnd; more; more = p.accept(",") {
			prints = append(prints, &Print{p.here(), p.expression()})
		}
		return prints
	}
	node := p.tagged(tag)
	if node == nil {
		panic(&Error{Offset: tag.offset, Message: "Encountered unknown tag '" + tag.text + "'." + p.awaited(), UnknownTag: tag.text})
	}
	return []Node{node}
}

func (p *parser) tagged(tag token) Node {
	at := At(tag.offset)
	switch tag.text {
	case "if":
		return p.ifStatement(tag)
	case "for":
		return p.forStatement(tag)
	case "set":
		return p.setStatement(tag)
	case "with":
		return p.withStatement(tag)
	case "filter":
		captured := &Captured{At: at}
		filtered := p.filters(p.filter(captured))
		captured.Body = p.enclosed(tag)
		return &Print{at, filtered}
	case "macro":
		target := p.targetName()
		macro := p.signature(at, target.Name)
		macro.Body = p.enclosed(tag)
		return &Set{at, target, macro}
	case "call":
		return p.callStatement(tag)
	case "block":
		return p.blockStatement(tag)
	case "extends":
		return &Extends{at, p.expression()}
	case "include":
		template := p.expression()
		return &Include{at, template, p.accept("ignore", "missing"), p.context(true)}
	case "import", "from":
		return p.importStatement(tag)
	case "autoescape":
		return &Autoescape{at, p.expression(), p.enclosed(tag)}
	}
	if tag.text == "do" && p.Do {
		return &Do{at, p.tuple(p.expression, false)}
	} else if (tag.text == "break" || tag.text == "continue") && p.LoopControls {
		return &Jump{at, tag.text == "break"}
	}
	return nil
}

func (p *parser) ifStatement(tag token) Node {
	defer p.restore(p.depth)
	p.deepen()
	node := &If{At: p.here(), Test: p.tuple(p.or, false)}
	var end string
	switch node.Then, end = p.body(tag, "elif", "else", "endif"); end {
	case "elif":
		node.Else = []Node{p.ifStatement(tag)}
	case "else":
		node.Else = p.enclosed(tag)
	}
	return node
}

func (p *parser) forStatement(tag token) Node {
	node := &For{At: At(tag.offset), Target: p.target(p.primary)}
	p.expect("in")
	node.Source = p.tuple(p.or, false)
	if p.accept("if") {
		node.Filter = p.expression()
	}
	node.Recursive = p.accept("recursive")
	var end string
	if node.Body, end = p.body(tag, "endfor", "else"); end == "else" {
		node.Else = p.enclosed(tag)
	}
	return node
}

func (p *parser) target(item func() Node) Node {
	target := p.tuple(item, false)
	checkTarget(target)
	return target
}

func checkTarget(target Node) {
	if tuple, ok := target.(*Sequence); ok && tuple.Tuple {
		for _, item := range tuple.Items {
			checkTarget(item)
		}
		return
	}
	if attribute, ok := target.(*Attribute); ok {
		target = attribute.Owner
	}
	if _, ok := target.(*Name); !ok {
		Fail(target.Offset(), "can't assign to this")
	}
}

func (p *parser) targetName() *Name {
	t := p.expectKind(name)
	if _, reserved := keywordValue(t.text); reserved {
		Fail(t.offset, "can't assign to '%s'", t.text)
	}
	return &Name{At(t.offset), t.text}
}

func (p *parser) setStatement(tag token) Node {
	node := &Set{At: At(tag.offset)}
	node.Target = p.target(func() Node {
		owner := p.primary()
		if at := p.here(); p.accept(".") {
			return &Attribute{at, owner, p.expectKind(name).text}
		}
		return owner
	})
	if p.accept("=") {
		node.Value = p.tuple(p.expression, false)
		return node
	}
	captured := &Captured{At: node.At}
	node.Value = p.filters(captured)
	captured.Body = p.enclosed(tag)
	return node
}

func (p *parser) filters(node Node) Node {
	defer p.restore(p.depth)
	for ; p.accept("|"); p.deepen() {
		node = p.filter(node)
	}
	return node
}

func (p *parser) withStatement(tag token) Node {
	node := &With{At: At(tag.offset)}
	for more := p.peek().kind != blockEnd; more; more = p.accept(",") {
		set := &Set{At: p.here(), Target: p.target(p.primary)}
		p.expect("=")
		set.Value = p.expression()
		node.Sets = append(node.Sets, set)
	}
	node.Body = p.enclosed(tag)
	return node
}

func (p *parser) signature(at At, name string) *Macro {
	macro := &Macro{At: at, Name: name}
	p.expect("(")
	p.separated(")", func() {
		parameter := p.targetName()
		var fallback Node
		if p.accept("=") {
			fallback = p.expression()
		} else if n := len(macro.Defaults); n > 0 && macro.Defaults[n-1] != nil {
			Fail(parameter.Offset(), "non-default argument follows default argument")
		}
		if slices.Contains(macro.Parameters, parameter.Name) {
			Fail(parameter.Offset(), "duplicate argument '%s'", parameter.Name)
		}
		macro.Parameters, macro.Defaults = append(macro.Parameters, parameter.Name), append(macro.Defaults, fallback)
	})
	return macro
}

func (p *parser) callStatement(tag token) Node {
	caller := &Macro{At: At(tag.offset), Name: "caller"}
	if p.sees("(") {
		caller = p.signature(caller.At, caller.Name)
	}
	call, ok := p.expression().(*Call)
	if !ok {
		Fail(tag.offset, "expected call")
	}
	caller.Body = p.enclosed(tag)
	call.Args.Names, call.Args.Keywords = append(call.Args.Names, caller.Name), append(call.Args.Keywords, caller)
	return &Print{caller.At, call}
}

func (p *parser) blockStatement(tag token) Node {
	node := &Block{At: At(tag.offset), Name: p.expectKind(name).text}
	node.Scoped, node.Required = p.accept("scoped"), p.accept("required")
	if p.sees("-") {
		Fail(p.peek().offset, "Block names in Jinja have to be valid Python identifiers and may not contain hyphens, use an underscore instead.")
	}
	node.Body = p.enclosed(tag)
	p.accept(node.Name)
	for _, inner := range node.Body {
		if text, ok := inner.(*Text); node.Required && (!ok || strings.TrimSpace(text.Text) != "") {
			Fail(inner.Offset(), "Required blocks can only contain comments or whitespace")
		}
	}
	return node
}

func (p *parser) context(fallback bool) bool {
	return p.accept("with", "context") || !p.accept("without", "context") && fallback
}

func (p *parser) importStatement(tag token) Node {
	node := &Import{At: At(tag.offset), Template: p.expression()}
	if tag.text == "import" {
		p.expect("as")
		node.Alias = p.targetName().Name
	} else {
		p.expect("import")
		for more := true; more && !p.sees("with", "context") && !p.sees("without", "context"); more = p.accept(",") {
			imported := p.targetName()
			if strings.HasPrefix(imported.Name, "_") {
				Fail(imported.Offset(), "names starting with an underline can not be imported")
			}
			alias := imported
			if p.accept("as") {
				alias = p.targetName()
			}
			node.Names, node.Aliases = append(node.Names, imported.Name), append(node.Aliases, alias.Name)
		}
	}
	node.WithContext = p.context(false)
	return node
}
