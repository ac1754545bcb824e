// Package configparser reads and writes INI files as Python's configparser does.
package configparser

import (
	"slices"
	"strings"
)

// defaultSection is the name of the section whose options every other one inherits.
const defaultSection = "DEFAULT"

// File is an INI file without its comments.
type File struct {
	Defaults *Section
	Sections []*Section // in the file's order, without Defaults
	syntax   Syntax
}

// Section holds a section's own options.
type Section struct {
	Name    string
	Options []*Option // in the file's order
	byKey   map[string]*Option
}

// Option is a key and its value, before interpolation.
type Option struct {
	Key, Value string
	NoValue    bool // the key stood alone on its line
	Line       int
}

// NewSection makes an empty section.
func NewSection(name string) *Section { return &Section{Name: name, byKey: map[string]*Option{}} }

// Set adds an option at the end, or replaces the value of the one with that key.
func (s *Section) Set(key, text string) *Option {
	option := s.byKey[key]
	if option == nil {
		option = &Option{Key: key}
		s.byKey[key] = option
		s.Options = append(s.Options, option)
	}
	option.Value = text
	return option
}

// Section returns the section of that name, which may be DEFAULT, or nil.
func (f *File) Section(name string) *Section {
	if name == defaultSection {
		return f.Defaults
	}
	if i := slices.IndexFunc(f.Sections, func(s *Section) bool { return s.Name == name }); i >= 0 {
		return f.Sections[i]
	}
	return nil
}

// Option returns an option that the section has or inherits, or nil.
func (f *File) Option(s *Section, key string) *Option {
	key = f.syntax.key(key)
	if own := s.byKey[key]; own != nil {
		return own
	}
	return f.Defaults.byKey[key]
}

// Options lists what a section has and then what it inherits, as Python's options() does.
func (f *File) Options(s *Section) []*Option {
	return append(slices.Clone(s.Options), missingFrom(s, f.Defaults.Options)...)
}

// Items lists the same in the order of Python's items(): the keys of DEFAULT come first.
func (f *File) Items(s *Section) []*Option {
	var items []*Option
	for _, inherited := range f.Defaults.Options {
		items = append(items, f.Option(s, inherited.Key))
	}
	return append(items, missingFrom(f.Defaults, s.Options)...)
}

func missingFrom(s *Section, options []*Option) []*Option {
	return slices.DeleteFunc(slices.Clone(options), func(o *Option) bool { return s.byKey[o.Key] != nil })
}

// String is the file as Python writes it.
func (f *File) String() string {
	var text strings.Builder
	if len(f.Defaults.Options) > 0 {
		f.Defaults.write(&text)
	}
	for _, section := range f.Sections {
		section.write(&text)
	}
	return text.String()
}

func (s *Section) write(text *strings.Builder) {
	text.WriteString("[" + s.Name + "]\n")
	for _, option := range s.Options {
		text.WriteString(option.Key)
		if !option.NoValue {
			text.WriteString(" = " + strings.ReplaceAll(option.Value, "\n", "\n\t"))
		}
		text.WriteString("\n")
	}
	text.WriteString("\n")
}
