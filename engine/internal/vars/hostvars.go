package vars

import "goplay/internal/value"

// hostVars is the `hostvars` view.
type hostVars struct{ store *Store }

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
	host := h.store.Inventory.Host(name)
	if host == nil {
		return nil, false, nil
	}
	scope, err := h.store.HostScope(host)
	if err != nil {
		return nil, false, err
	}
	return h.store.Templates.Bind(scope).View(scope), true, nil
}
