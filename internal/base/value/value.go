// Package value is the one data model for YAML, JSON, templates, arguments, results and the wire.
//
// A value is immutable once another goroutine or variable can see it. Copy before you change one.
package value

import (
	"crypto/rand"
	"encoding/hex"
	"slices"
	"sync/atomic"
	"time"

	"goplay/internal/base/diag"
)

// Value is one of: nil, bool, int, *big.Int (only beyond int's range), float64, string, Unsafe, *Literal, *Vaulted,
// Markup, Bytes, *List, Tuple, *Dict, Date, DateTime, *Undefined, or an Object.
//
// Text has three kinds, so read it with AsString. Only a *Literal is ever evaluated as a template.
type Value = any

// Unsafe is text that came from a host, a lookup or `!unsafe`. A render that reads it gives Unsafe text too.
type Unsafe string

// Literal is text that the user wrote: in a playbook, an inventory, a variable file or on the command line.
// It also stands for computed text that carries a mark.
type Literal struct {
	Text string
	Pos  diag.Pos
	// Style is how the scalar was written in YAML: 0 for plain, or one of ' " | >. Errors use it to find a line inside.
	Style byte
	// Computed marks text that a template produced from trusted input, and that older dialects evaluate again.
	Computed bool
	// Textual marks the output of a filter such as to_json, which stays text even though it reads as a list or a dict.
	Textual bool
	// Tainted marks text that counts as Unsafe, and so holds no template: a secret, or Textual output of Unsafe text.
	Tainted bool
	// Wrapped marks a secret that is an object of its own rather than a str, so that results show it encrypted.
	Wrapped bool
	// Secret is the encrypted value that Text was opened from, or nil.
	Secret *Vaulted
}

// Trusted marks text as the user's own.
func Trusted(text string, pos diag.Pos) *Literal { return &Literal{Text: text, Pos: pos} }

// Markup is text that is safe in HTML, as the filters escape and safe give it. It never leaves templating.
type Markup string

// Bytes is Python's bytes.
type Bytes string

// Tuple is Python's tuple.
type Tuple []Value

// List is Python's list.
type List struct {
	Items []Value
	Pos   diag.Pos
	marks atomic.Uint32
	size  atomic.Int32
	grown bool
}

// NewList wraps items without copying them.
func NewList(items ...Value) *List { return &List{Items: items} }

// Append adds items to a list that nobody else can see yet.
func (l *List) Append(items ...Value) {
	// The items may be a part of another list's, whose tail must survive.
	if !l.grown {
		l.Items, l.grown = slices.Clip(l.Items), true
	}
	l.Items = append(l.Items, items...)
	l.forget()
}

// Replace swaps the items of a list that nobody else can see yet.
func (l *List) Replace(items []Value) {
	l.Items, l.grown = items, false
	l.forget()
}

// forget drops what the list remembers of its items.
func (l *List) forget() {
	l.marks.Store(0)
	l.size.Store(0)
}

// Date is a day without a time, held as midnight UTC.
type Date struct{ time.Time }

// DateTime is a moment. A naive one (Zoned false) is held in UTC.
type DateTime struct {
	time.Time
	Zoned bool
	// Fold marks the second of two local times that read the same, when the clocks go back.
	Fold bool
}

// Undefined stands for a missing variable, attribute or item until something uses it.
type Undefined struct {
	Message string // as in "'port' is undefined"
	Name    string // the variable, when a whole one is missing
	// Owner is the name of a value's type and Key is what that value lacks, when an attribute or an item is missing.
	Owner string
	Key   Value
	Pos   diag.Pos
	Cause error // what went wrong inside the variable, when it exists but can't be evaluated
}

// Object is a value that is not plain data: a view, a macro, a loop's state.
type Object interface {
	// TypeName is Python's name for the type.
	TypeName() string
}

// Mapping is a read-only view that computes its items on demand, such as hostvars. Its items are already evaluated.
type Mapping interface {
	Object
	Keys() []string
	Item(key string) (v Value, found bool, err error)
}

// Omit is the text of the `omit` variable. It is random so that no host can forge it.
var Omit = func() string {
	var token [20]byte
	_, _ = rand.Read(token[:]) // documented never to fail
	return "__omit_place_holder__" + hex.EncodeToString(token[:])
}()

// IsOmit reports whether v is the `omit` placeholder.
func IsOmit(v Value) bool {
	text, ok := AsString(v)
	return ok && text == Omit
}

// AsString returns the text of a string, an Unsafe, a *Literal or Markup.
func AsString(v Value) (string, bool) {
	switch v := v.(type) {
	case string:
		return v, true
	case Unsafe:
		return string(v), true
	case *Literal:
		return v.Text, true
	case Markup:
		return string(v), true
	}
	return "", false
}

// AsItems returns the items of a *List or a Tuple.
func AsItems(v Value) ([]Value, bool) {
	switch v := v.(type) {
	case *List:
		return v.Items, true
	case Tuple:
		return v, true
	}
	return nil, false
}

// PosOf returns where v was written, if it knows.
func PosOf(v Value) diag.Pos {
	switch v := v.(type) {
	case *Literal:
		return v.Pos
	case *List:
		return v.Pos
	case *Dict:
		return v.Pos
	case *Vaulted:
		return v.Pos
	}
	return diag.Pos{}
}
