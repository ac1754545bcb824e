package engine

import (
	"os"
	"path/filepath"

	"goplay/engine/doctor"
	"goplay/engine/preflight"
)

// Preflight returns an error if the playbooks are certain to reach something that can't run on this controller.
func (e *Engine) Preflight(playbooks ...*Playbook) error {
	projectFunction := func(kind, name string) string {
		file, _ := e.python.ProjectFunction(kind, name)
		return file
	}
	return preflight.New(e.run, connectionProviders(e.python), projectFunction).Playbooks(loadedOf(playbooks))
}

// Inspect says what playbooks, or whole folders, need. It connects to nothing, and runs nothing of theirs.
func (e *Engine) Inspect(job doctor.Job, paths ...string) ([]doctor.Finding, error) {
	inspector := doctor.New(e.run.Loader, e.run.Store)
	inspector.Plugins, inspector.Providers = e.python, connectionProviders(e.python)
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
	inspector.Job(job)
	return inspector.Findings(), nil
}
