// Package syntax reads Jinja's grammar into a tree.
package syntax

import (
	"cmp"
	"fmt"
)

// Options are the settings that change how a template is read. Empty text keeps Jinja's default.
type Options struct {
	BlockStart, BlockEnd, VariableStart, VariableEnd string
	CommentStart, CommentEnd                         string
	LineStatement, LineComment                       string
	Newline                                          string
	TrimBlocks, LstripBlocks, KeepTrailingNewline    bool
	// RawStrings keeps the backslashes of strings inside {{ }}, as Ansible does for templates written in YAML.
	RawStrings bool
	// RawQuotes lets such a string hold its own quote after a backslash.
	RawQuotes bool
	// LeadingZeros reads 0644 as 644, where newer releases of Jinja refuse it.
	LeadingZeros bool
	// Do and LoopControls turn on those extensions.
	Do, LoopControls bool
}

func (o Options) withDefaults() Options {
	o.BlockStart, o.BlockEnd = cmp.Or(o.BlockStart, "{%"), cmp.Or(o.BlockEnd, "%}")
	o.VariableStart, o.VariableEnd = cmp.Or(o.VariableStart, "{{"), cmp.Or(o.VariableEnd, "}}")
	o.CommentStart, o.CommentEnd = cmp.Or(o.CommentStart, "{#"), cmp.Or(o.CommentEnd, "#}")
	o.Newline = cmp.Or(o.Newline, "\n")
	return o
}

// Error is a fault in a template's grammar.
type Error struct {
	Offset  int
	Message string
	// UnknownTag is the tag, if the error is that there is none of that name.
	UnknownTag string
}

func (e *Error) Error() string { return e.Message }

// Fail abandons the reading or compiling of a template. Catch turns that into an error.
func Fail(offset int, format string, args ...any) {
	panic(&Error{Offset: offset, Message: fmt.Sprintf(format, args...)})
}

// Catch is deferred around code that may Fail.
func Catch(err *error) {
	switch caught := recover().(type) {
	case nil:
	case *Error:
		*err = caught
	default:
		panic(caught)
	}
}
