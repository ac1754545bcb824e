package engine

import (
	"fmt"
	"os"
	"path/filepath"

	"goplay/engine/doctor"
)

// Inspect says what playbooks, or whole folders, need. It connects to nothing, and runs nothing of theirs.
func (e *Engine) Inspect(paths ...string) ([]doctor.Finding, error) {
	inspector := doctor.New(e.run.Loader, e.run.Store)
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			inspector.Playbook(path)
			continue
		}
		root, err := filepath.Abs(path)
		if err != nil {
			return nil, err
		}
		inspector.Folder(root)
	}
	return inspector.Findings(), nil
}

// Explain traces a variable on a host, in a playbook unless that is "".
func (e *Engine) Explain(variable, host, playbook string) ([]doctor.Explanation, error) {
	found := e.run.Inventory.Host(host)
	if found == nil {
		return nil, fmt.Errorf("the inventory has no host named '%s'", host)
	}
	return doctor.New(e.run.Loader, e.run.Store).Explain(variable, found, playbook)
}
