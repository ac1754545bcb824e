package value

import (
	"math"
	"slices"
	"strings"
	"sync/atomic"
)

// Marks says what a value holds, at any depth.
type Marks uint32

// The marks.
const (
	HoldsTemplate Marks = 1 << iota // a *Literal with template delimiters
	HoldsUnsafe
	HoldsVault
	HoldsLazy // an Object or an *Undefined

	// Only Survey reports the marks below, which matter to templating alone.

	HoldsInertTemplate // a plain string with template delimiters
	HoldsPlainText     // a plain string, as a value or a key
	HoldsLiteral
	HoldsTextual
	HoldsOpenSecret
	HoldsTuple
	HoldsOmit
	HoldsMarkup
	HoldsOpaque // a value whose repr doesn't read back: a date, an infinity, Markup
	inspected
)

// LooksLikeTemplate reports whether text holds one of Jinja's opening delimiters.
func LooksLikeTemplate(text string) bool {
	for {
		i := strings.IndexByte(text, '{')
		if i < 0 || i+1 == len(text) {
			return strings.HasPrefix(text, "#jinja2:")
		}
		if next := text[i+1]; next == '{' || next == '%' || next == '#' {
			return true
		}
		if strings.HasPrefix(text, "#jinja2:") {
			return true
		}
		text = text[i+1:]
	}
}

// Inspect returns v's marks. Containers remember them, so call it only on a value that no longer changes.
func Inspect(v Value) Marks { return Survey(v) & (HoldsInertTemplate - 1) }

// Survey is Inspect with the finer marks too.
func Survey(v Value) Marks {
	switch v := v.(type) {
	case string:
		if LooksLikeTemplate(v) {
			return HoldsPlainText | HoldsInertTemplate
		}
		return HoldsPlainText | omitMark(v)
	case *Literal:
		return v.survey()
	case Unsafe:
		return HoldsUnsafe | omitMark(string(v))
	case Markup:
		return Survey(string(v)) | HoldsMarkup | HoldsOpaque
	case *Vaulted:
		return HoldsVault
	case Tuple:
		return inspectItems(v) | HoldsTuple
	case *List:
		return remembered(&v.marks, func() Marks { return inspectItems(v.Items) })
	case *Dict:
		if v != nil {
			return remembered(&v.marks, v.inspect)
		}
	case Date, DateTime:
		return HoldsOpaque
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return HoldsOpaque
		}
	case *Undefined, Object:
		return HoldsLazy
	}
	return 0
}

func omitMark(text string) Marks {
	if text == Omit {
		return HoldsOmit
	}
	return 0
}

func (l *Literal) survey() (marks Marks) {
	if l.Textual {
		marks = HoldsTextual
	}
	if l.Secret != nil {
		marks |= HoldsOpenSecret
	}
	if l.Tainted {
		return marks | HoldsUnsafe
	} else if LooksLikeTemplate(l.Text) {
		marks |= HoldsTemplate
	}
	return marks | HoldsLiteral
}

func remembered(cache *atomic.Uint32, compute func() Marks) Marks {
	marks := Marks(cache.Load())
	if marks == 0 {
		marks = compute() | inspected
		cache.Store(uint32(marks))
	}
	return marks &^ inspected
}

func inspectItems(items []Value) (marks Marks) {
	for _, item := range items {
		marks |= Survey(item)
	}
	return marks
}

func (d *Dict) inspect() (marks Marks) {
	if d.foreignKeys && len(d.entries) > 0 {
		marks = HoldsUnsafe
	} else if len(d.entries) > 0 {
		marks = HoldsPlainText
	}
	for _, e := range d.entries {
		marks |= Survey(e.value)
		if SecretOf(e.key) != nil {
			marks |= HoldsOpenSecret
		}
	}
	return marks
}

// mapLeaves copies v's containers, and passes everything else through change.
func mapLeaves(v Value, change func(Value) Value, onDict func(*Dict)) Value {
	each := func(items []Value) []Value {
		mapped := make([]Value, len(items))
		for i, item := range items {
			mapped[i] = mapLeaves(item, change, onDict)
		}
		return mapped
	}
	switch v := v.(type) {
	case *List:
		return &List{Items: each(v.Items), Pos: v.Pos}
	case Tuple:
		return Tuple(each(v))
	case *Dict:
		mapped := v.Map(func(item Value) Value { return mapLeaves(item, change, onDict) })
		onDict(mapped)
		return mapped
	}
	return change(v)
}

// MarkUnsafe returns a copy of v in which all text is Unsafe. It may share a list that holds nothing else.
func MarkUnsafe(v Value) Value {
	switch v := v.(type) {
	case *Dict:
		marked := v.Map(MarkUnsafe)
		marked.foreignKeys = true
		return marked
	case *List:
		if len(v.Items) > 0 && !slices.ContainsFunc(v.Items, func(item Value) bool { return !IsUnsafe(item) }) {
			return v
		}
	}
	return MapLeaves(v, true, unsafeLeaf)
}

func unsafeLeaf(leaf Value) Value {
	switch text := leaf.(type) {
	case string:
		return Unsafe(text)
	case Markup:
		return Unsafe(text)
	case *Literal:
		if text.Tainted {
			return text
		}
		if text.Textual && !LooksLikeTemplate(text.Text) {
			return &Literal{Text: text.Text, Textual: true, Tainted: true}
		}
		return Unsafe(text.Text)
	}
	return leaf
}

// IsUnsafe reports whether v is text that came from a host or a lookup.
func IsUnsafe(v Value) bool {
	if literal, ok := v.(*Literal); ok {
		return literal.Tainted
	}
	_, ok := v.(Unsafe)
	return ok
}

// MapLeaves copies v's containers, and passes everything else through change. With unsafeKeys, the keys count as Unsafe.
func MapLeaves(v Value, unsafeKeys bool, change func(Value) Value) Value {
	return mapLeaves(v, change, func(d *Dict) { d.foreignKeys = d.foreignKeys || unsafeKeys })
}

// Plain returns a copy of v in which all text is a plain string.
func Plain(v Value) Value {
	return mapLeaves(v, func(leaf Value) Value {
		if text, ok := AsString(leaf); ok {
			return text
		}
		return leaf
	}, (*Dict).makeKeysPlain)
}

func (d *Dict) makeKeysPlain() {
	d.foreignKeys = false
	for i, e := range d.entries {
		if secret, ok := e.key.(*Literal); ok {
			d.entries[i].key = secret.Text
		}
	}
}

// WithoutMarkup returns v with a plain string in place of any Markup. If there is none it returns v itself.
func WithoutMarkup(v Value) Value {
	if Survey(v)&HoldsMarkup == 0 {
		return v
	}
	return MapLeaves(v, false, func(leaf Value) Value {
		if markup, ok := leaf.(Markup); ok {
			return string(markup)
		}
		return leaf
	})
}

// DeepCopy returns a copy of v that shares no container with it.
func DeepCopy(v Value) Value {
	return mapLeaves(v, func(leaf Value) Value { return leaf }, func(*Dict) {})
}

// WithoutTuples returns v with a list in place of each tuple, at any depth. If there are none it returns v itself.
func WithoutTuples(v Value) Value {
	if Survey(v)&HoldsTuple == 0 {
		return v
	}
	if d, ok := v.(*Dict); ok {
		return d.Map(WithoutTuples)
	}
	items := Listed(v)
	list := &List{Items: make([]Value, len(items)), Pos: PosOf(v)}
	for i, item := range items {
		list.Items[i] = WithoutTuples(item)
	}
	return list
}

// DerivedFrom returns v, marked Unsafe if source holds anything that is.
func DerivedFrom(source, v Value) Value {
	if Inspect(source)&HoldsUnsafe == 0 {
		return v
	}
	return MarkUnsafe(v)
}
