package system

import (
	"context"
	"strconv"

	"goplay/internal/base/value"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/tool"
)

func groupModule() *module.Module {
	return &module.Module{Run: runGroup, Spec: module.Spec{
		Name: "ansible.builtin.group", Summary: "Add, change or remove a group", CheckMode: true,
		Traits: module.Traits{Preview: module.PreviewAccount, Batchable: true},
		Params: []module.Param{
			{Name: "name", Required: true, Doc: "The group's name."},
			{Name: "state", Default: "present", Choices: []any{"absent", "present"}, Doc: "Whether the group should exist."},
			{Name: "gid", Type: module.Int, Doc: "The group's number."},
			{Name: "force", Type: module.Bool, Default: false, Doc: "Remove the group even if it is some user's primary one."},
			{Name: "system", Type: module.Bool, Default: false, Doc: "Number a new group from the system range."},
			{Name: "local", Type: module.Bool, Default: false, Doc: "Look at /etc/group alone, and change it with libuser's tools."},
			{Name: "non_unique", Type: module.Bool, Default: false, Doc: "Allow a gid that another group has."},
			{Name: "gid_min", Type: module.Int, Doc: "The lowest number for a new group, in place of GID_MIN."},
			{Name: "gid_max", Type: module.Int, Doc: "The highest number for a new group, in place of GID_MAX."},
		},
		Rules:           module.Rules{RequiredIf: []module.RequiredIf{{Param: "non_unique", Is: true, Need: []string{"gid"}}}},
		Uninterruptible: true,
	}}
}

type groupTask struct {
	*module.Call
	ctx     context.Context
	name    string
	local   bool
	busyBox bool
}

func runGroup(ctx context.Context, call *module.Call) (*value.Dict, error) {
	g := &groupTask{call, ctx, call.Args.String("name"), call.Args.Bool("local"), usesBusyBox(call.Host)}
	if g.local && g.Args.Bool("force") {
		return nil, module.Failf(nil, "force is not a valid option for local, force=True and local=True are mutually exclusive")
	}
	for _, limit := range []string{"gid_min", "gid_max"} {
		if g.local && g.Args.Given(limit) {
			return nil, module.Failf(nil, "'%s' can not be used with 'local'", limit)
		}
	}
	group, err := g.find()
	if err != nil {
		return nil, err
	}
	absent := g.Args.String("state") == "absent"
	var change func(*host.Group) (host.Output, error)
	switch {
	case group == nil && absent:
	case g.Check && (group == nil || absent):
		return value.DictOf("changed", true), nil
	case absent:
		change = g.remove
	case group == nil:
		change = g.add
	case g.Args.Given("gid") && g.Args.Int("gid") != group.GID:
		change = g.renumber
	}
	result := value.DictOf("name", g.name, "state", g.Args.String("state"), "changed", change != nil)
	if change != nil {
		out, err := change(group)
		if err != nil {
			return nil, err
		} else if out.Code != 0 {
			return nil, module.Failf(value.DictOf("name", g.name), "%s", out.Stderr)
		}
		addOutput(result, out)
		if group, err = g.find(); err != nil {
			return result, err
		}
	}
	if group != nil {
		result.Set("system", g.Args.Bool("system")).Set("gid", group.GID)
	}
	return result, nil
}

func (g *groupTask) find() (*host.Group, error) {
	if g.local && localEntry(g.Host, "/etc/group", g.name) == nil {
		return nil, nil
	}
	return groupNamed(g.Host, g.name)
}

// tool picks shadow's program, libuser's, or BusyBox's.
func (g *groupTask) tool(shadow, busyBox string) (tool.Tool, error) {
	switch {
	case g.busyBox:
		return tool.Require(g.ctx, g.Call, busyBox)
	case g.local:
		return tool.Require(g.ctx, g.Call, "l"+shadow)
	}
	return tool.Require(g.ctx, g.Call, shadow)
}

func (g *groupTask) do(program tool.Tool, change host.Change) host.Output {
	return program.Do(described(change, g.local, g.busyBox), g.name)
}

// refuseTakenGID does for libuser and BusyBox what shadow's tools do themselves.
func (g *groupTask) refuseTakenGID() error {
	if g.Args.Int("gid") == 0 {
		return nil
	}
	other, err := g.Host.Group(strconv.Itoa(g.Args.Int("gid")))
	if other != nil && other.Name != g.name {
		return module.Failf(nil, "GID '%d' already exists with group '%s'", other.GID, other.Name)
	}
	return err
}

func (g *groupTask) numbered(program tool.Tool) (tool.Tool, error) {
	if !g.Args.Given("gid") {
		return program, nil
	}
	program = program.With("-g", strconv.Itoa(g.Args.Int("gid"))).WithIf(g.Args.Bool("non_unique") && !g.busyBox, "-o")
	if g.local {
		return program, g.refuseTakenGID()
	}
	return program, nil
}

func (g *groupTask) add(*host.Group) (host.Output, error) {
	add, err := g.tool("groupadd", "addgroup")
	if err == nil {
		add, err = g.numbered(add)
	}
	if err != nil {
		return host.Output{}, err
	}
	system := g.Args.Bool("system")
	add = add.WithIf(system && !g.busyBox, "-r").WithIf(system && g.busyBox, "-S")
	add = add.WithIf(g.Args.Given("gid_min"), "-K", "GID_MIN="+strconv.Itoa(g.Args.Int("gid_min")))
	add = add.WithIf(g.Args.Given("gid_max"), "-K", "GID_MAX="+strconv.Itoa(g.Args.Int("gid_max")))
	group := host.Group{Name: g.name, Password: "x", GID: g.Args.Int("gid")}
	if !g.Args.Given("gid") {
		group.GID = likelyID(g.Host, "/etc/group", "GID", system)
	}
	var change host.Change = host.GroupAddition{Group: group, SharedID: g.Args.Bool("non_unique")}
	if g.Args.Given("gid_min") || g.Args.Given("gid_max") {
		change = host.OtherAccountChange{What: "a range of GIDs"}
	}
	return g.do(add, change), nil
}

func (g *groupTask) renumber(group *host.Group) (host.Output, error) {
	group.GID = g.Args.Int("gid")
	if g.busyBox {
		if err := g.refuseTakenGID(); err != nil || g.Check {
			return host.Output{}, err
		}
		return host.Output{}, rewriteField(g.Host, "/etc/group", g.name, map[int]string{2: strconv.Itoa(group.GID)})
	}
	modify, err := g.tool("groupmod", "")
	if err == nil {
		modify, err = g.numbered(modify)
	}
	if err != nil {
		return host.Output{}, err
	}
	return g.do(modify, host.GroupChange{Group: *group, SharedID: g.Args.Bool("non_unique")}), nil
}

func (g *groupTask) remove(group *host.Group) (host.Output, error) {
	remove, err := g.tool("groupdel", "delgroup")
	if err != nil {
		return host.Output{}, err
	}
	if g.busyBox && g.Args.Bool("force") {
		return host.Output{}, module.Failf(nil, "The force option is not supported for group deletion on this platform.")
	}
	change := host.GroupRemoval{Group: *group, Force: g.Args.Bool("force")}
	return g.do(remove.WithIf(change.Force, "-f"), change), nil
}
