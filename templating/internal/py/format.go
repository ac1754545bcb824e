package py

import (
	"cmp"
	"html"
	"strconv"
	"strings"
	"unicode/utf8"

	"goplay/internal/base/value"
)

// Format is Python's format(v, spec).
func Format(v value.Value, spec string) (string, error) {
	if spec == "" {
		return Str(v)
	}
	switch v.(type) {
	case value.Date, value.DateTime, DayTime:
		return formatTime(v, spec), nil
	}
	text, isText := value.AsString(v)
	f, isNumber := AsFloat(v)
	if !isText && !isNumber {
		return "", wrongType(v, "unsupported format string passed to %s.__format__")
	}
	l, err := parseSpec(spec, isText)
	if err != nil {
		return "", err
	}
	n, isInt := AsBig(v)
	among := func(verbs string) bool { return strings.IndexByte(verbs, l.verb) >= 0 }
	switch {
	case l.grouping == "," && among("boxX") || l.grouping != "" && (isText || among("cn")):
		return "", ValueErrorf("Cannot specify '%s' with '%c'.", l.grouping, cmp.Or(l.verb, 's'))
	case isText && (l.sign != 0 || l.alternate || l.align == '='):
		return "", ValueErrorf("Sign, '#' and '=' are not allowed in string format specifier")
	case isText && among("s\x00"):
		return l.text(text)
	case isInt && among("bcdnoxX\x00") && l.precision >= 0:
		return "", ValueErrorf("Precision not allowed in integer format specifier")
	case isInt && l.verb == 'c' && l.sign == 0 && !l.alternate:
		if text, err = character(v); err != nil {
			return "", err
		}
		return l.pad("", text)
	case isInt && among("bdnoxX\x00"):
		return l.integer(n)
	case isNumber && among("eEfFgGn%\x00"):
		return l.float(f)
	}
	return "", ValueErrorf("Unknown format code '%c' for object of type '%s'", l.verb, value.TypeName(v))
}

// parseSpec reads [[fill]align][sign][#][0][width][grouping][.precision][type].
func parseSpec(spec string, forText bool) (layout, error) {
	l, rest := layout{precision: -1}, spec
	take := func(choices string) byte {
		if rest == "" || strings.IndexByte(choices, rest[0]) < 0 {
			return 0
		}
		taken := rest[0]
		rest = rest[1:]
		return taken
	}
	if _, size := utf8.DecodeRuneInString(rest); size < len(rest) && strings.IndexByte("<>=^", rest[size]) >= 0 {
		l.fill, rest = rest[:size], rest[size:]
	}
	l.align, l.sign, l.alternate = take("<>=^"), take("+- "), take("#") != 0
	if forText {
		l.align = cmp.Or(l.align, '<')
	}
	if l.fill == "" && take("0") != 0 {
		l.fill, l.align = "0", cmp.Or(l.align, '=')
	}
	l.fill = cmp.Or(l.fill, " ")
	l.width, rest = cutCount(rest)
	if grouping := take(",_"); grouping != 0 {
		l.grouping = string(grouping)
	}
	if take(".") != 0 {
		before := rest
		if l.precision, rest = cutCount(rest); rest == before {
			return l, ValueErrorf("Format specifier missing precision")
		}
	}
	if len(rest) > 1 {
		return l, ValueErrorf("Invalid format specifier '%s'", spec)
	} else if rest != "" {
		l.verb = rest[0]
	}
	return l, CheckText(l.precision)
}

// formatter is one call of str.format.
type formatter struct {
	positional []value.Value
	named      value.Value
	automatic  int
	manual     bool
	// forMarkup has each field escaped.
	forMarkup bool
}

func formatMethod(format value.Value, args Args) (value.Value, error) {
	f := &formatter{positional: args.Positional, named: args.KeywordDict(), forMarkup: IsMarkup(format)}
	return f.expand(value.Str(format), 0)
}

func formatMap(format value.Value, args Args) (value.Value, error) {
	f := &formatter{forMarkup: IsMarkup(format)}
	if err := args.bindPositional("mapping", &f.named); err != nil {
		return nil, err
	}
	return f.expand(value.Str(format), 0)
}

func (f *formatter) expand(format string, depth int) (string, error) {
	var out strings.Builder
	for {
		at := strings.IndexAny(format, "{}")
		if at < 0 {
			return out.String() + format, CheckText(out.Len())
		}
		out.WriteString(format[:at])
		brace := format[at]
		if format = format[at+1:]; format != "" && format[0] == brace {
			out.WriteByte(brace)
			format = format[1:]
			continue
		}
		end := closingBrace(format)
		if brace == '}' || end < 0 {
			return "", ValueErrorf("Single '%c' encountered in format string", brace)
		} else if depth > 1 {
			return "", ValueErrorf("Max string recursion exceeded")
		}
		text, err := f.field(format[:end], depth)
		if err != nil {
			return "", err
		}
		out.WriteString(text)
		format = format[end+1:]
	}
}

func closingBrace(text string) int {
	depth := 1
	for i := range len(text) {
		switch text[i] {
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return -1
}

func (f *formatter) field(field string, depth int) (string, error) {
	name, spec, _ := strings.Cut(field, ":")
	name, conversion, converts := strings.Cut(name, "!")
	v, err := f.argument(name)
	if err == nil && converts {
		if len(conversion) != 1 || !strings.Contains("sra", conversion) {
			return "", ValueErrorf("Unknown conversion specifier %s", conversion)
		}
		v, err = convert(v, conversion[0])
	}
	if err == nil {
		spec, err = f.expand(spec, depth+1)
	}
	if err != nil {
		return "", err
	}
	if f.forMarkup && IsMarkup(v) && spec != "" {
		return "", ValueErrorf("Unsupported format specification for Markup.")
	}
	text, err := Format(v, spec)
	if f.forMarkup && !IsMarkup(v) {
		text = html.EscapeString(text)
	}
	return text, err
}

// argument follows a field's name, such as `0`, `host.port` or `ports[1]`.
func (f *formatter) argument(path string) (value.Value, error) {
	cut := func(text string) (name, rest string) {
		end := strings.IndexAny(text+".", ".[")
		return text[:end], text[end:]
	}
	name, path := cut(path)
	v, err := f.root(name)
	for err == nil && path != "" {
		var found bool
		if path[0] == '.' {
			name, path = cut(path[1:])
			owner := v
			if v, found = Attribute(owner, name); !found {
				return nil, cmp.Or(Defined(owner), Errorf("AttributeError", "'%s' object has no attribute '%s'", value.TypeName(owner), name))
			}
		} else if name, path, found = strings.Cut(path[1:], "]"); !found {
			return nil, ValueErrorf("Missing ']' in format string")
		} else if index, notNumber := strconv.ParseUint(name, 10, 31); notNumber == nil {
			v, err = strictItem(v, int(index))
		} else {
			v, err = strictItem(v, name)
		}
	}
	return v, err
}

func (f *formatter) root(name string) (value.Value, error) {
	index, rest := cutCount(name)
	switch {
	case rest != "":
		return strictItem(f.named, name)
	case name == "":
		index = f.automatic
		f.automatic++
	default:
		f.manual = true
	}
	if f.manual && f.automatic > 0 {
		return nil, ValueErrorf("cannot switch between automatic field numbering and manual field specification")
	} else if index >= len(f.positional) {
		return nil, Errorf("IndexError", "Replacement index %d out of range for positional args tuple", index)
	}
	return f.positional[index], nil
}
