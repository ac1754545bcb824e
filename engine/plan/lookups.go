package plan

import (
	"slices"

	"goplay/templating"
)

// Lookup is a place where a template runs a command on the controller, or stores a password there.
type Lookup struct {
	Name  string `json:"name"`
	Place string `json:"place"`
	Run   bool   `json:"run"`
}

// admitLookup records a lookup that would act, and reports whether the plan may run it.
func (p *Plan) admitLookup(reach templating.Reach) bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	lookup := Lookup{reach.Name, place(reach.Pos), p.RunLookups}
	if !slices.Contains(p.lookups, lookup) {
		p.lookups = append(p.lookups, lookup)
	}
	return p.RunLookups
}
