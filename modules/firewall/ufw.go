package firewall

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/shlex"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/inspect"
	"goplay/modules/internal/tool"
)

func ufwModule() *module.Module {
	return &module.Module{Run: runUFW, Spec: module.Spec{
		Name: "community.general.ufw", Summary: "Manage the Uncomplicated Firewall", CheckMode: true,
		Traits: module.Traits{Preview: module.PreviewSetting, SettingFiles: module.FixedFiles("/etc/ufw")},
		Params: []module.Param{
			{Name: "state", Choices: []any{"enabled", "disabled", "reloaded", "reset"}, Doc: "Turn the firewall on or off, reload it, or return it to its defaults."},
			{Name: "default", Aliases: []string{"policy"}, Choices: []any{"allow", "deny", "reject"}, Doc: "The policy for `direction`."},
			{Name: "logging", Choices: []any{"full", "high", "low", "medium", "off", "on"}, Doc: "How much is logged."},
			{Name: "direction", Choices: []any{"in", "incoming", "out", "outgoing", "routed"}, Doc: "in or out for a rule; incoming, outgoing or routed for a policy."},
			{Name: "rule", Choices: []any{"allow", "deny", "limit", "reject"}, Doc: "What a rule does."},
			{Name: "delete", Type: module.Bool, Default: false, Doc: "Remove the rule."},
			{Name: "route", Type: module.Bool, Default: false, Doc: "The rule is for forwarded packets."},
			{Name: "insert", Type: module.Int, Doc: "The rule's position."},
			{Name: "insert_relative_to", Default: "zero", Choices: []any{"zero", "first-ipv4", "last-ipv4", "first-ipv6", "last-ipv6"}, Doc: "What `insert` counts from."},
			{Name: "interface", Aliases: []string{"if"}, Doc: "The interface, in `direction`."},
			{Name: "interface_in", Aliases: []string{"if_in"}, Doc: "The interface that packets come by."},
			{Name: "interface_out", Aliases: []string{"if_out"}, Doc: "The interface that they leave by."},
			{Name: "log", Type: module.Bool, Default: false, Doc: "Log the connections that match."},
			{Name: "from_ip", Aliases: []string{"from", "src"}, Default: "any", Doc: "The source address."},
			{Name: "from_port", Doc: "The source port."},
			{Name: "to_ip", Aliases: []string{"dest", "to"}, Default: "any", Doc: "The destination address."},
			{Name: "to_port", Aliases: []string{"port"}, Doc: "The destination port."},
			{Name: "proto", Aliases: []string{"protocol"}, Choices: []any{"ah", "any", "esp", "ipv6", "tcp", "udp", "gre", "igmp", "vrrp"}, Doc: "The protocol."},
			{Name: "name", Aliases: []string{"app"}, Doc: "An application profile, in place of ports."},
			{Name: "comment", Doc: "A comment on the rule."},
		},
		Rules: module.Rules{
			MutuallyExclusive: [][]string{{"name", "proto", "logging"}, {"direction", "interface_in"}, {"direction", "interface_out"}},
			RequiredOneOf:     [][]string{{"state", "default", "rule", "logging"}},
			RequiredBy:        map[string][]string{"interface": {"direction"}},
		},
	}}
}

type ufwTask struct {
	*module.Call
	ufw      tool.Tool
	commands []string
	// status and rules are as they were before the task.
	status string
	rules  []string
}

func runUFW(ctx context.Context, call *module.Call) (*value.Dict, error) {
	ufw, err := tool.Require(ctx, call, "ufw")
	if err != nil {
		return nil, err
	}
	u := &ufwTask{Call: call, ufw: ufw.Untranslated()}
	if u.status, err = u.ask("status", "verbose"); err != nil {
		return nil, err
	}
	u.rules = u.savedRules(ipv4Rules, ipv6Rules)
	changed := false
	// Each step says whether it changes something that comparing status and rules afterwards would miss.
	for _, step := range []struct {
		param string
		apply func(string) (bool, error)
	}{{"state", u.setState}, {"default", u.setDefault}, {"rule", u.setRule}, {"logging", u.setLogging}} {
		if call.Args.Given(step.param) {
			stepChanged, err := step.apply(call.Args.String(step.param))
			if err != nil {
				return nil, err
			}
			changed = changed || stepChanged
		}
	}
	if call.Check {
		return value.DictOf("changed", changed, "commands", u.commands), nil
	}
	status, err := u.ask("status", "verbose")
	changed = changed || status != u.status || !slices.Equal(u.savedRules(ipv4Rules, ipv6Rules), u.rules)
	return value.DictOf("changed", changed, "commands", u.commands, "msg", strings.TrimRight(status, "\n")), err
}

func (u *ufwTask) noted(args []string, out host.Output) (string, error) {
	u.commands = append(u.commands, shlex.Join(u.ufw.With(args...).Argv()))
	if out.Code != 0 {
		return "", module.Failf(value.DictOf("commands", u.commands), "%s", cmp.Or(out.Stderr, out.Stdout))
	}
	return out.Stdout, nil
}

func (u *ufwTask) ask(args ...string) (string, error) { return u.noted(args, u.ufw.Ask(args...)) }

func (u *ufwTask) do(args ...string) error {
	if u.Check {
		return nil
	}
	_, err := u.noted(args, u.ufw.Do(nil, args...))
	return err
}

func tuplesIn(text string) []string {
	return slices.DeleteFunc(inspect.Lines(text), func(line string) bool { return !strings.HasPrefix(line, "### tuple") })
}

const ipv4Rules, ipv6Rules = "/user.rules", "/user6.rules"

func (u *ufwTask) savedRules(files ...string) []string {
	var rules []string
	for _, dir := range []string{"/lib/ufw", "/etc/ufw", "/var/lib/ufw"} {
		for _, file := range files {
			rules = append(rules, tuplesIn(inspect.Files{Host: u.Host}.Text(dir+file))...)
		}
	}
	return rules
}

func (u *ufwTask) setState(state string) (bool, error) {
	verb := map[string]string{"enabled": "enable", "disabled": "disable", "reloaded": "reload", "reset": "reset"}[state]
	active := strings.Contains(u.status, " active")
	switch verb {
	case "reset":
		host.Preview(u.Host, host.RuleSetting("", "every rule", true, false))
		host.Preview(u.Host, host.Switch("", "state", "enabled", active, false))
	case "reload":
		host.Preview(u.Host, host.Setting{Aspect: "reload", Before: "the running rules", After: "the saved rules"})
	default:
		host.Preview(u.Host, host.Switch("", "state", "enabled", active, verb == "enable"))
	}
	return verb == "reload" || verb == "reset" || active != (verb == "enable"), u.do("-f", verb)
}

func (u *ufwTask) setDefault(policy string) (bool, error) {
	direction := u.Args.String("direction")
	if direction == "in" || direction == "out" {
		return false, module.Failf(nil, `For default, direction must be one of "outgoing", "incoming" and "routed", or direction must not be specified.`)
	}
	policies, _ := inspect.After(u.status, "Default:")
	has := func(policy string) bool {
		return strings.Contains(policies, policy+" ("+cmp.Or(direction, "incoming")+")")
	}
	setting := host.Setting{Aspect: "default " + cmp.Or(direction, "incoming"), After: policy}
	for _, current := range []string{"allow", "deny", "reject"} {
		if has(current) {
			setting.Before = current
		}
	}
	host.Preview(u.Host, setting)
	return u.Check && !has(policy) && !has("disabled"), u.do(strings.Fields("default " + policy + " " + direction)...)
}

func (u *ufwTask) setLogging(level string) (bool, error) {
	current, _ := inspect.After(u.status, "Logging:")
	differs := inspect.Field(current, 0) != level && current != "on ("+level+")"
	if !differs {
		current = level
	}
	host.Preview(u.Host, host.Setting{Aspect: "logging", Before: current, After: level})
	return differs, u.do("logging", level)
}

func (u *ufwTask) setRule(verdict string) (bool, error) {
	args := u.Args
	if direction := args.String("direction"); !slices.Contains([]string{"", "in", "out"}, direction) {
		return false, module.Failf(nil, `For rules, direction must be one of "in" and "out", or direction must not be specified.`)
	} else if !args.Bool("route") && args.String("interface_in") != "" && args.String("interface_out") != "" {
		return false, module.Failf(nil, "Only route rules can combine interface_in and interface_out")
	}
	position, err := u.position()
	if err != nil {
		return false, err
	}
	var words []string
	for _, part := range []struct {
		wanted        bool
		keyword, text string
	}{
		{args.Bool("route"), "", "route"}, {args.Bool("delete"), "", "delete"}, {true, "insert", position}, {true, "", verdict},
		{true, "", args.String("direction")}, {true, "on", args.String("interface")}, {true, "in on", args.String("interface_in")},
		{true, "out on", args.String("interface_out")}, {args.Bool("log"), "", "log"},
		{true, "from", args.String("from_ip")}, {true, "port", args.String("from_port")},
		{true, "to", args.String("to_ip")}, {true, "port", args.String("to_port")},
		{true, "proto", args.String("proto")}, {true, "app", args.String("name")}, {true, "comment", args.String("comment")},
	} {
		if part.wanted && part.text != "" {
			words = append(append(words, strings.Fields(part.keyword)...), part.text)
		}
	}
	if !u.Check {
		return false, u.do(words...)
	}
	trial, err := u.ask(append([]string{"--dry-run"}, words...)...)
	differs, wanted := u.trialDiffers(trial), !args.Bool("delete")
	rule := slices.DeleteFunc(words, func(word string) bool { return word == "delete" })
	setting := host.RuleSetting("", shlex.Join(rule), wanted != differs, wanted)
	// A rule takes the place of one for the same traffic, whatever that does with it.
	setting.Rule = fmt.Sprint(args.Bool("route"))
	for _, param := range []string{"interface", "interface_in", "interface_out", "from_ip", "from_port", "to_ip", "to_port", "proto", "name"} {
		setting.Rule += " " + args.String(param)
	}
	setting.Rule += " " + cmp.Or(args.String("direction"), "in")
	host.Preview(u.Host, setting)
	return differs, err
}

// trialDiffers reads a dry run, which prints the rules of each IP version that it would rewrite, and no others.
func (u *ufwTask) trialDiffers(trial string) bool {
	var before []string
	for _, version := range [][2]string{{"ufw-user-input", ipv4Rules}, {"ufw6-user-input", ipv6Rules}} {
		if strings.Contains(trial, "\n:"+version[0]+" ") {
			before = append(before, u.savedRules(version[1])...)
		}
	}
	return !slices.Equal(before, tuplesIn(trial))
}

// position is "" for the end, since ufw refuses a number beyond its last rule.
func (u *ufwTask) position() (string, error) {
	if !u.Args.Given("insert") || u.Args.Bool("delete") {
		return "", nil
	}
	position, origin := u.Args.Int("insert"), u.Args.String("insert_relative_to")
	if origin == "zero" {
		return strconv.Itoa(position), nil
	}
	listing := u.ufw.Ask("status", "numbered").Stdout
	all, ipv4 := 0, 0
	for _, line := range inspect.Lines(listing) {
		if line[0] == '[' {
			if all++; !strings.Contains(line, "(v6)") {
				ipv4 = all
			}
		}
	}
	lastIPv6 := all + 1
	if all > ipv4 {
		lastIPv6 = all
	}
	position += map[string]int{"first-ipv4": 1, "last-ipv4": max(ipv4, 1), "first-ipv6": ipv4 + 1, "last-ipv6": lastIPv6}[origin]
	if position > all {
		return "", nil
	}
	return strconv.Itoa(position), nil
}
