package vars

import (
	"sync"
	"sync/atomic"

	"goplay/internal/base/value"
)

// hostVars is the `hostvars` view.
type hostVars struct {
	store *Store
	views sync.Map // a host's name → *hostView
}

// hostView is one host's entry. It holds until the host gains a variable or the inventory changes.
type hostView struct {
	value.Mapping
	slot       *atomic.Pointer[hostState]
	state      *hostState
	generation uint64
}

func (*hostVars) TypeName() string { return "HostVars" }

func (h *hostVars) Keys() []string {
	hosts := h.store.Inventory.Hosts()
	names := make([]string, len(hosts))
	for i, host := range hosts {
		names[i] = host.Name
	}
	return names
}

func (h *hostVars) Item(name string) (value.Value, bool, error) {
	generation := h.store.Inventory.Generation()
	if known, ok := h.views.Load(name); ok {
		if view := known.(*hostView); view.generation == generation && view.slot.Load() == view.state {
			return view.Mapping, true, nil
		}
	}
	host := h.store.Inventory.Host(name)
	if host == nil {
		return nil, false, nil
	}
	scope, err := h.store.HostScope(host)
	if err != nil {
		return nil, false, err
	}
	view := &hostView{h.store.Templates.Bind(scope).View(scope), h.store.slot(host.Name), scope.state, generation}
	h.views.Store(name, view)
	return view.Mapping, true, nil
}
