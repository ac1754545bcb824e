package filters

import (
	"cmp"
	"fmt"
	"html"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"goplay/internal/base/value"
	"goplay/templating/internal/py"
)

func escape(_ Context, input Value, args Args) (Value, error) {
	markup, err := py.Escape(input)
	return markup, cmp.Or(args.Bind(), err)
}

func forceEscape(text string) value.Markup { return value.Markup(html.EscapeString(text)) }

func markSafe(text string) value.Markup { return value.Markup(text) }

// keepingMarkup is for a filter whose result is Markup if its input is.
func keepingMarkup(run filter) filter {
	return func(c Context, input Value, args Args) (Value, error) {
		v, err := run(c, input, args)
		return py.MarkupLike(input, v), err
	}
}

func xmlAttributes(c Context, input Value, args Args) (Value, error) {
	leadingSpace := true
	attributes, err := bindDict(input, args, "autospace?", &leadingSpace)
	if err != nil {
		return nil, err
	}
	var out strings.Builder
	for name, v := range attributes.Named() {
		if err := py.Defined(v); err != nil && c.Settings().Dialect.NativeValues {
			return nil, err
		} else if v == nil || err != nil {
			continue
		}
		if strings.ContainsAny(name, " \t\n\r\f\v/>=") {
			return nil, py.ValueErrorf("Invalid character in attribute name: %s", value.Repr(name))
		}
		if leadingSpace || out.Len() > 0 {
			out.WriteByte(' ')
		}
		escaped, err := py.Escape(v)
		if err != nil {
			return nil, err
		}
		fmt.Fprintf(&out, `%s="%s"`, html.EscapeString(name), escaped)
	}
	return out.String(), nil
}

// linker turns the addresses in escaped text into links.
type linker struct {
	attributes string
	limit      int
	schemes    []string
}

func urlize(_ Context, input Value, args Args) (Value, error) {
	l, nofollow, target, rel := linker{limit: math.MaxInt}, false, "", ""
	var schemes Value
	text, err := bindAsText(input, args,
		"trim_url_limit?", &l.limit, "nofollow?", &nofollow, "target?", &target, "rel?", &rel, "extra_schemes?", &schemes)
	if err != nil {
		return nil, err
	}
	relations := append(py.Fields(rel), "noopener")
	if nofollow {
		relations = append(relations, "nofollow")
	}
	slices.Sort(relations)
	l.attributes = fmt.Sprintf(` rel="%s"`, html.EscapeString(strings.Join(slices.Compact(relations), " ")))
	if target != "" {
		l.attributes += fmt.Sprintf(` target="%s"`, html.EscapeString(target))
	}
	l.schemes = value.Strings(schemes)
	if !py.IsMarkup(input) {
		text = html.EscapeString(text)
	}
	return linkPatterns().word.ReplaceAllStringFunc(text, l.word), nil
}

var linkPatterns = sync.OnceValue(func() (p struct{ word, parts, web, mail *regexp.Regexp }) {
	const label = `[\pL\pN_%-]`
	p.word = regexp.MustCompile(`[^\s\pZ]+`)
	p.parts = regexp.MustCompile(`^((?:\(|&lt;)*)(.*?)((?:[).,]|&gt;)*)$`)
	p.web = regexp.MustCompile(`(?i)^(?:(?:https?://|www\.)(?:` + label + `+\.)*(?:[a-z]{2,63}|xn--[\w%]{2,59})` +
		`|(?:` + label + `{2,63}\.)+(?:com|net|int|edu|gov|org|info|mil)` +
		`|https?://(?:\d{1,3}(?:\.\d{1,3}){3}|\[(?:[\da-f]{0,4}:){2}(?:[\da-f]{0,4}:?){1,6}\]))(?::\d{1,5})?(?:[/?#].*)?$`)
	p.mail = regexp.MustCompile(`^.+@[\pL\pN_][\pL\pN_.-]*\.[\pL\pN_]+$`)
	return p
})

func (l linker) word(word string) string {
	parts := linkPatterns().parts.FindStringSubmatch(word)
	before, address, after := parts[1], parts[2], parts[3]
	// A closing bracket belongs to the address when its opening one does.
	for _, pair := range [][2]string{{"(", ")"}, {"&lt;", "&gt;"}} {
		opened := strings.Count(address, pair[0])
		if opened <= strings.Count(address, pair[1]) {
			continue
		}
		for range min(opened, strings.Count(after, pair[1])) {
			inside, rest, _ := strings.Cut(after, pair[1])
			address, after = address+inside+pair[1], rest
		}
	}
	return before + l.link(address) + after
}

func (l linker) link(address string) string {
	mailbox, explicit := strings.CutPrefix(address, "mailto:")
	hasScheme := func(scheme string) bool { return address != scheme && strings.HasPrefix(address, scheme) }
	href, label := address, address
	switch {
	case linkPatterns().web.MatchString(address):
		if !hasScheme("http://") && !hasScheme("https://") {
			href = "https://" + address
		}
		if characters := []rune(address); len(characters) > l.limit {
			label = string(characters[:max(0, l.limit)]) + "..."
		}
	case linkPatterns().mail.MatchString(mailbox) && (explicit || !strings.Contains(address, ":") && !hasScheme("www.") && !hasScheme("@")):
		return fmt.Sprintf(`<a href="mailto:%s">%[1]s</a>`, mailbox)
	case !slices.ContainsFunc(l.schemes, hasScheme):
		return address
	}
	return fmt.Sprintf(`<a href="%s"%s>%s</a>`, href, l.attributes, label)
}
