package strategy

import (
	"slices"
	"sync"

	"goplay/engine/internal/vars"
	"goplay/internal/base/value"
	"goplay/inventory"
)

// roster follows which of a play's hosts are out, for ansible_play_hosts and its kin. It lasts across the batches, and
// makes a list only when a template reads it, so that a batch or a failure costs the same however large the play is.
type roster struct {
	inventory *inventory.Inventory
	hosts     []*inventory.Host
	out       map[string]bool
	// changes only grows. Tasks that are under way keep reading the part that there was when they started.
	changes     []rosterChange
	all, active func() *value.List
}

type rosterChange struct {
	host string
	out  bool
}

func (r *Run) newRoster(hosts []*inventory.Host) *roster {
	created := &roster{inventory: r.Inventory, hosts: hosts, out: map[string]bool{}}
	created.all = created.list(hosts)
	for _, host := range hosts {
		created.set(host.Name, r.isOut(host.Name))
	}
	return created
}

// isOut reports whether an earlier batch or play has lost the host.
func (r *Run) isOut(host string) bool { return r.failed[host] || r.unreachable[host] }

func (r *roster) set(host string, out bool) {
	if r.out[host] != out {
		r.out[host] = out
		r.changes = append(r.changes, rosterChange{host, out})
		r.active = nil
	}
}

// list gives the names of those of hosts that are not out now.
func (r *roster) list(hosts []*inventory.Host) func() *value.List {
	changes := r.changes
	return sync.OnceValue(func() *value.List {
		out := map[string]bool{}
		for _, change := range changes {
			out[change.host] = change.out
		}
		return r.inventory.NameList(slices.DeleteFunc(HostNames(hosts), func(name string) bool { return out[name] }))
	})
}

func (r *roster) variables(batch []*inventory.Host) *vars.PlayHosts {
	if r.active == nil {
		r.active = r.list(r.hosts)
	}
	return &vars.PlayHosts{All: r.all, Active: r.active, Batch: r.list(batch)}
}
