package engine

import (
	"context"
	"fmt"

	"goplay/engine/explain"
)

// Explain gives what the Explainer of the options finds, in a playbook unless that is "".
func (e *Engine) Explain(ctx context.Context, path string) ([]explain.Explanation, error) {
	host := e.explainer.Host
	var found []explain.Explanation
	if path != "" {
		book, err := e.Load(path)
		if err == nil {
			found, err = e.explainer.Through(ctx, book.loaded)
		}
		if err != nil {
			return nil, err
		}
	}
	switch {
	case e.run.Inventory.Host(host) == nil: // by now, add_host may have brought it
		return nil, fmt.Errorf("the inventory has no host named '%s'", host)
	case path == "":
		return e.explainer.Outside()
	case len(found) == 0:
		return nil, fmt.Errorf("no play of %s is for the host '%s'", path, host)
	}
	return found, nil
}
