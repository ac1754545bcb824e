package yaml

import (
	"math"
	"strings"
)

const tabInMargin = "found a tab character where an indentation space is expected"

// blockLine is a line of a block scalar that isn't empty, and the line breaks before it.
type blockLine struct{ breaks, text string }

func (p *parser) blockScalar(n *node, parent int32) {
	n.style = p.at(0)
	p.skip(1)
	chomping, indentation := p.blockHeader()
	margin := max(parent, 0) + indentation
	if indentation == 0 {
		margin = max(p.detectMargin(), parent+1, 1)
	}
	lines, trailingBreaks := p.blockLines(margin)
	var text strings.Builder
	for i, line := range lines {
		if n.style == '>' && i > 0 && !isBlank(lines[i-1].text[0]) && !isBlank(line.text[0]) {
			line.breaks = fold(line.breaks)
		}
		text.WriteString(line.breaks)
		text.WriteString(line.text)
	}
	switch {
	case chomping == '+':
		text.WriteString(trailingBreaks)
	case chomping == 0 && len(lines) > 0:
		trailing := cursor{text: trailingBreaks}
		text.WriteString(trailing.takeBreak())
	}
	n.text = text.String()
}

// blockHeader reads a "+" or "-" and a digit, in either order. What isn't there is 0.
func (p *parser) blockHeader() (chomping byte, indentation int32) {
	for ; ; p.skip(1) {
		switch c := p.at(0); {
		case chomping == 0 && (c == '+' || c == '-'):
			chomping = c
		case indentation == 0 && '1' <= c && c <= '9':
			indentation = int32(c - '0')
		default:
			p.finishLine()
			return chomping, indentation
		}
	}
}

// detectMargin looks ahead for the deepest indentation up to the first line with text.
func (p *parser) detectMargin() int32 {
	start := p.cursor
	var margin int32
	for more := true; more; more = p.takeBreak() != "" {
		p.skipIndentation(math.MaxInt32)
		margin = max(margin, p.column)
	}
	if p.at(0) == '\t' {
		p.fail(tabInMargin)
		return 0
	}
	p.cursor = start
	return margin
}

// blockLines reads up to the first text that stands before the margin.
func (p *parser) blockLines(margin int32) (lines []blockLine, trailingBreaks string) {
	var breaks strings.Builder
	for {
		p.skipIndentation(margin)
		switch {
		case p.isBreak(0):
			breaks.WriteString(p.takeBreak())
		case p.column == margin && !p.atEnd():
			lines = append(lines, blockLine{breaks.String(), p.takeLine()})
			breaks.Reset()
		case p.at(0) == '\t':
			p.fail(tabInMargin)
		default:
			return lines, breaks.String()
		}
	}
}
