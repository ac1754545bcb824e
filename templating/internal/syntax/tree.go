package syntax

import "goplay/internal/base/value"

// Node is an expression or a statement.
type Node interface{ Offset() int }

// At is a node's place in the source, in bytes.
type At int

// Offset implements Node.
func (a At) Offset() int { return int(a) }

// Expressions.
type (
	// Constant is a number, a string, a boolean or none.
	Constant struct {
		At
		Value value.Value
	}
	// Name reads a variable.
	Name struct {
		At
		Name string
	}
	// Sequence is a list or a tuple.
	Sequence struct {
		At
		Items []Node
		Tuple bool
	}
	// Dict is {key: value, …}.
	Dict struct {
		At
		Keys, Values []Node
	}
	// Unary is not, - or +.
	Unary struct {
		At
		Operator string
		Operand  Node
	}
	// Binary is arithmetic, `and` or `or`.
	Binary struct {
		At
		Operator    string
		Left, Right Node
	}
	// Concat is a chain of ~.
	Concat struct {
		At
		Parts []Node
	}
	// Compare is a chain of comparisons, with one operand more than operators.
	Compare struct {
		At
		Operands  []Node
		Operators []string
	}
	// Conditional is an inline if. Else may be nil.
	Conditional struct {
		At
		Test, Then, Else Node
	}
	// Attribute is owner.name.
	Attribute struct {
		At
		Owner Node
		Name  string
	}
	// Item is owner[key].
	Item struct {
		At
		Owner, Key Node
	}
	// Slice is owner[start:stop:step]. Any limit may be nil.
	Slice struct {
		At
		Owner  Node
		Limits [3]Node
	}
	// Call is callee(…).
	Call struct {
		At
		Callee Node
		Args   Args
	}
	// Filter is input | name(…).
	Filter struct {
		At
		Input Node
		Name  string
		Args  Args
	}
	// Test is input is name(…).
	Test Filter
	// Captured is the output of a set or filter block.
	Captured struct {
		At
		Body []Node
	}
)

// Args are a call's arguments.
type Args struct {
	Positional []Node
	Names      []string
	Keywords   []Node
	// Rest and RestKeywords are *args and **kwargs, or nil.
	Rest, RestKeywords Node
}

// Statements.
type (
	// Text is written as it is.
	Text struct {
		At
		Text string
	}
	// Print writes a value.
	Print struct {
		At
		Value Node
	}
	// Do evaluates a value and drops it.
	Do Print
	// If holds an elif as an If in its Else.
	If struct {
		At
		Test       Node
		Then, Else []Node
	}
	// For is a loop. Filter may be nil.
	For struct {
		At
		Target, Source, Filter Node
		Body, Else             []Node
		Recursive              bool
	}
	// Jump is break or continue.
	Jump struct {
		At
		Break bool
	}
	// Set assigns to a Name, a Sequence of targets, or a namespace's Attribute.
	Set struct {
		At
		Target, Value Node
	}
	// With opens a scope.
	With struct {
		At
		Sets []*Set
		Body []Node
	}
	// Autoescape turns HTML escaping on or off.
	Autoescape struct {
		At
		Enabled Node
		Body    []Node
	}
	// Macro is an expression: a macro statement is a Set of one, and a call block passes one as `caller`.
	Macro struct {
		At
		Name       string
		Parameters []string
		Defaults   []Node // nil for a parameter without one
		Body       []Node
	}
	// Block is a part that a child template may replace.
	Block struct {
		At
		Name             string
		Scoped, Required bool
		Body             []Node
	}
	// Extends names the parent template.
	Extends struct {
		At
		Template Node
	}
	// Include renders another template in place.
	Include struct {
		At
		Template                   Node
		IgnoreMissing, WithContext bool
	}
	// Import binds another template as Alias, or else each of its Names as the same item of Aliases.
	Import struct {
		At
		Template       Node
		Alias          string
		Names, Aliases []string
		WithContext    bool
	}
)
