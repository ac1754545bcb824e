package configparser

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Syntax holds the arguments of Python's ConfigParser. The zero value is Python's default.
type Syntax struct {
	// Key is optionxform. Without it, keys become lower case.
	Key func(string) string
	// AllowNoValue accepts a key that stands alone.
	AllowNoValue bool
	// InlineComments lets a semicolon after a space start a comment.
	InlineComments bool
}

func (s Syntax) key(written string) string {
	if s.Key == nil {
		return strings.ToLower(written)
	}
	return s.Key(written)
}

// Error is a line that can't be read.
type Error struct {
	Line int
	Err  error
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Err) }
func (e *Error) Unwrap() error { return e.Err }

// ErrDuplicateOption is wrapped by the Error for a key that its section has twice.
var ErrDuplicateOption = errors.New("already exists in this section")

// Parse reads a file's text. Unlike Python, it passes over a byte-order mark. Its errors are an *Error.
func (s Syntax) Parse(text string) (*File, error) {
	p := parser{file: &File{Defaults: NewSection(defaultSection), syntax: s}, named: map[string]bool{}}
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		p.number++
		if err := p.read(line); err != nil {
			return nil, &Error{p.number, err}
		}
	}
	return p.file, nil
}

type parser struct {
	file    *File
	named   map[string]bool // the sections so far
	number  int
	section *Section
	// option is what a line continues if it is indented by more than indent.
	option *Option
	indent int
	// blankLines become part of the option's value if it is continued after them.
	blankLines int
}

func isSpace(r rune) bool { return unicode.IsSpace(r) || 0x1c <= r && r <= 0x1f }

func trim(text string) string { return strings.TrimFunc(text, isSpace) }

func (p *parser) read(line string) error {
	content := trim(line)
	if content == "" {
		p.blankLines++
		return nil
	}
	if content[0] == '#' || content[0] == ';' {
		return nil
	}
	if p.file.syntax.InlineComments {
		content = withoutInlineComment(content)
	}
	blankLines := p.blankLines
	p.blankLines = 0
	indent := utf8.RuneCountInString(line[:len(line)-len(strings.TrimLeftFunc(line, isSpace))])
	if p.option != nil && indent > p.indent {
		if p.option.NoValue {
			return fmt.Errorf("option '%s' has no value that an indented line could continue", p.option.Key)
		}
		p.option.Value += strings.Repeat("\n", 1+blankLines) + content
		return nil
	}
	p.indent = indent
	if end := strings.LastIndexByte(content, ']'); content[0] == '[' && end > 1 {
		return p.startSection(content[1:end])
	}
	return p.addOption(content)
}

func withoutInlineComment(content string) string {
	afterSpace := false
	for i, r := range content {
		if r == ';' && afterSpace {
			return trim(content[:i])
		}
		afterSpace = isSpace(r)
	}
	return content
}

func (p *parser) startSection(name string) error {
	p.option = nil
	switch {
	case name == defaultSection:
		p.section = p.file.Defaults
	case p.named[name]:
		return fmt.Errorf("section '%s' already exists", name)
	default:
		p.named[name] = true
		p.section = NewSection(name)
		p.file.Sections = append(p.file.Sections, p.section)
	}
	return nil
}

func (p *parser) addOption(content string) error {
	if p.section == nil {
		return errors.New("File contains no section headers.")
	}
	key, text := content, ""
	separator := strings.IndexAny(content, "=:")
	if separator > 0 {
		key, text = trim(content[:separator]), trim(content[separator+1:])
	} else if separator == 0 || !p.file.syntax.AllowNoValue {
		return errors.New("expected a [section] or key = value")
	}
	key = p.file.syntax.key(key)
	if p.section.byKey[key] != nil {
		return fmt.Errorf("option '%s' %w", key, ErrDuplicateOption)
	}
	p.option = p.section.Set(key, text)
	p.option.NoValue, p.option.Line = separator < 0, p.number
	return nil
}
