package eval

import (
	"goplay/internal/base/value"
	"goplay/templating/internal/syntax"
)

// function is code with a frame of its own: a template's top level, a macro or a block.
type function struct {
	size int
	// outlived says that a macro or a loop that it makes may keep its frame after it returns.
	outlived bool
	// stable holds the slots of outside variables whose value won't change during the render.
	stable map[string]int
}

// scope is a stretch of a function in which assignments end: a loop's body, a `with`.
type scope struct {
	parent   *scope
	function *function
	topLevel bool
	// assigned holds the slots of local names. Those in certain have a value throughout the scope.
	assigned          map[string]int
	certain, mentions map[string]bool
	// read holds the slots of outside variables, which Jinja reads once for each entry into the scope.
	read map[string]int
	// slots lists both kinds, to be emptied on entry.
	slots []int
}

// place is a slot in this frame, or in one that encloses it.
type place struct{ up, slot int }

// reference is one reading of a name.
type reference struct {
	name    string
	offset  int
	scope   *scope
	missing *value.Undefined
	// locals are the places that may hold the name, innermost first.
	locals       []place
	read, stable place
}

// snapshot is the local names that an include or a scoped block sees.
type snapshot struct {
	scope *scope
	names []*reference
}

func put[V any](m *map[string]V, key string, v V) {
	if *m == nil {
		*m = map[string]V{}
	}
	(*m)[key] = v
}

func (f *function) slotIn(table *map[string]int, name string) (slot int, isNew bool) {
	slot, found := (*table)[name]
	if !found {
		slot = f.size
		f.size++
		put(table, name, slot)
	}
	return slot, !found
}

func (s *scope) slotIn(table *map[string]int, name string) int {
	slot, isNew := s.function.slotIn(table, name)
	if isNew {
		s.slots = append(s.slots, slot)
	}
	put(&s.mentions, name, true)
	return slot
}

func (s *scope) assign(name string) int { return s.slotIn(&s.assigned, name) }

func (s *scope) bind(name string) int {
	put(&s.certain, name, true)
	return s.assign(name)
}

// within compiles in a new scope of the function.
func (c *compiler) within(f *function, compile func()) *scope {
	inner := &scope{parent: c.scope, function: f}
	c.scope = inner
	compile()
	c.scope = inner.parent
	return inner
}

func (c *compiler) refer(node *syntax.Name) *reference {
	r := &reference{name: node.Name, offset: node.Offset(), scope: c.scope}
	r.missing = &value.Undefined{Message: "'" + node.Name + "' is undefined", Name: node.Name}
	put(&c.scope.mentions, node.Name, true)
	c.template.references = append(c.template.references, r)
	return r
}

func (c *compiler) snapshot() *snapshot {
	s := &snapshot{scope: c.scope}
	c.snapshots = append(c.snapshots, s)
	return s
}

// link finds each name's places, once every scope knows all of its assignments.
func (c *compiler) link() {
	for _, r := range c.template.references {
		if r.findLocals() {
			continue
		}
		r.findCaches()
		if len(r.locals) == 0 {
			c.template.Variables = append(c.template.Variables, Mention{Name: r.name, Offset: r.offset})
		}
	}
	for _, shot := range c.snapshots {
		for s := shot.scope; s != nil; s = s.parent {
			for name := range s.assigned {
				r := &reference{name: name, scope: shot.scope}
				r.findLocals()
				shot.names = append(shot.names, r)
			}
		}
	}
}

// outwards visits the scopes from s on, with the number of frames between s and each.
func (s *scope) outwards(yield func(*scope, int) bool) {
	for up := 0; s != nil && yield(s, up); s = s.parent {
		if s.parent != nil && s.parent.function != s.function {
			up++
		}
	}
}

func (r *reference) findLocals() (certain bool) {
	for s, up := range r.scope.outwards {
		if slot, ok := s.assigned[r.name]; ok {
			if r.locals = append(r.locals, place{up, slot}); s.certain[r.name] {
				return true
			}
		}
	}
	return false
}

func (r *reference) findCaches() {
	var outermost, top *scope
	for s, up := range r.scope.outwards {
		if top, r.stable.up = s, up; s.mentions[r.name] {
			outermost, r.read.up = s, up
		}
	}
	r.read.slot = outermost.slotIn(&outermost.read, r.name)
	if r.stable.slot = r.read.slot; outermost != top {
		r.stable.slot, _ = top.function.slotIn(&top.function.stable, r.name)
	}
}
