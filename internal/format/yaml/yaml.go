// Package yaml reads YAML as Ansible does: YAML 1.1 scalars, merge keys, !vault and !unsafe, and a position on every node.
package yaml

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	goyaml "go.yaml.in/yaml/v4"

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
		return nil, syntaxError(b.pos(documents[1]), "expected a single document in the stream, but found another document")
	}
	v, err := b.build(documents[0].Content[0], false)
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
		if values[i], err = b.build(document.Content[0], false); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func compose(text []byte, file string) ([]*goyaml.Node, error) {
	loader, err := goyaml.NewLoader(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	var documents []*goyaml.Node
	for {
		document := new(goyaml.Node)
		if err := loader.Load(document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, explain(err, text, file)
		}
		documents = append(documents, document)
	}
}

func syntaxError(pos diag.Pos, problem string) *diag.Error {
	return diag.Syntaxf(pos, "Syntax Error while loading YAML.\n  %s", problem)
}

func explain(err error, text []byte, file string) error {
	cause, ok := errors.AsType[*goyaml.LoadError](err)
	if !ok {
		return syntaxError(diag.Pos{File: file}, err.Error())
	}
	pos := diag.Pos{File: file, Line: int32(cause.Mark.Line), Column: int32(cause.Mark.Column)}
	if cause.Stage == goyaml.ReaderStage {
		return syntaxError(firstUnreadable(text, file), cause.Message).WithHint("The file must be UTF-8 text.")
	}
	problem := cause.Message
	if cause.ContextMsg != "" {
		problem += " (" + cause.ContextMsg + ")"
	}
	failure := syntaxError(pos, problem)
	if lines := strings.Split(string(text), "\n"); pos.Line > 0 && int(pos.Line) <= len(lines) {
		failure.Hint = hintFor(lines[pos.Line-1], cause.Message)
	}
	return failure
}

// firstUnreadable finds what the reader refused, since it reports no line.
func firstUnreadable(text []byte, file string) diag.Pos {
	pos := diag.Pos{File: file, Line: 1, Column: 1}
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		switch {
		case r == '\n':
			pos.Line, pos.Column = pos.Line+1, 0
		case r == utf8.RuneError && size == 1, r < ' ' && r != '\t' && r != '\r', r >= 0x7f && r < 0xa0 && r != 0x85:
			return pos
		}
		text, pos.Column = text[size:], pos.Column+1
	}
	return diag.Pos{File: file}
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
	case strings.HasPrefix(problem, "mapping values") && strings.Contains(after+" ", ": "):
		return "A value that holds a colon and a space must be quoted."
	case after != "" && strings.ContainsAny(after[:1], `"'`) && after[len(after)-1] != after[0]:
		return "A value that starts with a quote must end with it. Quote the whole value."
	}
	return ""
}
