package py

import (
	"html"
	"strings"
	"unicode/utf8"

	"goplay/internal/base/value"
)

// percentArgs hands out the values of one % operation.
type percentArgs struct {
	whole value.Value
	rest  []value.Value
	// forMarkup has text escaped.
	forMarkup bool
}

func (p *percentArgs) next() (value.Value, error) {
	if len(p.rest) == 0 {
		return nil, TypeErrorf("not enough arguments for format string")
	}
	v := p.rest[0]
	p.rest = p.rest[1:]
	return v, nil
}

// subscriptable reports whether Python takes the operand for a mapping, and so lets it go unused.
func (p *percentArgs) subscriptable() bool {
	switch p.whole.(type) {
	case *value.Dict, value.Mapping, *value.List, Range, value.Bytes, *value.Undefined:
		return true
	}
	return false
}

// Percent is Python's format % operand.
func Percent(format string, operand value.Value) (string, error) {
	return percent(format, operand, false)
}

func percent(format string, operand value.Value, forMarkup bool) (string, error) {
	args := percentArgs{operand, []value.Value{operand}, forMarkup}
	if items, ok := unnamed(operand).(value.Tuple); ok {
		args.rest = items
	}
	var out strings.Builder
	for {
		text, rest, found := strings.Cut(format, "%")
		out.WriteString(text)
		if !found {
			break
		}
		if strings.HasPrefix(rest, "%") {
			out.WriteByte('%')
			format = rest[1:]
			continue
		}
		var err error
		if text, format, err = args.directive(rest); err != nil {
			return "", err
		}
		out.WriteString(text)
	}
	if len(args.rest) > 0 && !args.subscriptable() {
		return "", TypeErrorf("not all arguments converted during string formatting")
	}
	return out.String(), CheckText(out.Len())
}

// directive writes the directive at the front of format, whose % is already cut.
func (p *percentArgs) directive(format string) (text, rest string, err error) {
	if strings.HasPrefix(format, "(") {
		if format, err = p.named(format); err != nil {
			return "", "", err
		}
	}
	rest = strings.TrimLeft(format, "-+ #0")
	flags := format[:len(format)-len(rest)]
	l := layout{fill: " ", precision: -1, alternate: strings.Contains(flags, "#")}
	if l.width, rest, err = p.count(rest); err != nil {
		return "", "", err
	}
	if strings.HasPrefix(rest, ".") {
		if l.precision, rest, err = p.count(rest[1:]); err != nil {
			return "", "", err
		}
		l.precision = max(0, l.precision)
	}
	if rest != "" && strings.Contains("hlL", rest[:1]) {
		rest = rest[1:]
	}
	if rest == "" {
		return "", "", ValueErrorf("incomplete format")
	}
	l.verb = rest[0]
	if strings.Contains(flags, "+") {
		l.sign = '+'
	} else if strings.Contains(flags, " ") {
		l.sign = ' '
	}
	if strings.Contains(flags, "-") || l.width < 0 {
		l.align, l.width = '<', max(l.width, -l.width)
	} else if strings.Contains(flags, "0") && !strings.Contains("srac", rest[:1]) {
		l.align, l.fill = '=', "0"
	}
	v, err := p.next()
	if err == nil && p.forMarkup {
		v, err = l.forMarkup(v)
	}
	if err == nil {
		text, err = l.percent(v)
	}
	return text, rest[1:], err
}

// named makes the item that `(key)` names the next value.
func (p *percentArgs) named(format string) (rest string, err error) {
	if !p.subscriptable() {
		return "", TypeErrorf("format requires a mapping")
	}
	depth := 0
	for i := range len(format) {
		switch format[i] {
		case '(':
			depth++
		case ')':
			if depth--; depth == 0 {
				item, err := strictItem(p.whole, format[1:i])
				p.rest = []value.Value{item}
				return format[i+1:], err
			}
		}
	}
	return "", ValueErrorf("incomplete format key")
}

func (p *percentArgs) count(format string) (count int, rest string, err error) {
	if !strings.HasPrefix(format, "*") {
		count, rest = cutCount(format)
		return count, rest, CheckText(count)
	}
	v, err := p.next()
	count, ok := AsInt(v)
	if err == nil && !ok {
		err = TypeErrorf("* wants int")
	} else if err == nil {
		err = CheckText(count)
	}
	return count, format[1:], err
}

// forMarkup readies a value for a directive of Markup, which escapes text, and reads it where it wants a number.
func (l *layout) forMarkup(v value.Value) (value.Value, error) {
	switch l.verb {
	case 's':
		return Escape(v)
	case 'r', 'a':
		text, err := convert(v, l.verb)
		l.verb = 's'
		return html.EscapeString(text), err
	case 'd', 'i', 'u':
		return ToInt(v)
	case 'e', 'E', 'f', 'F', 'g', 'G':
		return ToFloat(v)
	}
	return nil, TypeErrorf("%%%c format is not supported in Markup", l.verb)
}

func (l layout) percent(v value.Value) (string, error) {
	switch l.verb {
	case 's', 'r', 'a':
		text, err := convert(v, l.verb)
		if err != nil {
			return "", err
		}
		return l.text(text)
	case 'c':
		text, ok := value.AsString(v)
		if !ok || utf8.RuneCountInString(text) != 1 {
			var err error
			if text, err = character(v); err != nil {
				return "", err
			}
		}
		return l.pad("", text)
	case 'd', 'i', 'u', 'o', 'x', 'X':
		wanted := "an integer"
		if strings.IndexByte("diu", l.verb) >= 0 {
			wanted = "a real number"
			if f, ok := v.(float64); ok {
				var err error
				if v, err = ToInt(f); err != nil {
					return "", err
				}
			}
		}
		if n, ok := AsBig(v); ok {
			return l.integer(n)
		}
		return "", wrongType(v, "%%"+string(l.verb)+" format: "+wanted+" is required, not %s")
	case 'e', 'E', 'f', 'F', 'g', 'G':
		if f, ok := AsFloat(v); ok {
			return l.float(f)
		}
		return "", wrongType(v, "must be real number, not %s")
	}
	return "", ValueErrorf("unsupported format character '%c' (%#x)", l.verb, l.verb)
}
