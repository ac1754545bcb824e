package filters

import (
	"cmp"
	"math/bits"
	"slices"
)

// intSet lays integers out as CPython's set does. Ansible's set filters return that order, so a list of ports that
// went through `union` reaches a configuration file in it.
type intSet struct {
	slots      []slot
	used, fill int // fill counts removed slots too
}

type slot struct {
	n             int
	full, removed bool
}

func newIntSet() *intSet { return &intSet{slots: make([]slot, 8)} }

// intSetOf returns nil unless every item is an integer that is its own hash.
func intSetOf(items []Value) *intSet {
	s := newIntSet()
	for _, item := range items {
		n, ok := item.(int)
		if !ok || max(n, -n) >= 1<<61-1 {
			return nil
		}
		s.add(n)
	}
	return s
}

// find returns the slot that holds n, or else the one where it would go.
func (s *intSet) find(n int) *slot {
	const linearProbes = 9
	hash, mask := uint64(n), uint64(len(s.slots)-1)
	if n == -1 {
		hash--
	}
	var vacated *slot
	for i, perturb := hash&mask, hash; ; i = (i*5 + 1 + perturb) & mask {
		for j := i; j == i || i+linearProbes <= mask && j <= i+linearProbes; j++ {
			switch at := &s.slots[j]; {
			case at.removed:
				vacated = at
			case !at.full:
				return cmp.Or(vacated, at)
			case at.n == n:
				return at
			}
		}
		perturb >>= 5
	}
}

func (s *intSet) has(n int) bool { return s.find(n).full }

func (s *intSet) add(n int) {
	at := s.find(n)
	if at.full {
		return
	}
	if !at.removed {
		s.fill++
	}
	*at = slot{n: n, full: true}
	if s.used++; s.fill*5 >= (len(s.slots)-1)*3 {
		s.grow()
	}
}

func (s *intSet) remove(n int) bool {
	at := s.find(n)
	if !at.full {
		return false
	}
	*at = slot{removed: true}
	s.used--
	return true
}

func (s *intSet) grow() {
	if s.used > 50000 {
		s.resize(s.used * 2)
	} else {
		s.resize(s.used * 4)
	}
}

func (s *intSet) resize(above int) {
	items := s.items()
	s.slots, s.fill = make([]slot, max(8, 1<<bits.Len(uint(above)))), s.used
	for _, n := range items {
		*s.find(n) = slot{n: n, full: true}
	}
}

func (s *intSet) items() (items []int) {
	for _, at := range s.slots {
		if at.full {
			items = append(items, at.n)
		}
	}
	return items
}

func (s *intSet) merge(other *intSet) *intSet {
	if (s.fill+other.used)*5 >= (len(s.slots)-1)*3 {
		s.resize((s.used + other.used) * 2)
	}
	if s.fill == 0 && len(s.slots) == len(other.slots) {
		s.slots, s.used, s.fill = slices.Clone(other.slots), other.used, other.fill
		return s
	}
	for _, n := range other.items() {
		s.add(n)
	}
	return s
}

func (s *intSet) where(keep func(int) bool) *intSet {
	result := newIntSet()
	for _, n := range s.items() {
		if keep(n) {
			result.add(n)
		}
	}
	return result
}

func (s *intSet) union(other *intSet) *intSet { return newIntSet().merge(s).merge(other) }

func (s *intSet) intersection(other *intSet) *intSet {
	if other.used > s.used {
		return s.where(other.has)
	}
	return other.where(s.has)
}

func (s *intSet) difference(other *intSet) *intSet {
	if s.used/4 <= other.used {
		return s.where(func(n int) bool { return !other.has(n) })
	}
	result := newIntSet().merge(s)
	for _, n := range other.items() {
		result.remove(n)
	}
	return result
}

func (s *intSet) symmetricDifference(other *intSet) *intSet {
	result := newIntSet().merge(other)
	for _, n := range s.items() {
		if !result.remove(n) {
			result.add(n)
		}
	}
	return result
}
