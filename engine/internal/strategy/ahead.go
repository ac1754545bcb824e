package strategy

import (
	"goplay/engine/internal/catalog"
	"goplay/engine/internal/playbook"
	"goplay/internal/base/value"
	"goplay/internal/remote/connection"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
)

// lookAhead tells the connections which modules the play calls, so that a new host is sent the right part of the agent.
// It evaluates nothing.
func (r *Run) lookAhead(play *playbook.Play) {
	var outlook connection.Outlook
	for _, section := range play.Sections {
		for t := range playbook.Tasks(section) {
			if t.Setting(playbook.DelegateTo) != nil || !r.seemsSelected(t) {
				continue
			}
			if t.Kind == playbook.IncludeTasks || t.Kind == playbook.IncludeRole {
				outlook.Includes = true
			}
			if !callsModule(t.Entry) {
				continue
			}
			request := &module.Request{Module: t.Entry.Name, Args: t.Args}
			if t.Setting(playbook.When) == nil {
				outlook.Likely = append(outlook.Likely, request)
			} else {
				outlook.Conditional = append(outlook.Conditional, request)
			}
		}
	}
	r.Expect(outlook)
}

// expectPython tells the bridge which Python modules the playbook names, so that it is ready for the first of them.
func (r *Run) expectPython(book *playbook.Playbook) {
	var uses []action.ModuleUse
	for _, play := range book.Plays {
		for _, section := range play.Sections {
			for t := range playbook.Tasks(section) {
				if t.Entry != nil && t.Entry.ModuleFile != "" && r.seemsSelected(t) {
					uses = append(uses, action.ModuleUse{File: t.Entry.ModuleFile, TaskFile: t.Pos.File, Conditional: t.Setting(playbook.When) != nil})
				}
			}
		}
	}
	r.Python.ExpectModules(uses)
}

// callsModule is true of a host module, and of an action that hands the task to a package manager's.
func callsModule(entry *catalog.Entry) bool {
	return entry != nil && (entry.Module != nil || entry.ModuleFile != "" || entry.Spec().Reach == module.ReachSystem)
}

// seemsSelected goes by the task's tags as they are written.
func (r *Run) seemsSelected(t *playbook.Task) bool {
	var tags []string
	for _, setting := range t.Settings(playbook.Tags) {
		tags = append(tags, value.Strings(setting.Value)...)
	}
	return playbook.Selected(tags, r.Settings.Tags, r.Settings.SkipTags)
}
