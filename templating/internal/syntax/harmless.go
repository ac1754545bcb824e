package syntax

import (
	"strings"

	"goplay/internal/base/value"
	"goplay/templating/internal/py"
)

// Harmless reports whether the spans of an expression, which somebody else wrote, can't make it call anything.
// Each must read as itself between the expression's own quotes, or be plain data, or a variable's name or a part of one.
func Harmless(source string, spans [][2]int) bool {
	for _, span := range spans {
		before, part, after := source[:span[0]], source[span[0]:span[1]], source[span[1]:]
		switch quote := openQuote(before); {
		case value.LooksLikeTemplate(part):
			return false
		case quote != 0:
			if !readsAsItself(before, part, quote) {
				return false
			}
		case strings.HasSuffix(strings.TrimSpace(strings.TrimRightFunc(before, py.IsNamePart)), "|"):
			return false // it would choose a filter
		case !isPlainOperand(part) || mayNameCallee(after) || strings.HasPrefix(strings.TrimSpace(part), "("):
			return false
		}
	}
	return true
}

// readsAsItself reports whether a string constant that begins in before would hold part unchanged. A backslash on
// either side would start an escape, and Jinja turns a carriage return into a line feed.
func readsAsItself(before, part string, quote rune) bool {
	backslashes := len(before) - len(strings.TrimRight(before, `\`))
	return backslashes%2 == 0 && !strings.ContainsAny(part, "\\\r"+string(quote))
}

// mayNameCallee reports whether what follows a span would call the name that the span ends in.
func mayNameCallee(after string) bool {
	return strings.HasPrefix(strings.TrimSpace(strings.TrimLeftFunc(after, py.IsNamePart)), "(")
}

// openQuote returns the quote of the string inside which source ends, or 0.
func openQuote(source string) (quote rune) {
	escaped := false
	for _, r := range source {
		switch {
		case escaped:
			escaped = false
		case quote != 0 && r == '\\':
			escaped = true
		case quote == 0 && (r == '"' || r == '\''):
			quote = r
		case r == quote:
			quote = 0
		}
	}
	return quote
}

func isPlainOperand(source string) bool {
	if !strings.ContainsFunc(source, func(r rune) bool { return !py.IsNamePart(r) }) {
		return true
	}
	tree, err := ParseExpression(source, Options{LeadingZeros: true})
	return err == nil && isPlain(tree)
}

func isPlain(nodes ...Node) bool {
	for _, node := range nodes {
		plain := false
		switch n := node.(type) {
		case *Constant, *Name:
			plain = true
		case *Unary:
			plain = isPlain(n.Operand)
		case *Attribute:
			plain = isPlain(n.Owner)
		case *Item:
			plain = isPlain(n.Owner, n.Key)
		case *Sequence:
			plain = isPlain(n.Items...)
		case *Dict:
			plain = isPlain(n.Keys...) && isPlain(n.Values...)
		}
		if !plain {
			return false
		}
	}
	return true
}
