package overlay

import (
	"cmp"
	"slices"

	"goplay/internal/base/value"
	"goplay/internal/sdk/host"
)

// judgeSettings takes the module's word for whether it would change anything, and its Settings for what.
func (p *preview) judgeSettings(result *value.Dict) {
	settings := previewed[host.Setting](p)
	described := len(settings) > 0
	if !described {
		settings = []host.Setting{{Name: cmp.Or(p.args.String("name"), p.args.String("path"))}}
	}
	files := slices.Compact(slices.Concat(p.settingFiles(), p.subjects))
	asPlanned := false
	if slices.Contains(previewed[host.Forecast](p), host.Forecast{Changes: false}) {
		result.Set("changed", false)
	}
	for _, setting := range settings {
		action := p.settingAction(setting, files)
		earlier, planned := p.state.Actions[action.Key()]
		switch {
		case planned && described && earlier.After == action.After && !p.overlapsRule(action):
			asPlanned = true
		case planned || p.overlapsRule(action):
			p.Undecided = "an earlier task would change the same setting"
			return
		case result.True("changed") && setting.Before != setting.After:
			p.Actions = append(p.Actions, action)
		}
	}
	if result.True("changed") && len(p.Actions) == 0 && !asPlanned {
		action := p.settingAction(settings[0], files)
		action.Verb = "change"
		p.Actions = append(p.Actions, action)
	}
	if len(p.Actions) > 0 {
		p.UnknownEffect = &UnknownEffect{Names: files}
	} else {
		p.RefreshesIndex = false
	}
	isClosed := func(name string) bool { return p.Access(name, 0) && !p.Access(name, writable) }
	if !settings[0].AnyUser && slices.ContainsFunc(files, isClosed) {
		p.noteLackOfRoot()
	}
	p.settle(result)
}

func (p *preview) settingAction(setting host.Setting, files []string) Action {
	verb := "change"
	if setting.Before == "" {
		verb = "create"
	} else if setting.After == "" {
		verb = "remove"
	}
	return Action{
		Kind: p.name, Name: setting.Name, Verb: verb, Aspect: setting.Aspect, Rule: p.mask(setting.Rule),
		Before: p.mask(setting.Before), After: p.mask(setting.After), Private: setting.Private, Files: files,
	}
}

// overlapsRule reports whether an earlier task may undo or forestall this one under another spelling. Two additions can't.
func (p *preview) overlapsRule(action Action) bool {
	if action.Rule == "" {
		return false
	}
	for key, earlier := range p.state.Actions {
		if earlier.Kind == action.Kind && earlier.Rule != "" && key != action.Key() && (earlier.After == "") != (action.After == "") {
			return true
		}
	}
	return false
}
