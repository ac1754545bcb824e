// Package yaml reads YAML as Ansible does: YAML 1.1 scalars, merge keys, !vault and !unsafe, and a position on every node.
//
// It has a parser of its own. go.yaml.in/yaml/v4 follows YAML 1.2, so it refuses `[cat, -]` and adds a line to a block
// at the end of some files; v3 refuses `"\/"` and `[a?b]`, and gives an error no column.
package yaml

import (
	"strings"

	"goplay/internal/base/diag"
	"goplay/internal/base/value"
)

// Options say where text came from, and how to treat it.
type Options struct {
	File    string
	Trusted bool // text becomes *value.Literal, which may be evaluated as a template
	// Vault opens a !vault value when it is used. Without it, the tag is an error.
	Vault func(envelope string) (string, error)
	// Warn hears of duplicate keys. It may be nil.
	Warn             func(diag.Pos, string)
	RefuseDuplicates bool
}

// Parse reads one document. No document at all gives nil.
func Parse(text []byte, options Options) (value.Value, error) {
	documents, err := compose(text, options.File)
	if err != nil || len(documents) == 0 {
		return nil, err
	}
	b := newBuilder(text, options)
	if len(documents) > 1 {
		return nil, syntaxError(documents[1].start.in(options.File), "expected a single document in the stream, but found another document")
	}
	v, err := b.build(documents[0].root, false)
	if err != nil {
		return nil, err // v may be a nil list, which is not nil
	}
	return v, nil
}

// ParseAll reads every document of a stream.
func ParseAll(text []byte, options Options) ([]value.Value, error) {
	documents, err := compose(text, options.File)
	if err != nil {
		return nil, err
	}
	b := newBuilder(text, options)
	values := make([]value.Value, len(documents))
	for i, document := range documents {
		if values[i], err = b.build(document.root, false); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func compose(content []byte, file string) ([]document, error) {
	text := strings.TrimPrefix(string(content), byteOrderMark)
	if cause := checkCharacters(text); cause != nil {
		return nil, syntaxError(cause.at.in(file), cause.problem).WithHint("The file must be UTF-8 text.")
	}
	documents, cause := parseDocuments(text)
	if cause == nil {
		return documents, nil
	}
	failure := syntaxError(cause.at.in(file), cause.problem)
	if lines := strings.Split(text, "\n"); int(cause.at.line) < len(lines) {
		failure.Hint = hintFor(lines[cause.at.line], cause.problem)
		// A key that lacks its colon is noticed only on the next line.
		if near := lines[max(0, cause.at.line-1) : cause.at.line+1]; strings.Contains(strings.Join(near, ""), "\u00a0") {
			failure.Hint = "There is a no-break space (U+00A0) here, which YAML doesn't take for a space."
		}
	}
	return nil, failure
}

func syntaxError(pos diag.Pos, problem string) *diag.Error {
	return diag.Syntaxf(pos, "Syntax Error while loading YAML.\n  %s", problem)
}

const quoteTemplateHint = `A value that starts with {{ must be quoted: "{{ name }}".`

func hintFor(line, problem string) string {
	content := strings.TrimLeft(line, " \t")
	_, after, _ := strings.Cut(content, ": ")
	after = strings.TrimSpace(after)
	switch {
	case strings.Contains(line[:len(line)-len(content)], "\t"):
		return "YAML is indented with spaces, and this line has a tab."
	case strings.HasPrefix(after, "{{") || strings.HasPrefix(content, "- {{"):
		return quoteTemplateHint
	case problem == misplacedColon && strings.Contains(after+" ", ": "):
		return "A value that holds a colon and a space must be quoted."
	case after != "" && strings.ContainsAny(after[:1], `"'`) && after[len(after)-1] != after[0]:
		return "A value that starts with a quote must end with it. Quote the whole value."
	}
	return ""
}
