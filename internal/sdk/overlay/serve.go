package overlay

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
)

// preview is one module's run for a plan.
type preview struct {
	*Host
	Reply
	name   string
	traits *module.Traits
	args   module.Args
	// heldBack says that `creates` or `removes` kept the module from doing anything.
	heldBack bool
	// mask hides the values of secret parameters.
	mask func(string) string
	// subjects are the resolved paths that the task is about, and missing those of them that don't exist.
	subjects, missing []string
}

// Execute serves a request that has a Plan. The result holds the Reply under ReplyKey.
func Execute(ctx context.Context, m *module.Module, request *module.Request) *value.Dict {
	var sent Request
	if err := json.Unmarshal([]byte(request.Plan), &sent); err != nil || m.Preview == module.PreviewNever {
		return value.DictOf("failed", true, "msg", "goplay can't plan this request for "+m.Name)
	}
	replica := replicaOf(sent.Session)
	replica.mutex.Lock()
	defer replica.mutex.Unlock()
	if !replica.catchUp(&sent) {
		return withReply(&value.Dict{}, &Reply{Behind: &replica.applied})
	}
	// Under the overlay the machine is in check mode too, so that a fault here can't change it either.
	machine := host.Local(host.Options{Env: request.Env, Check: true})
	defer machine.Close()
	p := &preview{Host: newHost(machine, &replica.state, sent.ShowPrivate), name: m.ShortName(), traits: &m.Traits}
	result := p.run(ctx, m, request)
	if p.args.Values != nil && p.Undecided == "" {
		p.judge(result)
	}
	// These read private files as a matter of course, such as /etc/shadow, and pass none of their content on.
	p.ReadHidden = p.ReadHidden || p.sawHidden && m.Preview != module.PreviewAccount && !m.GathersFacts
	p.SawPlanned = p.sawPlanned.Load() && !m.GathersFacts || m.Preview.UsesCheckMode() && len(p.state.Actions) > 0
	if p.Undecided == "" && !request.Check {
		p.collect(sent.Hide)
	} else {
		p.Delta = Delta{}
	}
	if sent.WantsBootID {
		p.BootID = BootID()
	}
	return withReply(result, &p.Reply)
}

func withReply(result *value.Dict, reply *Reply) *value.Dict {
	encoded, err := json.Marshal(reply)
	if err != nil {
		return value.DictOf("failed", true, "msg", err.Error())
	}
	return result.Set(ReplyKey, string(encoded))
}

// BootID gives Reply.BootID for this machine, or "" if it isn't Linux.
func BootID() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return strings.TrimSpace(string(id))
}

func (p *preview) run(ctx context.Context, m *module.Module, request *module.Request) *value.Dict {
	watched, adjusted := *m, *request
	adjusted.Check = request.Check || m.Preview.UsesCheckMode()
	watched.Run = func(ctx context.Context, call *module.Call) (*value.Dict, error) {
		p.look(call.Args)
		if p.Undecided != "" {
			return nil, errUnknown
		}
		result, err := m.Run(ctx, call)
		p.heldBack, p.mask = call.HeldBack, call.Mask
		p.ReadHidden = call.Private && !p.showPrivate
		return result, err
	}
	return module.Execute(ctx, &watched, &adjusted, p.Host)
}

// look finds what the task is about, before the module runs.
func (p *preview) look(args module.Args) {
	p.args = args
	params := slices.Concat([]string{"path", "dest", "paths", "creates", "removes", "chdir"}, p.traits.PathParams)
	if args.Bool("remote_src") {
		params = append(params, "src")
	}
	for _, param := range params {
		for _, given := range args.Strings(param) {
			if p.traits.Preview == module.PreviewCommand && !path.IsAbs(given) && param != "chdir" {
				given = path.Join(args.String("chdir"), given)
			}
			for _, follow := range []bool{false, true} {
				name, _ := p.resolve(given, follow)
				if _, err := p.Lstat(name); err != nil {
					p.missing = append(p.missing, name)
				}
				p.subjects = append(p.subjects, name)
			}
			if param != "chdir" {
				p.undecideIfNamed(path.Clean(given), p.subjects[len(p.subjects)-1])
			}
		}
	}
	switch p.traits.Preview {
	case module.PreviewAccount, module.PreviewService, module.PreviewPackages, module.PreviewIfUnchanged:
		p.undecideIfNamed(args.Strings("name")...)
		p.undecideIfNamed(args.Strings("package")...)
	}
	// A validator is somebody's own program, and a backup's name holds the time of the run.
	p.Backup = args.Bool("backup")
	for _, param := range []string{"validate", "backup"} {
		if args.Given(param) {
			args.Values.Set(param, nil)
		}
	}
}

func (p *preview) undecideIfNamed(names ...string) {
	for _, name := range names {
		if task := p.state.NamedBy(name); task != "" {
			p.Undecided = fmt.Sprintf("%q may change what it works on", task)
		}
	}
}

// judge decides whether the result is a fact.
func (p *preview) judge(result *value.Dict) {
	failed, changed := result.True("failed"), result.True("changed")
	kind := p.traits.Preview
	unknownEffectOf := p.state.lastTask(func(d UnknownEffect) bool { return d.Extent != Presumed })
	isCommand, isAccount := kind == module.PreviewCommand, kind == module.PreviewAccount
	broad := p.state.broadEffect()
	p.Partial = p.Backup && changed
	p.MayDoMore = p.listed && changed && broad != "" && !isAccount
	installer := p.state.lastTask(func(d UnknownEffect) bool { return d.Extent >= SystemFolders && !d.OnlyFiles })
	bringer := p.bringerOfMissing()
	switch {
	case bringer != "" && p.dependsOnMissing(changed):
		p.Undecided = fmt.Sprintf("%q may bring a file that is missing now", bringer)
	case isCommand && p.wouldRun:
		p.WouldRun = true
	case p.unknown != "":
		p.Undecided = p.unknown
	case p.listed && !changed && broad != "" && kind == module.PreviewWrite:
		p.Undecided = fmt.Sprintf("%q may bring files into its folder", broad)
	case failed && unknownEffectOf != "" && (broad != "" || !isCommand):
		p.Undecided = fmt.Sprintf("it would fail now, but %q may change that", unknownEffectOf)
	case broad != "" && kind == module.PreviewList && p.listed:
		p.Undecided = fmt.Sprintf("%q may change what it lists", broad)
	case installer != "" && (kind == module.PreviewList || kind == module.PreviewInstalled):
		p.Undecided = fmt.Sprintf("%q may change what it lists", installer)
	case installer != "" && isAccount && !changed && p.args.String("state") == "absent":
		p.Undecided = fmt.Sprintf("%q may add the account", installer)
	case kind.UsesCheckMode():
		p.judgeCheck(result)
	case installer != "" && isAccount && changed:
		p.Partial = true // its numbers depend on the accounts made before it
	}
}

// bringerOfMissing names an earlier task that may create one of the missing subjects, or gives "".
func (p *preview) bringerOfMissing() string {
	for _, name := range slices.Backward(p.missing) {
		if task := p.state.BroughtBy(name); task != "" {
			return task
		}
	}
	return ""
}

// dependsOnMissing reports whether the outcome would differ if a missing subject were there.
func (p *preview) dependsOnMissing(changed bool) bool {
	switch p.traits.Preview {
	case module.PreviewWrite: // what replaces a file whole leaves the same content, whatever was there
		return !changed || p.traits.KeepsContent != nil && p.traits.KeepsContent(p.args)
	case module.PreviewCommand:
		return p.args.Given("creates") || p.args.Given("removes") || !p.wouldRun
	}
	return true
}

// collect puts the changed files in the reply, and says which of them to hide.
func (p *preview) collect(hide bool) {
	p.Nodes, p.Before, p.Removed = p.changed, p.before, p.removed
	for _, n := range p.Before {
		nameOwners(n, p.disk)
	}
	onlyReads := p.traits.Preview == module.PreviewRead || p.traits.Preview == module.PreviewList
	hide = hide || p.ReadHidden && !onlyReads
	if hide {
		p.Hidden = slices.Clone(p.subjects)
	}
	for i := range p.Actions {
		p.Actions[i].Private = p.Actions[i].Private && !p.showPrivate
	}
	for name, n := range p.Nodes {
		nameOwners(n, p.Host)
		if !n.ByAccountTool && (hide || p.isPrivate(name) || p.wasPrivate(name)) {
			p.Hidden = append(p.Hidden, name)
		}
	}
}
