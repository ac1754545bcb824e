package journal

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"goplay/engine/internal/playbook"
	"goplay/internal/base/diag"
	"goplay/internal/py/pypath"
	"goplay/internal/py/shlex"
)

// nameOf is a task's name as it was written, unless that was in a vault.
func (j *Journal) nameOf(t *playbook.Task) string {
	if j.origins.IsEncrypted(t.Name) {
		return ""
	}
	return t.RawName()
}

func (j *Journal) titleOf(t *playbook.Task) string { return t.Title(j.nameOf(t)) }

// placeOf is FILE:LINE, from the working folder if the file is below it.
func placeOf(t *playbook.Task) string {
	file := t.Pos.File
	if near, err := filepath.Rel(pypath.Abs("."), pypath.Abs(file)); err == nil && filepath.IsLocal(near) {
		file = near
	}
	return fmt.Sprintf("%s:%d", file, t.Pos.Line)
}

// rerunFlag is the option that runs a task again.
func rerunFlag(t *playbook.Task) string { return "--rerun " + shlex.Quote(placeOf(t)) }

// reruns reports whether the user has asked for any of these names to run again.
func (j *Journal) reruns(names ...string) (asked bool) {
	for _, name := range names {
		if name != "" && slices.Contains(j.Rerun, name) {
			j.metReruns.Store(name, true)
			asked = true
		}
	}
	return asked
}

func (j *Journal) rerunsTask(t *playbook.Task, shownName string) bool {
	return len(j.Rerun) > 0 && j.reruns(t.RawName(), t.Title(t.RawName()), shownName, placeOf(t))
}

// refusal says why a task can't be replayed. It goes on from "The task NAME".
func (j *Journal) refusal(t *playbook.Task, why string) error {
	return diag.Errorf(t.Pos, "The task '%s' %s, so the run can't be resumed as it is.", j.titleOf(t), why).
		WithHint(fmt.Sprintf("Undo that, or add %s to run it now, or start from the top without --resume.", rerunFlag(t)))
}

// checkRearrangement refuses a step that was added, removed or moved among those that are replayed. from has each
// candidate's position in old, or -1. An edit of a task is found when a host comes to it.
func (j *Journal) checkRearrangement(old *outline, candidates []candidate, from []int) error {
	lastFirm := -1
	for position, each := range old.Steps {
		if j.past.firm[each.pathIn(old.Of)] {
			lastFirm = position
		}
	}
	if j.Review != nil {
		return nil
	}
	next := 0
	for position, was := range old.Steps[:lastFirm+1] {
		now := slices.Index(from[next:], position)
		if now < 0 && j.reruns(was.Name) {
			continue
		}
		if now < 0 {
			return fmt.Errorf("The %s has been removed or moved since the journal's run, so that can't be resumed. "+
				"Undo that, or start from the top without --resume.", was.description(old.Of))
		}
		for _, added := range candidates[next : next+now] {
			if err := j.checkAdded(added); err != nil {
				return err
			}
		}
		next += now
		if t := candidates[next].task; t != nil && t.Kind == playbook.Meta && candidates[next].Digest != was.Digest && !j.rerunsTask(t, "") {
			return j.refusal(t, "has been edited since the journal's run")
		}
		next++
	}
	return nil
}

func (j *Journal) checkAdded(added candidate) error {
	switch {
	case added.task == nil:
		return diag.Errorf(added.pos, "This play is new or has moved, and stands before steps that are replayed, so the run can't be resumed.")
	case j.rerunsTask(added.task, ""):
		return nil
	}
	return j.refusal(added.task, "is new or has moved, and stands before tasks that are replayed")
}

func (s outlinedStep) description(holder string) string {
	kind := "task"
	if holder == "" {
		kind = "play"
	}
	return fmt.Sprintf("%s '%s'", kind, cmp.Or(s.Name, s.Action))
}
