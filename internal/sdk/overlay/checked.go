package overlay

import (
	"slices"

	"goplay/internal/base/value"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
)

// The kinds of Action besides those named after a module.
const (
	PackageAction = "package"
	ServiceAction = "service"
)

// previewed returns the changes of one type that the module has told of.
func previewed[T host.Change](p *preview) (changes []T) {
	for _, change := range p.previewed {
		if typed, ok := change.(T); ok {
			changes = append(changes, typed)
		}
	}
	return changes
}

// judgeCheck corrects what a module's check mode said, which knows nothing of earlier tasks' packages and services.
func (p *preview) judgeCheck(result *value.Dict) {
	p.RefreshesIndex = len(previewed[host.IndexRefresh](p)) > 0
	switch kind := p.traits.Preview; {
	case kind == module.PreviewIfUnchanged:
		p.judgeUnchanged(result)
	case result.True("failed") && (p.state.Pending() || kind == module.PreviewPackages && p.listsDiffer()):
		p.Undecided = "it would fail now, but what is planned before it may change that"
	case result.True("failed"):
	case result.True("skipped"):
		p.Undecided = "its module has no check mode"
	case slices.Contains(previewed[host.Forecast](p), host.Forecast{Changes: true}):
		p.Undecided = "its check mode can't tell what it would change"
	case kind == module.PreviewInstalled && len(p.state.Actions) > 0:
		p.judgeListing()
	case kind == module.PreviewPackages:
		p.judgePackages(result)
	case kind == module.PreviewService:
		p.judgeService(result)
	case kind == module.PreviewSetting:
		p.judgeSettings(result)
	}
}

// judgeListing is for a list of services. Any change of packages has an UnknownEffect that has ruled a list out already.
func (p *preview) judgeListing() {
	for _, action := range p.state.Actions {
		if action.Kind == ServiceAction && p.traits.ListsServices {
			p.Undecided = "services are planned before it"
		}
	}
}

func (p *preview) judgeUnchanged(result *value.Dict) {
	changes := result.True("changed") || result.True("skipped")
	if forecasts := previewed[host.Forecast](p); len(forecasts) > 0 {
		changes = result.True("changed") || slices.Contains(forecasts, host.Forecast{Changes: true})
		p.Partial = true
		result.Delete("skipped")
	}
	switch {
	case p.heldBack:
	case result.True("failed"):
		p.Undecided = "its check mode fails"
	case changes:
		p.Undecided = "its check mode can't tell what it would change"
	case p.state.Affects(p.subjects):
		p.Undecided = "it would meet files that are only planned"
	}
}

// settle makes the result say what the actions do.
func (p *preview) settle(result *value.Dict) {
	p.Partial = len(p.Actions) > 0 || result.True("changed")
	result.Set("changed", len(p.Actions) > 0)
}

// settingFiles lists the files that hold the module's settings.
func (p *preview) settingFiles() (files []string) {
	if p.traits.SettingFiles == nil {
		return nil
	}
	for _, given := range p.traits.SettingFiles(p.args) {
		for _, follow := range []bool{false, true} {
			if name, _ := p.resolve(given, follow); name != "" && !slices.Contains(files, name) {
				files = append(files, name)
			}
		}
	}
	return files
}

const rootCaveat = "the task doesn't run as root, so this may be refused"

// noteLackOfRoot is for a change that the system's tools may allow only root.
func (p *preview) noteLackOfRoot() {
	if p.isRoot() {
		return
	}
	for i := range p.Actions {
		p.Actions[i].Caveat = rootCaveat
	}
}
