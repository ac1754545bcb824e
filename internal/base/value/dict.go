package value

import (
	"iter"
	"maps"
	"math"
	"math/big"
	"slices"
	"sync/atomic"

	"goplay/internal/base/diag"
)

// Up to this size a scan beats a map.
const indexAbove = 8

// Dict is Python's dict: ordered by insertion, with any scalar as a key. Text keys are stored as plain strings,
// but for an opened secret. A nil *Dict reads as empty.
type Dict struct {
	Pos     diag.Pos
	entries []entry
	keyPos  []diag.Pos // parallel to entries, for a dict that was read from a file
	index   map[any]int
	marks   atomic.Uint32
	size    atomic.Int32
	// foreignKeys says that the keys came from a host, which plain strings can't say for themselves.
	foreignKeys bool
}

type entry struct{ key, value Value }

// NewDict makes an empty dict with room for size entries.
func NewDict(size int) *Dict { return &Dict{entries: make([]entry, 0, size)} }

// DictOf makes a dict from alternating keys and values. Values go through From.
func DictOf(pairs ...any) *Dict {
	d := NewDict(len(pairs) / 2)
	for i := 0; i+1 < len(pairs); i += 2 {
		d.Put(pairs[i], From(pairs[i+1]))
	}
	return d
}

type (
	bigKey   string
	tupleKey string
	// nanKey lets a key that is not a number be found again, though it doesn't equal itself.
	nanKey struct{}
)

// identity gives keys that Python finds equal (1, 1.0 and True) one comparable form.
func identity(key Value) any {
	switch k := key.(type) {
	case Unsafe:
		return string(k)
	case Markup:
		return string(k)
	case *Literal:
		return k.Text
	case bool:
		if k {
			return 1
		}
		return 0
	case float64:
		if math.IsNaN(k) {
			return nanKey{}
		}
		if k == math.Trunc(k) && math.Abs(k) < 1<<62 {
			return int(k)
		}
	case *big.Int:
		return bigKey(k.String())
	case Tuple:
		return tupleKey(Repr(k))
	}
	return key
}

func (d *Dict) find(key Value) int {
	if d == nil {
		return -1
	}
	if text, ok := AsString(key); ok {
		return d.findText(text)
	}
	id := identity(key)
	if d.index == nil {
		return slices.IndexFunc(d.entries, func(e entry) bool { return identity(e.key) == id })
	}
	if i, ok := d.index[id]; ok {
		return i
	}
	return -1
}

func (d *Dict) findText(key string) int {
	if d == nil {
		return -1
	}
	if d.index != nil {
		if i, ok := d.index[key]; ok {
			return i
		}
		return -1
	}
	for i := range d.entries {
		if text, ok := AsString(d.entries[i].key); ok && text == key {
			return i
		}
	}
	return -1
}

// forget drops what the dict remembers of its entries.
func (d *Dict) forget() {
	d.marks.Store(0)
	d.size.Store(0)
}

func (d *Dict) reindex() {
	d.index = nil
	if len(d.entries) > indexAbove {
		d.index = make(map[any]int, cap(d.entries))
		for i, e := range d.entries {
			d.index[identity(e.key)] = i
		}
	}
}

// Len returns the number of entries.
func (d *Dict) Len() int {
	if d == nil {
		return 0
	}
	return len(d.entries)
}

// At returns the i-th entry.
func (d *Dict) At(i int) (key, v Value) { return d.entries[i].key, d.entries[i].value }

// Get returns the value under a text key.
func (d *Dict) Get(key string) (Value, bool) {
	if i := d.findText(key); i >= 0 {
		return d.entries[i].value, true
	}
	return nil, false
}

// Find returns the value under a key of any type.
func (d *Dict) Find(key Value) (Value, bool) {
	if i := d.find(key); i >= 0 {
		return d.entries[i].value, true
	}
	return nil, false
}

// Has reports whether the key is present.
func (d *Dict) Has(key string) bool { return d.findText(key) >= 0 }

// Value returns the value under key, or nil.
func (d *Dict) Value(key string) Value {
	v, _ := d.Get(key)
	return v
}

// Text returns the text under key, or "" when it is missing or not text.
func (d *Dict) Text(key string) string {
	text, _ := AsString(d.Value(key))
	return text
}

// True reports whether the value under key is true as Python sees it.
func (d *Dict) True(key string) bool { return Truthy(d.Value(key)) }

// Dict returns the dict under key, or nil.
func (d *Dict) Dict(key string) *Dict {
	inner, _ := d.Value(key).(*Dict)
	return inner
}

// Set stores v under a text key, and returns d. The value goes through From.
func (d *Dict) Set(key string, v any) *Dict {
	d.Put(key, From(v))
	return d
}

// Put stores a Value under a key of any hashable type. An existing key keeps its place.
func (d *Dict) Put(key, v Value) {
	d.forget()
	switch k := key.(type) {
	case Unsafe:
		key, d.foreignKeys = string(k), true
	case Markup:
		key = string(k)
	case *Literal:
		d.foreignKeys = d.foreignKeys || k.Tainted
		if k.Secret == nil {
			key = k.Text
		}
	}
	if i := d.find(key); i >= 0 {
		d.entries[i].value = v
		return
	}
	d.entries = append(d.entries, entry{key, v})
	if d.index != nil {
		d.index[identity(key)] = len(d.entries) - 1
	} else if len(d.entries) > indexAbove {
		d.reindex()
	}
}

// PutAt is Put for a key that was written at pos.
func (d *Dict) PutAt(key, v Value, pos diag.Pos) {
	d.Put(key, v)
	d.keyPos = append(d.keyPos, make([]diag.Pos, len(d.entries)-len(d.keyPos))...)
	d.keyPos[d.find(key)] = pos
}

// KeyPos returns where key was written, or else where the dict was.
func (d *Dict) KeyPos(key string) diag.Pos {
	if d == nil {
		return diag.Pos{}
	}
	if i := d.findText(key); i >= 0 && i < len(d.keyPos) && d.keyPos[i].Known() {
		return d.keyPos[i]
	}
	return d.Pos
}

// Delete removes a key and returns what it held.
func (d *Dict) Delete(key Value) (Value, bool) {
	i := d.find(key)
	if i < 0 {
		return nil, false
	}
	old := d.entries[i].value
	d.entries = slices.Delete(d.entries, i, i+1)
	if i < len(d.keyPos) {
		d.keyPos = slices.Delete(d.keyPos, i, i+1)
	}
	d.forget()
	d.reindex()
	return old, true
}

// All yields the entries in order.
func (d *Dict) All() iter.Seq2[Value, Value] {
	return func(yield func(Value, Value) bool) {
		for i := 0; i < d.Len() && yield(d.entries[i].key, d.entries[i].value); i++ {
		}
	}
}

// Named yields the entries in order, with each key as text.
func (d *Dict) Named() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for i := 0; i < d.Len() && yield(Str(d.entries[i].key), d.entries[i].value); i++ {
		}
	}
}

// Names returns the keys as text.
func (d *Dict) Names() []string {
	names := make([]string, 0, d.Len())
	for name := range d.Named() {
		names = append(names, name)
	}
	return names
}

// Copy returns a shallow copy, never nil.
func (d *Dict) Copy() *Dict {
	if d == nil {
		return &Dict{}
	}
	return &Dict{
		Pos: d.Pos, entries: append(make([]entry, 0, len(d.entries)+2), d.entries...),
		keyPos: slices.Clone(d.keyPos), index: maps.Clone(d.index), foreignKeys: d.foreignKeys,
	}
}

// Update stores every entry of other in d, and returns d.
func (d *Dict) Update(other *Dict) *Dict {
	for i := range other.Len() {
		if e := other.entries[i]; i < len(other.keyPos) {
			d.PutAt(e.key, e.value, other.keyPos[i])
		} else {
			d.Put(e.key, e.value)
		}
		d.foreignKeys = d.foreignKeys || other.foreignKeys
	}
	return d
}

// Map returns a dict with the same keys, and each value passed through change.
func (d *Dict) Map(change func(Value) Value) *Dict {
	mapped := d.Copy()
	for i := range mapped.entries {
		mapped.entries[i].value = change(mapped.entries[i].value)
	}
	return mapped
}

// Merged returns base with over laid on top. Where both hold a dict under a key, those are merged too.
func Merged(base, over *Dict) *Dict {
	merged := base.Copy().Update(over)
	for key, v := range over.All() {
		old, _ := base.Find(key)
		if oldDict, ok := old.(*Dict); ok {
			if newDict, ok := v.(*Dict); ok {
				merged.Put(key, Merged(oldDict, newDict))
			}
		}
	}
	return merged
}

// HasForeignKeys reports whether a key may have come from a host or a lookup.
func (d *Dict) HasForeignKeys() bool { return d != nil && d.foreignKeys }
