package firewall

import (
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
)

func ruleParams() []module.Param {
	list := func(name, doc string) module.Param {
		return module.Param{Name: name, Type: module.List, Elements: module.Str, Default: []string{}, Doc: doc}
	}
	return []module.Param{
		{Name: "protocol", Doc: "The protocol. Here and in other matches, a leading ! inverts."},
		{Name: "source", Doc: "The source address or network."},
		{Name: "destination", Doc: "The destination address or network."},
		{Name: "src_range", Doc: "A range of source addresses."},
		{Name: "dst_range", Doc: "A range of destination addresses."},
		{Name: "source_port", Doc: "The source port, or first:last."},
		{Name: "destination_port", Doc: "The destination port, or first:last."},
		list("destination_ports", "Several destination ports or ranges."),
		{Name: "in_interface", Doc: "The interface that the packet came by."},
		{Name: "out_interface", Doc: "The interface that it will leave by."},
		{Name: "fragment", Doc: "Match the second and later fragments."},
		list("match", "Match extensions to load."),
		list("ctstate", "Connection states, such as NEW."),
		{Name: "tcp_flags", Type: module.Dict, Doc: "Match TCP flags.", Options: []module.Param{
			{Name: "flags", Type: module.List, Elements: module.Str, Doc: "The flags to look at."},
			{Name: "flags_set", Type: module.List, Elements: module.Str, Doc: "Those of them that must be set."},
		}},
		{Name: "syn", Default: "ignore", Choices: []any{"ignore", "match", "negate"}, Doc: "Match packets that open a connection, or the others."},
		{Name: "icmp_type", Doc: "The ICMP type."},
		{Name: "match_set", Doc: "An ipset to match."},
		{Name: "match_set_flags", Choices: []any{"src", "dst", "src,dst", "dst,src", "src,src", "dst,dst"}, Doc: "What is looked up in that set."},
		{Name: "limit", Doc: "The highest rate of matches, such as 5/minute."},
		{Name: "limit_burst", Doc: "How many may match before that rate applies."},
		{Name: "uid_owner", Doc: "The user who sent the packet."},
		{Name: "gid_owner", Doc: "The group that sent it."},
		{Name: "comment", Doc: "A comment on the rule."},
		{Name: "set_counters", Doc: "The rule's first packet and byte counts."},
		{Name: "jump", Doc: "The target."},
		{Name: "goto", Doc: "A chain to continue in without returning."},
		{Name: "gateway", Doc: "Where TEE sends its copies."},
		{Name: "to_source", Doc: "The address that SNAT gives."},
		{Name: "to_destination", Doc: "The address that DNAT gives."},
		{Name: "to_ports", Doc: "The ports that REDIRECT or MASQUERADE give."},
		{Name: "reject_with", Doc: "The error that REJECT answers with. It implies that target."},
		{Name: "log_prefix", Doc: "Text that LOG starts its lines with. It implies that target."},
		{Name: "log_level", Doc: "LOG's priority. It implies that target.", Choices: []any{
			"0", "1", "2", "3", "4", "5", "6", "7", "emerg", "alert", "crit", "error", "warning", "notice", "info", "debug",
		}},
		{Name: "set_dscp_mark", Doc: "A DSCP value that DSCP sets."},
		{Name: "set_dscp_mark_class", Doc: "A DiffServ class that DSCP sets."},
	}
}

// rule is a rule's arguments in the making. Their order is Ansible's, since iptables tells rules apart by the order
// of their matches, and has to recognise those that Ansible made.
type rule struct {
	args  module.Args
	words []string
	// empty is a parameter that is given as empty text. Leaving it out would widen the rule, to every address or port.
	empty string
}

// text gives a list's items with commas between.
func (r *rule) text(param string) string { return strings.Join(r.args.Strings(param), ",") }

// options adds each flag with the value of the parameter that follows it, if that has one.
func (r *rule) options(flagsAndParams ...string) {
	for pair := range slices.Chunk(flagsAndParams, 2) {
		flag, param := pair[0], pair[1]
		text := r.text(param)
		if text == "" {
			if len(r.args.Strings(param)) > 0 && !slices.Contains(mayBeEmpty, param) {
				r.empty = param
			}
			continue
		}
		if inverse, inverted := strings.CutPrefix(text, "!"); inverted && param != "comment" {
			r.words, text = append(r.words, "!"), strings.TrimSpace(inverse)
		}
		r.words = append(r.words, flag, text)
	}
}

// mayBeEmpty are the parameters whose empty text Ansible takes for none.
var mayBeEmpty = []string{"src_range", "dst_range", "match_set"}

// extension is options for a match extension, which it loads if they need it and `match` hasn't.
func (r *rule) extension(name string, flagsAndParams ...string) {
	start := len(r.words)
	if r.options(flagsAndParams...); len(r.words) > start && !r.loads(name) {
		r.words = slices.Insert(r.words, start, "-m", name)
	}
}

func (r *rule) loads(extension string) bool {
	return slices.Contains([]string{"conntrack", "iprange", "set"}, extension) && slices.Contains(r.args.Strings("match"), extension)
}

func (r *rule) addIf(condition bool, words ...string) {
	if condition {
		r.words = append(r.words, words...)
	}
}

// buildRule may imply the LOG target, which the `rule` of Ansible's result leaves out.
func buildRule(args module.Args, version string, implyLog bool) *rule {
	r := &rule{args: args}
	r.options("-p", "protocol", "-s", "source", "-d", "destination")
	for _, extension := range args.Strings("match") {
		r.words = append(r.words, "-m", extension)
	}
	if flags := args.Dict("tcp_flags"); flags.Value("flags") != nil && flags.Value("flags_set") != nil {
		r.words = append(r.words, "--tcp-flags",
			strings.Join(value.Strings(flags.Value("flags")), ","), strings.Join(value.Strings(flags.Value("flags_set")), ","))
	}
	untargeted := !args.Given("jump")
	r.options("-j", "jump")
	r.addIf(untargeted && implyLog && r.text("log_prefix")+r.text("log_level") != "", "-j", "LOG")
	if strings.EqualFold(args.String("jump"), "TEE") {
		r.options("--gateway", "gateway")
	}
	r.options("--log-prefix", "log_prefix", "--log-level", "log_level", "--to-destination", "to_destination")
	r.extension("multiport", "--dports", "destination_ports")
	r.options("--to-source", "to_source", "-g", "goto", "-i", "in_interface", "-o", "out_interface", "-f", "fragment",
		"-c", "set_counters", "--source-port", "source_port", "--destination-port", "destination_port", "--to-ports", "to_ports")
	r.options("--set-dscp", "set_dscp_mark", "--set-dscp-class", "set_dscp_mark_class")
	r.addIf(args.String("syn") == "negate", "!")
	r.addIf(args.String("syn") != "ignore", "--syn")
	if slices.Contains(args.Strings("match"), "state") && !r.loads("conntrack") {
		r.options("--state", "ctstate")
	} else {
		r.extension("conntrack", "--ctstate", "ctstate")
	}
	r.extension("iprange", "--src-range", "src_range", "--dst-range", "dst_range")
	r.extension("set", "--match-set", "match_set")
	r.addIf(r.text("match_set") != "" && r.text("match_set_flags") != "", r.text("match_set_flags"))
	r.extension("limit", "--limit", "limit", "--limit-burst", "limit_burst")
	r.extension("owner", "--uid-owner", "uid_owner")
	r.extension("owner", "--gid-owner", "gid_owner")
	r.addIf(untargeted && r.text("reject_with") != "", "-j", "REJECT")
	r.options("--reject-with", "reject_with")
	if version == "ipv6" {
		r.options("--icmpv6-type", "icmp_type")
	} else {
		r.options("--icmp-type", "icmp_type")
	}
	r.extension("comment", "--comment", "comment")
	return r
}
