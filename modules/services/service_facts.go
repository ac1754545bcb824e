package services

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/inspect"
	"goplay/modules/internal/osinfo"
	"goplay/modules/internal/tool"
)

func serviceFactsModule() *module.Module {
	return &module.Module{Run: runServiceFacts, Spec: module.Spec{
		Name: "ansible.builtin.service_facts", Summary: "List the host's services as the fact `services`", CheckMode: true,
		Traits: module.Traits{Preview: module.PreviewInstalled, ListsServices: true, Reach: module.ReachNothing, Facts: module.FixedFacts("services")},
	}}
}

// census is a listing of services in the making.
type census struct {
	*module.Call
	ctx      context.Context
	services *value.Dict
}

func runServiceFacts(ctx context.Context, call *module.Call) (*value.Dict, error) {
	c := census{call, ctx, value.NewDict(128)}
	c.listScripts()
	if osinfo.SystemdRuns(call.Host) {
		c.listUnits()
	}
	if c.services.Len() == 0 {
		return value.DictOf("skipped", true, "msg",
			"Failed to find any services. This can be due to privileges or some other configuration issue."), nil
	}
	return value.DictOf("ansible_facts", value.DictOf("services", c.services)), nil
}

func (c census) find(name string) (tool.Tool, bool) {
	program, found := tool.Find(c.ctx, c.Call, name)
	return program.Untranslated(), found
}

func (c census) add(name, state, source string) *value.Dict {
	entry := value.DictOf("name", name, "state", state, "source", source)
	c.services.Set(name, entry)
	return entry
}

func (c census) listScripts() {
	service, hasService := c.find("service")
	chkconfig, hasChkconfig := c.find("chkconfig")
	rcStatus, hasOpenRC := c.find("rc-status")
	if hasService && !hasChkconfig && !hasOpenRC {
		for _, line := range inspect.Lines(service.Ask("--status-all").Stdout) {
			if mark := inspect.Field(line, 1); line[0] == '[' && (mark == "+" || mark == "-") {
				c.add(inspect.Field(line, 3), choose(mark == "+", "running", "stopped"), "sysv")
			}
		}
	}
	switch initctl, hasUpstart := c.find("initctl"); {
	case hasUpstart && !hasChkconfig:
		for _, line := range inspect.Lines(initctl.Ask("list").Stdout) {
			if before, after, found := strings.Cut(line, "/"); found && strings.Contains(before, " ") {
				space := strings.LastIndexByte(before, ' ')
				c.add(before[:space], strings.TrimSuffix(inspect.Field(after, 0), ","), "upstart").Set("goal", before[space+1:])
			}
		}
	case hasChkconfig && hasService:
		for _, line := range inspect.Lines(chkconfig.Ask("--list").Stdout) {
			if name := inspect.Field(line, 0); strings.HasPrefix(inspect.Field(line, 1), "0:") {
				c.add(name, choose(service.Ask(name, "status").Code == 0, "running", "stopped"), "sysv").
					Set("status", choose(strings.Contains(line, "3:on"), "enabled", "disabled"))
			}
		}
	case hasOpenRC:
		update, _ := c.find("rc-update")
		table := update.Ask("show", "-v").Stdout
		for _, line := range inspect.Lines(rcStatus.Ask("-a", "-s", "-C").Stdout) {
			if name, state, found := strings.Cut(line, "["); found {
				name = strings.TrimSpace(name)
				levels, _ := inspect.After(table, name+" |")
				c.add(name, inspect.Field(state, 0), "openrc").Set("runlevels", strings.Fields(levels))
			}
		}
	}
}

func (c census) listUnits() {
	systemctl, _ := c.find("systemctl")
	list := func(verb string) []string {
		out := systemctl.Ask(verb, "--no-pager", "--type", "service", "--all", "--plain", "--no-legend", "--full")
		if out.Code != 0 {
			c.Warnf("Could not list units from systemd: %s", out.Stderr)
		}
		return inspect.Lines(out.Stdout)
	}
	isBad := func(word string) bool { return word == "not-found" || word == "masked" || word == "failed" }
	for _, line := range list("list-units") {
		if fields := strings.Fields(line); len(fields) >= 4 {
			status := fields[2]
			if i := slices.IndexFunc(fields[1:4], isBad); i >= 0 {
				status = fields[1+i]
			}
			c.add(fields[0], choose(fields[3] == "running", "running", "stopped"), "systemd").Set("status", status)
		}
	}
	var unloaded []string
	for _, line := range list("list-unit-files") {
		name, status := inspect.Field(line, 0), inspect.Field(line, 1)
		entry := c.services.Dict(name)
		if entry == nil {
			if entry = c.add(name, "unknown", "systemd"); !strings.Contains(name, "@.") {
				unloaded = append(unloaded, name)
			}
		}
		if !isBad(entry.Text("status")) {
			entry.Set("status", status)
		}
	}
	if len(unloaded) == 0 {
		return
	}
	// One question for them all. A template has no state, and would end the answer early.
	states := inspect.Lines(systemctl.With("show", "--property=ActiveState", "--").Ask(unloaded...).Stdout)
	for i, name := range unloaded {
		answer := ""
		if len(states) == len(unloaded) {
			answer = states[i]
		} else {
			answer = systemctl.Ask("show", "--property=ActiveState", "--", name).Stdout
		}
		state, _ := inspect.After(answer, "ActiveState=")
		c.services.Dict(name).Set("state", cmp.Or(state, "unknown"))
	}
}
