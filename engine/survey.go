package engine

import (
	"fmt"
	"os"
	"path/filepath"

	"goplay/engine/internal/survey"
)

type (
	// Finding is one thing that a project uses, and where.
	Finding = survey.Finding
	// Explanation is a variable as one part of a playbook sees it.
	Explanation = survey.Explanation
	// Definition is one place that sets a variable.
	Definition = survey.Definition
)

// Unsupported is the Kind of a finding that would keep a run from working.
const Unsupported = survey.Unsupported

// Survey says what playbooks, or whole folders, need. It connects to nothing, and runs nothing of theirs.
func (e *Engine) Survey(paths ...string) ([]Finding, error) {
	s := survey.New(e.run.Loader, e.run.Store)
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			s.Playbook(path)
			continue
		}
		root, err := filepath.Abs(path)
		if err != nil {
			return nil, err
		}
		s.Folder(root)
	}
	return s.Findings(), nil
}

// Explain traces a variable on a host, in a playbook unless that is "".
func (e *Engine) Explain(variable, host, playbook string) ([]Explanation, error) {
	found := e.run.Inventory.Host(host)
	if found == nil {
		return nil, fmt.Errorf("the inventory has no host named '%s'", host)
	}
	return survey.New(e.run.Loader, e.run.Store).Explain(variable, found, playbook)
}
