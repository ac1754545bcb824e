package overlay

import (
	"cmp"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
)

// The kinds of Action besides those named after a module.
const (
	PackageAction = "package"
	ServiceAction = "service"
)

// judgeCheck corrects what a module's check mode said, which knows nothing of earlier tasks' packages and services.
func (p *preview) judgeCheck(result *value.Dict) {
	stale := p.args.Bool("update_cache") || p.state.Settings[indexUpdate().Key()] != ""
	switch {
	case p.traits.Preview == module.PreviewIfUnchanged:
		p.judgeUnchanged(result)
	case result.True("failed") && (p.state.Pending() || stale):
		p.Undecided = "it would fail now, but what is planned before it may change that"
	case result.True("failed"):
	case result.True("skipped"):
		p.Undecided = "its module has no check mode"
	case p.traits.Preview == module.PreviewInstalled && len(p.state.Settings) > 0:
		p.Undecided = "packages or services are planned before it"
	case p.traits.Preview == module.PreviewPackages:
		p.judgePackages(result, stale)
	case p.traits.Preview == module.PreviewService:
		p.judgeService(result)
	case p.traits.Preview == module.PreviewSetting:
		p.judgeSetting(result)
	}
}

func (p *preview) judgeUnchanged(result *value.Dict) {
	switch {
	case p.heldBack:
	case result.True("failed"):
		p.Undecided = "its check mode fails"
	case result.True("changed") || result.True("skipped"):
		p.Undecided = "its check mode can't tell what it would change"
	case p.state.Affects(p.subjects):
		p.Undecided = "it would meet files that are only planned"
	}
}

func indexUpdate() Action {
	return Action{Kind: PackageAction, Name: "index", Verb: "update", Aspect: "index"}
}

func (p *preview) settle(result *value.Dict) {
	p.Partial = len(p.Actions) > 0 || result.True("changed")
	result.Set("changed", len(p.Actions) > 0)
}

func (p *preview) judgePackages(result *value.Dict, stale bool) {
	state := p.args.String("state")
	verb := "install"
	if state == "absent" || state == "removed" {
		verb = "remove"
	}
	for _, name := range slices.Concat(p.args.Strings("name"), p.args.Strings("package")) {
		if planned := p.state.Settings[Action{Kind: PackageAction, Name: name}.Key()]; planned != "" && planned != verb {
			p.Undecided = "an earlier task would " + planned + " the same package"
			return
		}
	}
	upgrades := state == "latest" || p.args.Given("upgrade") && p.args.String("upgrade") != "no"
	installer := p.state.lastTask(func(d UnknownEffect) bool { return d.Extent == SystemFolders })
	if upgrades && stale || verb == "remove" && installer != "" && !result.True("changed") {
		p.Undecided = "it depends on package lists or packages that are only planned"
		return
	}
	named := false
	for _, change := range p.previewed {
		packages, _ := change.(host.PackageChange)
		for _, name := range packages.Names {
			action := Action{Kind: PackageAction, Name: name, Verb: verb}
			named = true
			if p.state.Settings[action.Key()] == "" && result.True("changed") {
				p.Actions = append(p.Actions, action)
			}
		}
	}
	onlyIndex := len(p.previewed) == 0 && p.args.Bool("update_cache") && !upgrades && !p.args.Given("deb") &&
		len(p.args.Strings("name"))+len(p.args.Strings("package")) == 0
	switch {
	case result.True("changed") && onlyIndex:
		p.Actions = append(p.Actions, indexUpdate())
	case result.True("changed") && !named:
		p.Undecided = "it would change packages that its check mode doesn't name"
	case len(p.Actions) > 0:
		p.UnknownEffect = &UnknownEffect{Extent: SystemFolders}
	}
	p.settle(result)
}

func aspectOf(verb string) string {
	switch verb {
	case "enable", "disable":
		return "enabled"
	case "mask", "unmask":
		return "masked"
	}
	return "state"
}

func (p *preview) judgeService(result *value.Dict) {
	name := strings.TrimSuffix(p.args.String("name"), ".service")
	verbs := map[string]string{}
	for _, change := range p.previewed {
		if service, ok := change.(host.ServiceChange); ok && service.Name != "" {
			verbs[aspectOf(service.Action)] = service.Action
		}
	}
	if result.True("changed") && len(verbs) == 0 {
		p.Undecided = "it would change the service in a way that its check mode doesn't name"
		return
	}
	for _, aspect := range []string{"masked", "enabled", "state"} {
		action := Action{Kind: ServiceAction, Name: name, Aspect: aspect, Verb: verbs[aspect]}
		if planned := p.state.Settings[action.Key()]; planned != "" && p.args.Given(aspect) {
			action.Verb = p.verbAfter(aspect, planned)
		}
		if action.Verb != "" {
			p.Actions = append(p.Actions, action)
		}
	}
	p.settle(result)
}

// verbAfter is what the task would do to a service that an earlier task has planned for.
func (p *preview) verbAfter(aspect, planned string) string {
	var verb string
	switch state, on := p.args.String("state"), p.args.Bool(aspect); {
	case aspect == "enabled":
		verb = map[bool]string{true: "enable", false: "disable"}[on]
	case aspect == "masked":
		verb = map[bool]string{true: "mask", false: "unmask"}[on]
	case state == "stopped":
		verb = "stop"
	case planned == "stop":
		verb = "start"
	default:
		return map[string]string{"restarted": "restart", "reloaded": "reload"}[state]
	}
	if verb == planned {
		return ""
	}
	return verb
}

// judgeSetting is for a module that can say only whether it would change something.
func (p *preview) judgeSetting(result *value.Dict) {
	action := Action{Kind: p.name, Name: cmp.Or(p.args.String("name"), p.args.String("path")), Verb: "change"}
	if p.traits.SingleSetting {
		action.Name = ""
	}
	if p.state.Settings[action.Key()] != "" {
		p.Undecided = "an earlier task would change the same setting"
		return
	}
	if !result.True("changed") {
		return
	}
	var files []string
	if p.traits.SettingFiles != nil {
		files = p.traits.SettingFiles(p.args)
	}
	p.Actions, p.UnknownEffect = []Action{action}, &UnknownEffect{Names: slices.Concat(files, p.subjects)}
	if p.args.Bool("update_cache") {
		p.Actions = append(p.Actions, indexUpdate())
	}
	p.settle(result)
}
