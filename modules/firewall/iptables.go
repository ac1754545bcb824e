package firewall

import (
	"context"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/shlex"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/tool"
)

func iptablesModule() *module.Module {
	return &module.Module{Run: runIptables, Spec: module.Spec{
		Name: "ansible.builtin.iptables", Summary: "Change the running kernel's iptables rules", CheckMode: true,
		Traits: module.Traits{Preview: module.PreviewSetting},
		Params: append([]module.Param{
			{Name: "table", Default: "filter", Choices: []any{"filter", "nat", "mangle", "raw", "security"}, Doc: "The table."},
			{Name: "chain", Doc: "The chain."},
			{Name: "state", Default: "present", Choices: []any{"absent", "present"}, Doc: "Whether the rule should exist."},
			{Name: "action", Default: "append", Choices: []any{"append", "insert"}, Doc: "Where a new rule goes."},
			{Name: "rule_num", Doc: "The position of an inserted rule."},
			{Name: "ip_version", Default: "ipv4", Choices: []any{"ipv4", "ipv6", "both"}, Doc: "Whether iptables, ip6tables or both are changed."},
			{Name: "flush", Type: module.Bool, Default: false, Doc: "Remove every rule of the chain, or of the table."},
			{Name: "policy", Choices: []any{"ACCEPT", "DROP", "QUEUE", "RETURN"}, Doc: "Set the chain's policy, in place of adding a rule."},
			{Name: "chain_management", Type: module.Bool, Default: false, Doc: "Make or delete the chain itself, where no rule is given."},
			{Name: "numeric", Type: module.Bool, Default: false, Doc: "Look up no names when listing a chain, which goplay never does."},
			{Name: "wait", Doc: "Seconds to wait for the xtables lock."},
		}, ruleParams()...),
		Rules: module.Rules{
			MutuallyExclusive: [][]string{{"set_dscp_mark", "set_dscp_mark_class"}, {"flush", "policy"}},
			RequiredBy:        map[string][]string{"set_dscp_mark": {"jump"}, "set_dscp_mark_class": {"jump"}},
			RequiredIf: []module.RequiredIf{
				{Param: "jump", Is: "TEE", Need: []string{"gateway"}}, {Param: "jump", Is: "tee", Need: []string{"gateway"}},
			},
		},
	}}
}

func runIptables(ctx context.Context, call *module.Call) (*value.Dict, error) {
	args := call.Args
	if !args.Bool("flush") && !args.Given("chain") {
		return nil, module.Failf(nil, "Either chain or flush parameter must be specified.")
	}
	if logs := args.String("log_prefix")+args.String("log_level") != ""; logs && args.Given("jump") && args.String("jump") != "LOG" {
		return nil, module.Failf(nil, "Logging options can only be used with the LOG jump target.")
	}
	shown := buildRule(args, args.String("ip_version"), false)
	if shown.empty != "" {
		return nil, module.Failf(nil, "%s is empty. Give it a value, or leave it out if the rule is to apply without it.", shown.empty)
	}
	result := value.DictOf("changed", false)
	for _, name := range []string{"ip_version", "table", "chain", "flush", "state", "chain_management"} {
		result.Set(name, args.Raw(name))
	}
	var wait []string
	if args.String("wait") != "" {
		wait = []string{"-w", args.String("wait")}
	}
	result.Set("rule", strings.Join(append(wait, shown.words...), " "))
	for _, family := range [][2]string{{"ipv4", "iptables"}, {"ipv6", "ip6tables"}} {
		if version := args.String("ip_version"); version != family[0] && version != "both" {
			continue
		}
		program, err := tool.Require(ctx, call, family[1])
		if err != nil {
			return nil, err
		}
		t := table{
			program: program.With("-t", args.String("table")), args: args, chain: args.String("chain"), wait: wait,
			host: call.Host, name: strings.TrimSpace(family[0] + " " + args.String("table") + " " + args.String("chain")),
		}
		changed, err := t.apply(buildRule(args, family[0], true).words)
		if err != nil {
			return nil, err
		} else if changed {
			result.Set("changed", true)
		}
	}
	return result, nil
}

// table is one table of one IP version.
type table struct {
	program tool.Tool
	args    module.Args
	chain   string
	wait    []string
	host    host.Host
	// name is the chain's, for a plan.
	name string
}

func (t table) command(verb string, operands ...string) tool.Tool {
	return t.program.With(verb).WithIf(t.args.Given("chain"), t.chain).With(operands...).With(t.wait...)
}

func (t table) hasChain() bool { return t.command("-S").Ask().Code == 0 }

func (t table) apply(rule []string) (changed bool, err error) {
	present, managesChain := t.args.String("state") == "present", t.args.Bool("chain_management")
	switch policy := t.args.String("policy"); {
	case t.args.Bool("flush"):
		host.Preview(t.host, host.RuleSetting(t.name, "every rule", true, false))
		return true, t.command("-F").Must(nil)
	case policy != "":
		listing, err := t.command("-S").Answer()
		rest, builtIn := strings.CutPrefix(listing, "-P "+t.chain+" ")
		current, _, _ := strings.Cut(rest, "\n")
		host.Preview(t.host, host.Setting{Name: t.name, Aspect: "policy", Before: current, After: policy})
		if err != nil || current == policy {
			return false, err
		} else if !builtIn {
			return false, module.Failf(nil, "Can't detect current policy")
		}
		return true, t.command("-P", policy).Must(nil)
	case len(rule) == 0:
		// Without chain_management Ansible reports the difference and leaves it.
		exists := t.hasChain()
		host.Preview(t.host, host.RuleSetting(t.name, "the chain", exists, present))
		changed = exists != present
		if !changed || !managesChain {
			return changed, nil
		}
		return true, t.command(map[bool]string{true: "-N", false: "-X"}[present]).Must(nil)
	}
	return t.applyRule(rule, present)
}

func (t table) applyRule(rule []string, present bool) (changed bool, err error) {
	exists := t.command("-C").Ask(rule...).Code == 0
	host.Preview(t.host, host.RuleSetting(t.name, shlex.Join(rule), exists, present))
	switch {
	case exists == present:
		return false, nil
	case !present:
		return true, t.command("-D").Must(nil, rule...)
	}
	if t.args.String("action") == "append" {
		return true, t.command("-A").Must(nil, rule...)
	} else if position := t.args.String("rule_num"); position != "" {
		return true, t.command("-I", position).Must(nil, rule...)
	}
	return true, t.command("-I").Must(nil, rule...)
}
