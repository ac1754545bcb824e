// Package yamlout writes YAML byte for byte as Ansible does, through PyYAML and libyaml.
//
// Go's YAML libraries indent, quote and fold differently, and a file that differs by a space counts as changed.
package yamlout

import (
	"cmp"
	"math"

	"goplay/internal/base/value"
)

// Layout says which lists and dicts are written on one line, in brackets.
type Layout int

// The layouts, which are PyYAML's default_flow_style of False, None and True.
const (
	Block Layout = iota
	FlowLeaves
	Flow
)

// Options are those of yaml.dump.
type Options struct {
	Layout                     Layout
	Indent                     int  // 2 to 9; anything else is 2
	Width                      int  // 0 is 80, and below 0 is no limit
	Style                      byte // for every scalar: 0, or one of ' " | >
	AllowUnicode, SortKeys     bool
	ExplicitStart, ExplicitEnd bool
	LineBreak                  string // "" is "\n"
	// AsBlock says which text asks for the | style, and what is written in its place. It may be nil.
	AsBlock func(text string) (string, bool)
	// Aliased says which lists, dicts and secrets are written once with an anchor, and then as aliases. It may be nil.
	Aliased func(value.Value) bool
	// PurePython follows PyYAML's own emitter, which folds and ends a document otherwise than libyaml's.
	PurePython bool
}

// Dump returns v as one YAML document.
func Dump(v value.Value, options Options) (string, error) {
	root, err := (&representer{Options: options}).node(v)
	if err != nil {
		return "", err
	}
	if options.Indent < 2 || options.Indent > 9 {
		options.Indent = 2
	}
	if options.Width < 0 {
		options.Width = math.MaxInt
	} else if options.Width <= 2*options.Indent {
		options.Width = 80
	}
	options.LineBreak = cmp.Or(options.LineBreak, "\n")
	e := &emitter{Options: options, margin: -1, afterSpace: true, onlyIndented: true}
	if options.ExplicitStart {
		e.mark("---", spaceBefore)
	}
	e.node(root, asItem)
	if options.PurePython && root.kind == scalar && e.lastStyle == 0 {
		e.openEnded = true
	}
	if e.startLine(); options.ExplicitEnd || e.openEnded {
		e.mark("...", spaceBefore)
		e.startLine()
	}
	return e.out.String(), nil
}

type kind int

const (
	scalar kind = iota
	sequence
	mapping
)

// node is a value that is ready to be laid out.
type node struct {
	kind     kind
	children []*node // for a mapping, keys and values in turn
	flow     bool
	// anchor is set if the node is in the document more than once, and written once it has been laid out.
	anchor  string
	written bool

	text  string
	tag   string
	style byte
	// typeTag is set for a number, boolean, date or null, which quotes would turn into text.
	typeTag string
}
