package overlay

import (
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/sdk/host"
)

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
	for _, service := range previewed[host.ServiceChange](p) {
		if service.Name != "" {
			verbs[aspectOf(service.Action)] = service.Action
		}
	}
	if result.True("changed") && len(verbs) == 0 {
		p.Undecided = "it would change the service in a way that its check mode doesn't name"
		return
	}
	for _, aspect := range []string{"masked", "enabled", "state"} {
		action := Action{Kind: ServiceAction, Name: name, Aspect: aspect, Verb: verbs[aspect]}
		if earlier, planned := p.state.Actions[action.Key()]; planned && p.args.Given(aspect) {
			action.Verb = p.verbAfter(aspect, earlier.Verb)
		}
		if action.Verb != "" {
			p.Actions = append(p.Actions, action)
		}
	}
	if p.startsMasked(name, result) {
		p.Undecided = "the unit would be masked, so that it can't be started or enabled"
	}
	if p.args.String("scope") != "user" {
		p.noteLackOfRoot()
	}
	if slices.ContainsFunc(p.Actions, func(a Action) bool { return a.Aspect == "state" }) { // a daemon writes and removes files
		p.UnknownEffect = &UnknownEffect{Extent: SystemFolders, Listed: true, OnlyFiles: true}
	}
	p.settle(result)
	// The run calls a reload of the unit files no change, whatever it brings.
	if p.args.Bool("daemon_reexec") || p.args.Bool("daemon_reload") && (p.state.Pending() || len(previewed[host.Setting](p)) > 0) {
		p.Actions = append(p.Actions, Action{Kind: ServiceAction, Name: "manager", Verb: "reload", Aspect: "unit files"})
	}
}

// startsMasked reports whether the task would start, reload or enable a unit that is masked by then.
func (p *preview) startsMasked(name string, result *value.Dict) bool {
	masked := result.Dict("status").Text("LoadState") == "masked"
	if earlier, planned := p.state.Actions[Action{Kind: ServiceAction, Name: name, Aspect: "masked"}.Key()]; planned {
		masked = earlier.Verb == "mask"
	}
	if p.args.Given("masked") {
		masked = p.args.Bool("masked")
	}
	state := p.args.String("state")
	return masked && (state != "" && state != "stopped" || p.args.Given("enabled"))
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
