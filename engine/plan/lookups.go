package plan

import (
	"fmt"
	"slices"

	"goplay/internal/base/diag"
	"goplay/internal/base/value"
)

// Lookup is a place where a template runs a command on the controller, or stores a password there.
type Lookup struct {
	Name  string `json:"name"`
	Place string `json:"place"`
	Run   bool   `json:"run"`
}

// AdmitLookup records a lookup that would act. Unless the plan may run it, the error says that its value is unknown.
func (p *Plan) AdmitLookup(name string, pos diag.Pos) error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if lookup := (Lookup{name, Place(pos), p.RunLookups}); !slices.Contains(p.lookups, lookup) {
		p.lookups = append(p.lookups, lookup)
	}
	if p.RunLookups {
		return nil
	}
	return &value.Unknown{Task: fmt.Sprintf("lookup('%s')", name)}
}
