package journal

import (
	"sync"

	"goplay/engine/internal/vars"
	"goplay/internal/base/value"
)

// factCache keeps stand-ins out of the run's fact cache.
type factCache struct {
	vars.FactCache
	journal *Journal
}

func (c factCache) Read(host string) *value.Dict {
	facts := c.FactCache.Read(host)
	if facts.Len() > 0 {
		c.journal.origins.MarkCached(facts)
		c.journal.secretFacts.Store(true)
	}
	return facts
}

// Write leaves a fact that the journal has not kept as the earlier sitting cached it.
func (c factCache) Write(host string, facts *value.Dict) error {
	whole, cached := facts, sync.OnceValue(func() *value.Dict { return c.FactCache.Read(host) })
	for name, v := range facts.Named() {
		if !isStandIn(v) {
			continue
		}
		if whole == facts {
			whole = facts.Copy()
		}
		if earlier, has := cached().Get(name); has {
			whole.Put(name, earlier)
		} else {
			whole.Delete(name)
		}
	}
	return c.FactCache.Write(host, whole)
}
