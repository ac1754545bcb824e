package filters

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"goplay/internal/base/value"
	"goplay/internal/py/shlex"
	"goplay/templating/internal/py"
)

// onText makes a filter without arguments from a function of str(input).
func onText[T any](change func(string) T) filter {
	return func(_ Context, input Value, args Args) (Value, error) {
		if err := args.Bind(); err != nil {
			return nil, err
		}
		text, err := py.Str(input)
		return change(text), err
	}
}

func toText(c Context, input Value, args Args) (Value, error) {
	if py.IsMarkup(input) && c.Settings().Dialect.StringKeepsMarkup {
		return input, args.Bind()
	}
	text, err := py.Str(input)
	return text, cmp.Or(args.Bind(), err)
}

// callMethod calls one of str's methods on str(input).
func callMethod(input Value, name string, arguments ...Value) (Value, error) {
	text, err := py.Str(input)
	if err != nil {
		return nil, err
	}
	return py.CallMethod(text, name, Args{Name: name, Positional: arguments})
}

func center(_ Context, input Value, args Args) (Value, error) {
	width := 80
	if err := args.Bind("width?", &width); err != nil {
		return nil, err
	}
	return callMethod(input, "center", width)
}

func trim(_ Context, input Value, args Args) (Value, error) {
	var characters Value
	if err := args.Bind("chars?", &characters); err != nil {
		return nil, err
	}
	return callMethod(input, "strip", characters)
}

func replace(_ Context, input Value, args Args) (Value, error) {
	var old, replacement Value
	count := -1
	if err := args.Bind("old", &old, "new", &replacement, "count?", &count); err != nil {
		return nil, err
	}
	return callMethod(input, "replace", value.Str(old), value.Str(replacement), count)
}

func split(_ Context, input Value, args Args) (Value, error) {
	text, err := strictText(input, args)
	if err != nil {
		return nil, err
	}
	return py.CallMethod(text, "split", args)
}

func format(c Context, input Value, args Args) (Value, error) {
	text, err := py.Str(input)
	layout := py.MarkupLike(input, text)
	if err == nil && c.Settings().Dialect.NativeValues {
		err = py.Defined(args.Positional...)
	}
	switch {
	case err != nil:
		return nil, err
	case len(args.Keywords) == 0:
		return py.Mod(layout, value.Tuple(args.Positional))
	case len(args.Positional) > 0:
		return nil, errors.New("can't handle positional and keyword arguments at the same time")
	}
	return py.Mod(layout, args.KeywordDict())
}

// title differs from str.title: only white space, hyphens and opening brackets start a word.
func title(text string) string {
	var out strings.Builder
	for text != "" {
		_, size := utf8.DecodeRuneInString(text)
		end := strings.IndexFunc(text, func(r rune) bool { return py.IsSpace(r) || strings.ContainsRune("-({[<", r) })
		if end < 0 {
			end = len(text)
		}
		end = max(end, size)
		out.WriteString(py.Upper(text[:size]) + py.Lower(text[size:end]))
		text = text[end:]
	}
	return out.String()
}

func isWordCharacter(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsNumber(r) }

func wordCount(text string) int {
	return len(strings.FieldsFunc(text, func(r rune) bool { return !isWordCharacter(r) }))
}

func indent(_ Context, input Value, args Args) (Value, error) {
	var width Value = 4
	var firstToo, blanksToo bool
	text, err := bindText(input, args, "width?", &width, "first?", &firstToo, "blank?", &blanksToo, "indentfirst?", &firstToo)
	if err != nil {
		return nil, err
	}
	if _, isText := value.AsString(width); !isText {
		if width, err = py.Mul(" ", width); err != nil {
			return nil, err
		}
	}
	margin, lines := value.Str(width), value.SplitLines(text+"\n", false)
	if err := py.CheckText(len(margin) * len(lines)); err != nil {
		return nil, err
	}
	for i, line := range lines {
		if i == 0 && firstToo || i > 0 && (blanksToo || line != "") {
			lines[i] = margin + line
		}
	}
	return strings.Join(lines, "\n"), nil
}

func truncate(_ Context, input Value, args Args) (Value, error) {
	limit, leeway, cutWords, end := 255, 5, false, "..."
	if err := args.Bind("length?", &limit, "killwords?", &cutWords, "end?", &end, "leeway?", &leeway); err != nil {
		return nil, err
	}
	room := limit - utf8.RuneCountInString(end)
	if room < 0 {
		return nil, fmt.Errorf("expected length >= %d, got %d", limit-room, limit)
	} else if leeway < 0 {
		return nil, fmt.Errorf("expected leeway >= 0, got %d", leeway)
	}
	if size, err := py.Len(input); err != nil || size-leeway <= limit {
		return input, err
	}
	text, err := strictText(input, args)
	if err != nil {
		return nil, err
	}
	text = string([]rune(text)[:room])
	if space := strings.LastIndexByte(text, ' '); space >= 0 && !cutWords {
		text = text[:space]
	}
	return py.Add(py.MarkupLike(input, text), end)
}

func quote(_ Context, input Value, args Args) (Value, error) {
	if input == nil {
		input = ""
	}
	text, err := bindAsText(input, args)
	return shlex.Quote(text), err
}

func comment(_ Context, input Value, args Args) (Value, error) {
	style := "plain"
	var options []py.Keyword
	text, err := bindText(input, args, "style?", &style, "**", &options)
	if err != nil {
		return nil, err
	}
	marks, known := map[string][3]string{
		"plain": {"", "# ", ""}, "erlang": {"", "% ", ""}, "c": {"", "// ", ""},
		"cblock": {"/*", " * ", " */"}, "xml": {"<!--", " - ", "-->"},
	}[style]
	if !known {
		return nil, fmt.Errorf("Invalid style %s. Available styles: plain, erlang, c, cblock, xml", value.Repr(style))
	}
	option := func(name, otherwise string) string {
		if given, ok := args.Keyword(name); ok && given != nil {
			return value.Str(given)
		} else if ok {
			return ""
		}
		return otherwise
	}
	newline, decoration := option("newline", "\n"), option("decoration", marks[1])
	bare := strings.TrimRightFunc(decoration, py.IsSpace)
	var counts [2]int
	for i, name := range []string{"prefix_count", "postfix_count"} {
		if counts[i], err = strconv.Atoi(strings.TrimSpace(option(name, "1"))); err != nil {
			return nil, py.ValueErrorf("%s must be an integer", name)
		} else if err = py.CheckItems(counts[i]); err != nil {
			return nil, err
		}
	}
	var lines []string
	if beginning := option("beginning", marks[0]); beginning != "" {
		lines = append(lines, beginning)
	}
	if prefix := option("prefix", bare); prefix != "" {
		if prefix == newline {
			prefix = ""
		}
		lines = append(lines, slices.Repeat([]string{prefix}, max(0, counts[0]))...)
	}
	body := decoration + strings.ReplaceAll(text, newline, newline+decoration)
	lines = append(lines, strings.ReplaceAll(body, decoration+newline, bare+newline))
	lines = append(lines, slices.Repeat([]string{option("postfix", bare)}, max(0, counts[1]))...)
	if end := option("end", marks[2]); end != "" {
		lines = append(lines, end)
	}
	return strings.Join(lines, newline), nil
}
