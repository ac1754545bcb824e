package bridge

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"goplay/internal/base/clock"
	"goplay/internal/format/installation"
	"goplay/internal/py/pypath"
	"goplay/internal/sdk/action"
)

// warmUpDelay spares a run that is over at once from waiting for a Python that it never needed.
const warmUpDelay = 30 * time.Millisecond

// warmUp is the work that Python does while the tasks before its first one run. It runs no plugin.
type warmUp struct {
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup
}

// finish lets the step in hand end, since Ansible has a temporary folder to remove, and drops the rest.
func (w *warmUp) finish() {
	w.cancel()
	w.running.Wait()
}

// ExpectModules starts Python for the modules that a playbook will probably call. A fault is the task's to meet.
func (b *Bridge) ExpectModules(uses []action.ModuleUse) {
	if b.options.Settings.NativeOnly || installation.Current().Library == "" {
		return
	}
	// Large roles name many modules of other collections under conditions that seldom hold.
	uses = slices.DeleteFunc(uses, func(use action.ModuleUse) bool { return use.Conditional && !isAtHome(use) })
	if len(uses) == 0 {
		return
	}
	w := &b.warmUp
	w.running.Go(func() {
		if clock.Sleep(w.ctx, warmUpDelay) != nil {
			return
		}
		loadsAnsible := false
		for _, use := range uses {
			if w.ctx.Err() == nil && needsAnsible("module", use.File) {
				b.prepare("bundle.rehearse", importName(use.File), use.File)
				loadsAnsible = loadsAnsible || isAtHome(use) && hasTemplatePlugins(homeOf(use.File))
			}
		}
		if w.ctx.Err() == nil && loadsAnsible {
			b.prepare("project.start_ansible")
		}
	})
}

// homeOf gives the collection, role or project that a module belongs to.
func homeOf(moduleFile string) string {
	if collection, _, found := strings.Cut(moduleFile, "/plugins/modules/"); found {
		return collection
	}
	return filepath.Dir(filepath.Dir(moduleFile))
}

// isAtHome reports whether the module came with the task that calls it.
func isAtHome(use action.ModuleUse) bool {
	return strings.HasPrefix(pypath.Abs(use.TaskFile), pypath.Abs(homeOf(use.File))+"/")
}

// hasTemplatePlugins reports whether there are filters or lookups too. Those make Python load Ansible, and templates
// don't show that they use one until they are read.
func hasTemplatePlugins(home string) bool {
	return slices.ContainsFunc([]string{"plugins/filter", "plugins/lookup", "filter_plugins", "lookup_plugins"}, func(folder string) bool {
		_, err := os.Stat(filepath.Join(home, folder))
		return err == nil
	})
}
