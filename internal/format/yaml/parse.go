package yaml

import (
	"fmt"
	"strings"
)

const maxDepth = 500

// parseError is text that isn't YAML. Where Ansible has words for the problem, they are the same.
type parseError struct {
	at      mark
	problem string
}

type document struct {
	start mark
	root  *node
}

// parser reads nodes straight from the text, by recursive descent. An error moves it to the end, which ends every loop.
type parser struct {
	cursor
	err   *parseError
	depth int
	// inIndentation says that only spaces, and the "-", "?" and ":" of blocks, lie before the cursor on its line.
	// Only there can a block or one of its entries begin.
	inIndentation bool
	// inFlow says that a bracket is open.
	inFlow bool
	// prefixes holds the document's %TAG directives.
	prefixes map[string]string
}

func (p *parser) fail(problem string) { p.failAt(p.mark, problem) }

func (p *parser) failAt(at mark, problem string) {
	if p.err == nil {
		p.err = &parseError{at, problem}
	}
	p.offset = len(p.text)
}

// enter counts a collection that opens, and leave one that closes.
func (p *parser) enter() {
	p.depth++
	if p.depth > maxDepth {
		p.fail(fmt.Sprintf("values are nested more than %d deep", maxDepth))
	}
}

func (p *parser) leave() { p.depth-- }

func parseDocuments(text string) ([]document, *parseError) {
	p := &parser{cursor: cursor{text: text}, inIndentation: true}
	var documents []document
	for p.skipSeparation(); !p.atEnd(); {
		documents = append(documents, p.document(len(documents) == 0))
		for p.skipSeparation(); p.atMarker("..."); p.skipSeparation() {
			p.skipMarker()
		}
	}
	for _, d := range documents {
		if p.err == nil {
			p.err = linkAliases(d.root, map[string]*node{})
		}
	}
	return documents, p.err
}

// document reads one. Only the first may go without "---", and only if it has no directives.
func (p *parser) document(isFirst bool) document {
	start := p.mark
	isBare := isFirst && !p.atDirective()
	p.directives()
	switch {
	case p.atMarker("---"):
		p.skipMarker()
	case !isBare:
		p.unexpected("<document start>")
	case p.atMarker("..."):
		p.unexpected("node content")
	}
	return document{start, p.blockNode(-1, false)}
}

func (p *parser) skipMarker() {
	p.skip(3)
	p.inIndentation = false
}

// skipSeparation passes white space and comments. It stops at a tab that would indent.
func (p *parser) skipSeparation() {
	for {
		switch c := p.at(0); {
		case c == ' ', c == '\t' && (p.inFlow || !p.inIndentation):
			p.offset++
			p.column++
		case c == '#':
			p.takeLine()
		case p.isBreak(0):
			p.takeBreak()
			p.inIndentation = true
		case p.column == 0 && strings.HasPrefix(p.rest(), byteOrderMark):
			p.skip(1)
		default:
			return
		}
	}
}

// finishLine passes blanks, a comment and the line's break, which are all that may follow a header.
func (p *parser) finishLine() {
	p.take(isBlank)
	if p.at(0) == '#' {
		p.takeLine()
	}
	if !p.endsLine(0) {
		p.fail("did not find expected comment or line break")
	}
	p.takeBreak()
	p.inIndentation = true
}

// misplacedColon is the problem of a second colon on a line.
const misplacedColon = "mapping values are not allowed in this context"

// unexpected fails at something that is not what was wanted.
func (p *parser) unexpected(wanted string) {
	inLine := !p.inFlow && !p.inIndentation
	switch {
	case inLine && p.atIndicator(':'):
		p.fail(misplacedColon)
	case inLine && p.atIndicator('?'):
		p.fail("mapping keys are not allowed in this context")
	case inLine && p.atIndicator('-'):
		p.fail("block sequence entries are not allowed in this context")
	case p.isOneOf(0, "\t%@`") && !p.atDirective(), p.inFlow && p.isOneOf(0, "|>"):
		p.fail("found character that cannot start any token")
	default:
		p.fail("did not find expected " + wanted)
	}
}
