package yamlout

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"
)

// maxSimpleKey is the longest key that can be written without a "? " before it.
const maxSimpleKey = 128

// role is a node's place in its parent.
type role int

const (
	asItem role = iota
	inMapping
	asSimpleKey
)

type spacing int

const (
	spaceBefore  spacing = 1 << iota // separate the mark from what precedes it
	opensBracket                     // what follows needs no space
	indents                          // the mark counts as indentation, as "- " does
)

type emitter struct {
	Options
	out            strings.Builder
	column, margin int // the margin is -1 at the top
	inFlow         bool
	afterSpace     bool
	lastStyle      byte // of the last scalar
	onlyIndented   bool // the line holds nothing but indentation so far
	openEnded      bool // a block scalar kept its trailing blank lines, so the document must mark its end
}

func (e *emitter) write(r rune) {
	e.out.WriteRune(r)
	e.column++
}

func (e *emitter) writeText(text string) {
	e.out.WriteString(text)
	e.column += utf8.RuneCountInString(text)
}

func (e *emitter) writeBreak(r rune) {
	if r == '\n' {
		e.out.WriteString(e.LineBreak)
	} else {
		e.out.WriteRune(r)
	}
	e.column = 0
}

func (e *emitter) mark(text string, how spacing) {
	if how&spaceBefore != 0 && !e.afterSpace {
		e.write(' ')
	}
	e.writeText(text)
	e.openEnded = false
	e.afterSpace, e.onlyIndented = how&opensBracket != 0, e.onlyIndented && how&indents != 0
}

// startLine moves to the margin, on a new line unless this one is still only indentation.
func (e *emitter) startLine() {
	margin := max(0, e.margin)
	if !e.onlyIndented || e.column > margin || e.column == margin && !e.afterSpace {
		e.writeBreak('\n')
	}
	for e.column < margin {
		e.write(' ')
	}
	e.afterSpace, e.onlyIndented = true, true
}

func (e *emitter) wrapIfPastWidth() {
	if e.column > e.Width {
		e.startLine()
	}
}

func (e *emitter) node(n *node, role role) {
	if n.written {
		e.mark("*"+n.anchor, spaceBefore)
		return
	}
	if n.anchor != "" {
		e.mark("&"+n.anchor, spaceBefore)
		n.written = true
	}
	outerMargin, outerFlow := e.margin, e.inFlow
	switch {
	case n.kind == scalar || n.flow || e.inFlow:
		e.margin = max(0, e.margin) + e.Indent
	case e.margin < 0:
		e.margin = 0
	case n.kind == mapping || role == asItem || e.onlyIndented: // a list under a key stays at the key's margin
		e.margin += e.Indent
	}
	switch {
	case n.kind == scalar:
		e.scalar(n, role == asSimpleKey)
	case n.flow || e.inFlow:
		e.inFlow = true
		e.flowCollection(n)
	case n.kind == sequence:
		for _, item := range n.children {
			e.startLine()
			e.mark("-", spaceBefore|indents)
			e.node(item, asItem)
		}
	default:
		for pair := range slices.Chunk(n.children, 2) {
			e.startLine()
			e.entry(pair[0], pair[1])
		}
	}
	e.margin, e.inFlow = outerMargin, outerFlow
}

func (e *emitter) flowCollection(n *node) {
	brackets, step := "[]", 1
	if n.kind == mapping {
		brackets, step = "{}", 2
	}
	e.mark(brackets[:1], spaceBefore|opensBracket)
	for i := 0; i < len(n.children); i += step {
		if i > 0 {
			e.mark(",", 0)
		}
		if e.wrapIfPastWidth(); n.kind == mapping {
			e.entry(n.children[i], n.children[i+1])
		} else {
			e.node(n.children[i], asItem)
		}
	}
	e.mark(brackets[1:], 0)
}

func (e *emitter) isSimpleKey(key *node) bool {
	if len(key.children) > 0 || strings.ContainsFunc(key.text, isBreak) {
		return false
	}
	if !e.PurePython || key.kind != scalar {
		return len(key.tag)+len(key.text) <= maxSimpleKey
	}
	// PyYAML counts the tag even where it doesn't write it.
	tag := cmp.Or(key.tag, key.typeTag, "!!str")
	return key.text != "" && len(tag)+utf8.RuneCountInString(key.text) < maxSimpleKey
}

func (e *emitter) entry(key, v *node) {
	switch {
	case e.isSimpleKey(key):
		e.node(key, asSimpleKey)
		e.mark(":", 0)
	case e.inFlow:
		e.mark("?", spaceBefore)
		e.node(key, inMapping)
		e.wrapIfPastWidth()
		e.mark(":", spaceBefore)
	default:
		e.mark("?", spaceBefore|indents)
		e.node(key, inMapping)
		e.startLine()
		e.mark(":", spaceBefore|indents)
	}
	e.node(v, inMapping)
}
