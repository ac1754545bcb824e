package py

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/cases"

	"goplay/internal/base/value"
)

type textFunction func(text string, args Args) (value.Value, error)

var (
	textMethods     map[string]Method
	textMethodsOnce sync.Once
)

func textMethod(name string) Method {
	textMethodsOnce.Do(listTextMethods)
	if run := textMethods[name]; run != nil {
		return run
	}
	if test := textPredicate(name); test != nil {
		return query(func(v value.Value) value.Value { return test(value.Str(v)) })
	}
	return nil
}

func listTextMethods() {
	change := func(to func(string) string) textFunction {
		return func(text string, args Args) (value.Value, error) { return to(text), args.Bind() }
	}
	textMethods = map[string]Method{"format": formatMethod, "format_map": formatMap}
	for name, run := range map[string]textFunction{
		"upper": change(Upper), "lower": change(Lower), "capitalize": change(Capitalize), "title": change(Title),
		"swapcase": change(swapCase), "casefold": change(func(text string) string { return cases.Fold().String(text) }),
		"split": split, "rsplit": split, "splitlines": splitLines, "partition": partition, "rpartition": partition,
		"strip": strip, "lstrip": strip, "rstrip": strip, "removeprefix": removeAffix, "removesuffix": removeAffix,
		"startswith": hasAffix, "endswith": hasAffix,
		"find": search, "rfind": search, "index": search, "rindex": search, "count": search,
		"ljust": justify, "rjust": justify, "center": justify, "zfill": zfill, "expandtabs": expandTabs,
		"join": join, "replace": replace, "encode": encode,
		"maketrans": makeTranslation, "translate": translate,
	} {
		textMethods[name] = func(v value.Value, args Args) (value.Value, error) { return run(value.Str(v), args) }
	}
}

// bindPositional is Bind for the methods that take no keywords.
func (a Args) bindPositional(pairs ...any) error {
	if len(a.Keywords) > 0 {
		return TypeErrorf("%s() takes no keyword arguments", a.Name)
	}
	return a.Bind(pairs...)
}

func split(text string, args Args) (value.Value, error) {
	var given value.Value
	limit := -1
	if err := args.Bind("sep?", &given, "maxsplit?", &limit); err != nil {
		return nil, err
	}
	if limit < 0 || limit > len(text) {
		limit = len(text)
	}
	separator, ok := value.AsString(given)
	switch {
	case given == nil:
		return value.ListOf(splitOnSpace(text, limit, args.Name == "rsplit")), nil
	case !ok:
		return nil, wrongType(given, "must be str or None, not %s")
	case separator == "":
		return nil, ValueErrorf("empty separator")
	case args.Name == "split":
		return value.ListOf(strings.SplitN(text, separator, min(limit, strings.Count(text, separator))+1)), nil
	}
	var parts []string
	for at := strings.LastIndex(text, separator); at >= 0 && len(parts) < limit; at = strings.LastIndex(text, separator) {
		parts, text = append(parts, text[at+len(separator):]), text[:at]
	}
	parts = append(parts, text)
	slices.Reverse(parts)
	return value.ListOf(parts), nil
}

func splitOnSpace(text string, limit int, fromEnd bool) []string {
	fields := Fields(text)
	if limit >= len(fields) {
		return fields
	}
	if !fromEnd {
		for _, field := range fields[:limit] {
			text = strings.TrimLeftFunc(text, IsSpace)[len(field):]
		}
		return append(fields[:limit], strings.TrimLeftFunc(text, IsSpace))
	}
	fields = fields[len(fields)-limit:]
	for _, field := range slices.Backward(fields) {
		text = strings.TrimSuffix(strings.TrimRightFunc(text, IsSpace), field)
	}
	return slices.Insert(fields, 0, strings.TrimRightFunc(text, IsSpace))
}

func splitLines(text string, args Args) (value.Value, error) {
	var keepEnds bool
	err := args.Bind("keepends?", &keepEnds)
	return value.ListOf(value.SplitLines(text, keepEnds)), err
}

func partition(text string, args Args) (value.Value, error) {
	var separator string
	if err := args.bindPositional("sep", &separator); err != nil || separator == "" {
		return nil, cmp.Or(err, ValueErrorf("empty separator"))
	}
	at, whole := strings.Index(text, separator), value.Tuple{text, "", ""}
	if args.Name == "rpartition" {
		at, whole = strings.LastIndex(text, separator), value.Tuple{"", "", text}
	}
	if at < 0 {
		return whole, nil
	}
	return value.Tuple{text[:at], separator, text[at+len(separator):]}, nil
}

func strip(text string, args Args) (value.Value, error) {
	var set string
	if err := args.bindPositional("chars?", &set); err != nil {
		return nil, err
	}
	unwanted := IsSpace
	if len(args.Positional) > 0 && args.Positional[0] != nil {
		unwanted = func(r rune) bool { return strings.ContainsRune(set, r) }
	}
	if args.Name != "rstrip" {
		text = strings.TrimLeftFunc(text, unwanted)
	}
	if args.Name != "lstrip" {
		text = strings.TrimRightFunc(text, unwanted)
	}
	return text, nil
}

func removeAffix(text string, args Args) (value.Value, error) {
	var affix string
	err := args.bindPositional("affix", &affix)
	if args.Name == "removeprefix" {
		return strings.TrimPrefix(text, affix), err
	}
	return strings.TrimSuffix(text, affix), err
}

// window cuts text to a method's start and end. Its offset is in characters, and -1 when the start lies past the end.
func window(text string, start, end value.Value) (part string, offset int, err error) {
	if start == nil && end == nil {
		return text, 0, nil
	}
	index := indexCharacters(text)
	r, err := sliceBounds(index.length, start, end, nil)
	if first, _ := AsInt(start); err != nil || first > index.length || r.Start > r.Stop {
		return "", -1, err
	}
	return index.between(r.Start, r.Stop), r.Start, nil
}

func hasAffix(text string, args Args) (value.Value, error) {
	has := strings.HasPrefix
	if args.Name == "endswith" {
		has = strings.HasSuffix
	}
	if len(args.Positional) == 1 && len(args.Keywords) == 0 {
		if affix, ok := value.AsString(args.Positional[0]); ok {
			return has(text, affix), nil
		}
	}
	var given, start, end value.Value
	if err := args.bindPositional("affix", &given, "start?", &start, "end?", &end); err != nil {
		return nil, err
	}
	text, offset, err := window(text, start, end)
	if err != nil {
		return nil, err
	}
	choices, ok := given.(value.Tuple)
	if !ok {
		choices = value.Tuple{given}
	}
	for _, choice := range choices {
		affix, ok := value.AsString(choice)
		if !ok {
			return nil, wrongType(choice, args.Name+" first arg must be str or a tuple of str, not %s")
		}
		if offset >= 0 && has(text, affix) {
			return true, nil
		}
	}
	return false, nil
}

func search(text string, args Args) (value.Value, error) {
	var part string
	var start, end value.Value
	if err := args.bindPositional("sub", &part, "start?", &start, "end?", &end); err != nil {
		return nil, err
	}
	text, offset, err := window(text, start, end)
	if err != nil {
		return nil, err
	}
	at := strings.Index(text, part)
	if args.Name[0] == 'r' {
		at = strings.LastIndex(text, part)
	}
	found := offset >= 0 && at >= 0
	switch {
	case args.Name == "count" && found:
		return strings.Count(text, part), nil
	case args.Name == "count":
		return 0, nil
	case found:
		return offset + utf8.RuneCountInString(text[:at]), nil
	case strings.HasSuffix(args.Name, "index"):
		return nil, ValueErrorf("substring not found")
	}
	return -1, nil
}

func justify(text string, args Args) (value.Value, error) {
	width, fill := 0, " "
	if err := args.bindPositional("width", &width, "fillchar?", &fill); err != nil {
		return nil, err
	}
	if utf8.RuneCountInString(fill) != 1 {
		return nil, TypeErrorf("The fill character must be exactly one character long")
	}
	if err := CheckText(width); err != nil {
		return nil, err
	}
	gap, left := max(0, max(0, width)-utf8.RuneCountInString(text)), 0
	switch args.Name {
	case "rjust":
		left = gap
	case "center":
		left = gap/2 + gap&width&1
	}
	return strings.Repeat(fill, left) + text + strings.Repeat(fill, gap-left), nil
}

func zfill(text string, args Args) (value.Value, error) {
	var width int
	if err := args.bindPositional("width", &width); err != nil {
		return nil, err
	}
	sign, digits := cutSign(text)
	return layout{fill: "0", align: '=', width: width}.pad(sign, digits)
}

func expandTabs(text string, args Args) (value.Value, error) {
	size, column := 8, 0
	if err := args.Bind("tabsize?", &size); err != nil {
		return nil, err
	}
	if err := CheckText(min(size, MaxText+1) * strings.Count(text, "\t")); err != nil {
		return nil, err
	}
	var out strings.Builder
	for _, character := range characters(text) {
		switch character {
		case "\t":
			character = ""
			if size > 0 {
				character, column = strings.Repeat(" ", size-column%size), 0
			}
		case "\n", "\r":
			column = 0
		default:
			column++
		}
		out.WriteString(character)
	}
	return out.String(), nil
}

func join(separator string, args Args) (value.Value, error) {
	var source value.Value
	if err := args.bindPositional("iterable", &source); err != nil {
		return nil, err
	}
	items, err := Iterate(source)
	if err != nil {
		return nil, err
	}
	parts, size := make([]string, len(items)), 0
	for i, item := range items {
		var ok bool
		if parts[i], ok = value.AsString(item); !ok {
			return nil, wrongType(item, "sequence item "+value.Str(i)+": expected str instance, %s found")
		}
		size += len(parts[i]) + len(separator)
	}
	if err := CheckText(size); err != nil {
		return nil, err
	}
	return strings.Join(parts, separator), nil
}

func replace(text string, args Args) (value.Value, error) {
	var old, replacement string
	count := -1
	if err := args.Bind("old", &old, "new", &replacement, "count?", &count); err != nil {
		return nil, err
	}
	if len(replacement) > len(old) {
		if err := CheckText(strings.Count(text, old) * len(replacement)); err != nil {
			return nil, err
		}
	}
	return strings.Replace(text, old, replacement, count), nil
}

func makeTranslation(_ string, args Args) (value.Value, error) {
	var from value.Value
	var to, dropped string
	if err := args.bindPositional("x", &from, "y?", &to, "z?", &dropped); err != nil {
		return nil, err
	}
	table := value.NewDict(0)
	if d, ok := from.(*value.Dict); ok && len(args.Positional) == 1 {
		for key, item := range d.All() {
			if text, ok := key.(string); ok {
				if utf8.RuneCountInString(text) != 1 {
					return nil, ValueErrorf("string keys in translate table must be of length 1")
				}
				key = int([]rune(text)[0])
			}
			table.Put(key, item)
		}
		return table, nil
	}
	text, ok := value.AsString(from)
	sources, targets := []rune(text), []rune(to)
	if !ok || len(args.Positional) == 1 || len(sources) != len(targets) {
		return nil, ValueErrorf("the first two maketrans arguments must be text of equal length")
	}
	for i, r := range sources {
		table.Put(int(r), int(targets[i]))
	}
	for _, r := range dropped {
		table.Put(int(r), nil)
	}
	return table, nil
}

func translate(text string, args Args) (value.Value, error) {
	var table *value.Dict
	if err := args.bindPositional("table", &table); err != nil {
		return nil, err
	}
	var out strings.Builder
	for _, r := range text {
		item, found := table.Find(int(r))
		if code, isCode := item.(int); isCode {
			out.WriteRune(rune(code))
		} else if !found {
			out.WriteRune(r)
		} else if part, ok := value.AsString(item); ok || item == nil {
			out.WriteString(part)
		} else {
			return nil, TypeErrorf("character mapping must return integer, None or str")
		}
	}
	return out.String(), CheckText(out.Len())
}
