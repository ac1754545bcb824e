package firewall

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/tool"
)

func firewalldSubjects() []string {
	return []string{"icmp_block", "icmp_block_inversion", "service", "protocol", "port", "port_forward", "rich_rule",
		"interface", "forward", "masquerade", "source", "target"}
}

func firewalldModule() *module.Module {
	return &module.Module{Run: runFirewalld, Spec: module.Spec{
		Name: "ansible.posix.firewalld", Summary: "Manage a firewalld zone and what it allows", CheckMode: true,
		Traits: module.Traits{Preview: module.PreviewSetting, SettingFiles: module.FixedFiles("/etc/firewalld")},
		Params: []module.Param{
			{Name: "state", Required: true, Choices: []any{"absent", "disabled", "enabled", "present"},
				Doc: "`enabled` or `disabled` for a setting; `present` or `absent` for a zone or its target."},
			{Name: "zone", Doc: "The zone, in place of the default one."},
			{Name: "permanent", Type: module.Bool, Default: false, Doc: "Change the saved configuration."},
			{Name: "immediate", Type: module.Bool, Default: false, Doc: "Change the running one, as happens anyway without `permanent`."},
			{Name: "offline", Type: module.Bool, Default: false, Doc: "Pass over `immediate` if firewalld isn't running."},
			{Name: "timeout", Type: module.Int, Default: 0, Doc: "Seconds after which a change to the running configuration ends."},
			{Name: "service", Doc: "A service."},
			{Name: "port", Doc: "PORT/PROTOCOL, or FIRST-LAST/PROTOCOL."},
			{Name: "protocol", Doc: "A protocol."},
			{Name: "rich_rule", Doc: "A rule in firewalld's rich language."},
			{Name: "source", Doc: "A network that belongs to the zone."},
			{Name: "interface", Doc: "An interface that belongs to the zone."},
			{Name: "icmp_block", Doc: "An ICMP type to block."},
			{Name: "icmp_block_inversion", Type: module.Bool, Doc: "Allow the listed ICMP types and block the rest."},
			{Name: "masquerade", Type: module.Bool, Doc: "Masquerade the zone's traffic."},
			{Name: "forward", Type: module.Bool, Doc: "Forward between the zone's interfaces."},
			{Name: "target", Choices: []any{"default", "ACCEPT", "DROP", "%%REJECT%%"}, Doc: "What happens to packets that nothing matches."},
			{Name: "port_forward", Type: module.List, Elements: module.Dict, Doc: "One port to forward, by `port`, `proto`, `toport` and optionally `toaddr`.",
				Options: []module.Param{
					{Name: "port", Required: true, Doc: "The port that packets come to."},
					{Name: "proto", Required: true, Choices: []any{"udp", "tcp"}, Doc: "Their protocol."},
					{Name: "toport", Required: true, Doc: "The port that they go to."},
					{Name: "toaddr", Doc: "The address that they go to."},
				}},
		},
		Rules: module.Rules{
			MutuallyExclusive: [][]string{firewalldSubjects()},
			RequiredBy:        map[string][]string{"interface": {"zone"}, "target": {"zone"}},
		},
	}}
}

// configuration is firewalld's saved configuration or its running one, by way of the command that reaches it.
type configuration struct {
	command          tool.Tool
	running, offline bool
}

type firewalldTask struct {
	*module.Call
	configurations []configuration
	zone           string
	notes          []string
}

// runFirewalld takes the daemon for running until that fails, since each firewall-cmd is a slow Python program.
func runFirewalld(ctx context.Context, call *module.Call) (*value.Dict, error) {
	result, err := changeFirewalld(ctx, call, true)
	if command, found := tool.Find(ctx, call, "firewall-cmd"); err != nil && found && command.Ask("--state").Code != 0 {
		return changeFirewalld(ctx, call, false)
	}
	return result, err
}

func changeFirewalld(ctx context.Context, call *module.Call, running bool) (*value.Dict, error) {
	f := &firewalldTask{Call: call, zone: call.Args.String("zone")}
	if err := f.connect(ctx, running); err != nil {
		return nil, err
	}
	subject := ""
	if i := slices.IndexFunc(firewalldSubjects(), call.Args.Given); i >= 0 {
		subject = firewalldSubjects()[i]
	}
	state := call.Args.String("state")
	var changed bool
	var err error
	switch wanted, ofZone := state == "enabled" || state == "present", state == "present" || state == "absent"; {
	case subject == "target" || subject == "" && ofZone:
		changed, err = f.changeZone(wanted)
	case ofZone:
		err = module.Failf(nil, "absent and present state can only be used in zone level operations")
	case subject != "":
		changed, err = f.changeSetting(subject, wanted)
	default:
		f.notes = nil
	}
	if err != nil {
		return nil, err
	} else if changed && call.Check {
		return value.DictOf("changed", true), nil
	}
	if f.configurations[0].offline {
		f.notes = append(f.notes, "(offline operation: only on-disk configs were altered)")
	}
	return value.DictOf("changed", changed, "msg", strings.Join(f.notes, ", ")), nil
}

func (f *firewalldTask) connect(ctx context.Context, running bool) error {
	permanent := f.Args.Bool("permanent")
	immediate := f.Args.Bool("immediate") || !permanent
	if f.Args.Bool("offline") && !permanent {
		return module.Failf(nil, "offline cannot be enabled unless permanent changes are allowed")
	}
	command, err := tool.Require(ctx, f.Call, "firewall-cmd")
	if err != nil {
		return err
	}
	command = command.Untranslated()
	switch {
	case !running && immediate && !f.Args.Bool("offline"):
		return module.Failf(nil, "firewall is not currently running, unable to perform immediate actions without a running firewall daemon")
	case !running:
		command, err = tool.Require(ctx, f.Call, "firewall-offline-cmd")
		f.configurations, f.notes = []configuration{{command: command.Untranslated(), offline: true}}, []string{"Permanent operation"}
	case permanent && immediate:
		f.configurations = []configuration{{command: command.With("--permanent")}, {command: command, running: true}}
		f.notes = []string{"Permanent and Non-Permanent(immediate) operation"}
	case permanent:
		f.configurations, f.notes = []configuration{{command: command.With("--permanent")}}, []string{"Permanent operation"}
	default:
		f.configurations, f.notes = []configuration{{command: command, running: true}}, []string{"Non-permanent operation"}
	}
	return err
}

func (f *firewalldTask) failure(out host.Output) error {
	if out.Code == 0 {
		return nil
	}
	cause := strings.TrimPrefix(strings.TrimSpace(cmp.Or(out.Stderr, out.Stdout)), "Error: ")
	return module.Failf(nil, "ERROR: Exception caught: %s %s", cause, strings.Join(f.notes, ", "))
}

func (f *firewalldTask) notef(format string, args ...any) {
	f.notes = append(f.notes, fmt.Sprintf(format, args...))
}

func (f *firewalldTask) changeZone(wanted bool) (bool, error) {
	if slices.ContainsFunc(f.configurations, func(c configuration) bool { return c.running }) {
		return false, module.Failf(nil, "Zone operations must be permanent. "+
			"Make sure you didn't set the 'permanent' flag to 'false' or the 'immediate' flag to 'true'.")
	}
	command := f.configurations[0].command
	if f.Args.Given("target") {
		target := map[bool]string{true: f.Args.String("target"), false: "default"}[wanted]
		current := command.Ask("--zone="+f.zone, "--get-target")
		setting := host.Setting{Name: f.zone, Aspect: "target", Before: strings.Trim(current.Stdout, "%\n"), After: strings.Trim(target, "%")}
		host.Preview(f.Host, setting)
		if current.Code != 0 || setting.Before == setting.After {
			return false, f.failure(current)
		}
		err := f.failure(command.Do(nil, "--zone="+f.zone, "--set-target="+target))
		f.notef("%s zone %s target to %s", map[bool]string{true: "Set", false: "Reset"}[wanted], f.zone, target)
		return true, err
	}
	zones := command.Ask("--get-zones")
	exists := slices.Contains(strings.Fields(zones.Stdout), f.zone)
	host.Preview(f.Host, host.RuleSetting(f.zone, "the zone", exists, wanted))
	if zones.Code != 0 || exists == wanted {
		return false, f.failure(zones)
	}
	words := map[bool][2]string{true: {"--new-zone=", "Added"}, false: {"--delete-zone=", "Removed"}}[wanted]
	err := f.failure(command.Do(nil, words[0]+f.zone))
	f.notef("%s zone %s, Changed zone %[2]s to %s", words[1], f.zone, f.Args.String("state"))
	return true, err
}

// operand is what follows the setting's name in an option: "=http", or nothing for a switch.
func (f *firewalldTask) operand(subject string) (string, error) {
	switch given := f.Args.Raw(subject).(type) {
	case bool:
		return "", nil
	case *value.List:
		if len(given.Items) != 1 {
			return "", module.Failf(nil, "Only one port forward supported at a time")
		}
		forward := given.Items[0].(*value.Dict)
		return fmt.Sprintf("=port=%s:proto=%s:toport=%s:toaddr=%s",
			forward.Text("port"), forward.Text("proto"), forward.Text("toport"), forward.Text("toaddr")), nil
	}
	text := strings.TrimSpace(f.Args.String(subject))
	if _, protocol, _ := strings.Cut(text, "/"); subject == "port" && protocol == "" {
		return "", module.Failf(nil, "improper port format (missing protocol?)")
	}
	return "=" + text, nil
}

func (f *firewalldTask) changeSetting(subject string, wanted bool) (changed bool, err error) {
	operand, err := f.operand(subject)
	if err != nil {
		return false, err
	} else if operand == "" {
		wanted = wanted == f.Args.Bool(subject)
	}
	setting := strings.ReplaceAll(strings.Replace(subject, "port_forward", "forward_port", 1), "_", "-")
	for _, c := range f.configurations {
		command := c.command.WithIf(f.zone != "", "--zone="+f.zone)
		answer := command.Ask("--query-" + setting + operand)
		rule := host.RuleSetting(f.zone, setting+operand, answer.Code == 0, wanted)
		rule.Aspect = map[bool]string{true: "running", false: "permanent"}[c.running]
		host.Preview(f.Host, rule)
		if answer.Code != 0 && strings.TrimSpace(answer.Stdout) != "no" {
			return false, f.failure(answer)
		} else if (answer.Code == 0) == wanted {
			continue
		}
		option := "--add-" + setting
		switch {
		case !wanted && c.offline && subject == "service":
			option = "--remove-service-from-zone"
		case !wanted:
			option = "--remove-" + setting
		case subject == "interface":
			option = "--change-interface"
		case c.running && f.Args.Int("timeout") > 0 && subject != "source" && subject != "icmp_block_inversion":
			command = command.With("--timeout=" + strconv.Itoa(f.Args.Int("timeout")))
		}
		if changed, err = true, f.failure(command.Do(nil, option+operand)); err != nil {
			return false, err
		}
	}
	if changed && !f.Check {
		f.describe(subject, strings.TrimPrefix(operand, "="), wanted)
	}
	return changed, nil
}

func (f *firewalldTask) describe(subject, operand string, added bool) {
	switch subject {
	case "source", "interface", "masquerade", "forward":
		zone := f.zone
		if zone == "" {
			program := f.configurations[0].command
			zone = strings.TrimSpace(program.Ask("--get-default-zone").Stdout)
		}
		switch what := cmp.Or(operand, subject); {
		case !added:
			f.notef("Removed %s from zone %s", what, zone)
		case subject == "interface":
			f.notef("Changed %s to zone %s", what, zone)
		default:
			f.notef("Added %s to zone %s", what, zone)
		}
	case "icmp_block", "icmp_block_inversion":
		f.notef("Changed %s %s to %s", strings.ReplaceAll(subject, "_", "-"), value.Str(f.Args.Raw(subject)), f.Args.String("state"))
	default:
		f.notef("Changed %s %s to %s", subject, operand, f.Args.String("state"))
	}
}
