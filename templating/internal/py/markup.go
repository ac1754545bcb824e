package py

import (
	"html"
	"slices"
	"strings"

	"goplay/internal/base/value"
)

// Escape returns v as HTML. Markup is that already.
func Escape(v value.Value) (value.Markup, error) {
	if markup, ok := v.(value.Markup); ok {
		return markup, nil
	}
	text, err := Str(v)
	return value.Markup(html.EscapeString(text)), err
}

// IsMarkup reports whether v is text that is safe in HTML.
func IsMarkup(v value.Value) bool {
	_, ok := v.(value.Markup)
	return ok
}

// MarkupLike makes Markup of the text in v, if source is Markup.
func MarkupLike(source, v value.Value) value.Value {
	if !IsMarkup(source) {
		return v
	}
	return value.MapLeaves(v, false, func(leaf value.Value) value.Value {
		if text, ok := value.AsString(leaf); ok {
			return value.Markup(text)
		}
		return leaf
	})
}

// StripTags removes HTML's comments and tags, and reads its entities.
func StripTags(text string) string {
	for _, marks := range [][2]string{{"<!--", "-->"}, {"<", ">"}} {
		var kept strings.Builder
		for {
			start := strings.Index(text, marks[0])
			_, after, closed := strings.Cut(text[max(0, start):], marks[1])
			if start < 0 || !closed {
				break
			}
			kept.WriteString(text[:start])
			text = after
		}
		text = kept.String() + text
	}
	return html.UnescapeString(strings.Join(Fields(text), " "))
}

// addMarkup is + on two texts, of which at least one is Markup.
func addMarkup(a, b value.Value) (value.Value, error) {
	left, _ := Escape(a)
	right, _ := Escape(b)
	return left + right, CheckText(len(left) + len(right))
}

// markupMethod finds a method of str. The text that it gives is Markup, so the text that it puts in is escaped.
func markupMethod(name string) Method {
	switch name {
	case "unescape":
		return query(func(m value.Markup) value.Value { return html.UnescapeString(string(m)) })
	case "striptags":
		return query(func(m value.Markup) value.Value { return StripTags(string(m)) })
	case "escape":
		return withOperand(func(_, v value.Value) (value.Value, error) { return Escape(v) })
	}
	run := textMethod(name)
	if run == nil {
		return nil
	}
	return func(receiver value.Value, args Args) (value.Value, error) {
		args, err := escapeInserted(name, args)
		if err != nil {
			return nil, err
		}
		v, err := run(receiver, args)
		return MarkupLike(receiver, v), err
	}
}

// escapeInserted escapes the argument that a method puts into its result.
func escapeInserted(method string, args Args) (_ Args, err error) {
	given := slices.Clone(args.Positional)
	switch {
	case method == "join" && len(given) == 1:
		given[0], err = escapeItems(given[0])
	case len(given) > 1 && slices.Contains([]string{"replace", "ljust", "rjust", "center"}, method):
		given[1], err = Escape(given[1])
	}
	args.Positional = given
	return args, err
}

func escapeItems(source value.Value) (value.Value, error) {
	items, err := Iterate(source)
	escaped := make(value.Tuple, len(items))
	for i := 0; i < len(items) && err == nil; i++ {
		escaped[i], err = Escape(items[i])
	}
	return escaped, err
}
