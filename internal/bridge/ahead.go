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

// ExpectModules starts Python for the modules in these files, which a playbook may call. A fault is the task's to meet.
func (b *Bridge) ExpectModules(files []string) {
	if len(files) == 0 || b.options.Settings.NativeOnly || installation.Current().Library == "" {
		return
	}
	w := &b.warmUp
	w.running.Go(func() {
		if clock.Sleep(w.ctx, warmUpDelay) != nil {
			return
		}
		files = slices.DeleteFunc(files, func(file string) bool { return !needsAnsible("module", file) })
		for _, file := range files {
			if w.ctx.Err() == nil {
				b.prepare("bundle.rehearse", importName(file), file)
			}
		}
		if w.ctx.Err() == nil && slices.ContainsFunc(files, hasTemplatePluginsBeside) {
			b.prepare("project.start_ansible")
		}
	})
}

// hasTemplatePluginsBeside reports whether the project or collection of a module also has filters or lookups. Those
// make Python load Ansible, and templates don't show that they use one until they are read.
func hasTemplatePluginsBeside(moduleFile string) bool {
	plugins, _, inCollection := strings.Cut(moduleFile, "/plugins/modules/")
	folders := []string{plugins + "/plugins/filter", plugins + "/plugins/lookup"}
	if !inCollection {
		project := filepath.Dir(filepath.Dir(moduleFile))
		folders = []string{project + "/filter_plugins", project + "/lookup_plugins"}
	}
	return slices.ContainsFunc(folders, func(folder string) bool {
		_, err := os.Stat(folder)
		return err == nil
	})
}
