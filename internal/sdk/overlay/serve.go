package overlay

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"

	"goplay/internal/base/value"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
)

// preview is one module's run for a plan.
type preview struct {
	*Host
	Reply
	name string
	kind Kind
	args module.Args
	// subjects are the resolved paths that the task is about, and missing those of them that don't exist.
	subjects, missing []string
}

// Execute serves a request that has a Plan. The result holds the Reply under ReplyKey.
func Execute(ctx context.Context, m *module.Module, request *module.Request) *value.Dict {
	var sent Request
	if err := json.Unmarshal([]byte(request.Plan), &sent); err != nil || KindOf(m.Name) == Opaque {
		return value.DictOf("failed", true, "msg", "goplay can't plan this request for "+m.Name)
	}
	// Under the overlay the machine is in check mode too, so that a fault here can't change it either.
	machine := host.Local(host.Options{Env: request.Env, Check: true})
	defer machine.Close()
	p := &preview{Host: newHost(machine, &sent.State), name: m.ShortName(), kind: KindOf(m.Name)}
	watched, adjusted := *m, *request
	adjusted.Check = request.Check || p.kind.usesCheckMode()
	watched.Run = func(ctx context.Context, call *module.Call) (*value.Dict, error) {
		if p.look(call.Args); p.Undecided != "" {
			return nil, errUnknown
		}
		return m.Run(ctx, call)
	}
	result := module.Execute(ctx, &watched, &adjusted, p.Host)
	if p.args.Values != nil && p.Undecided == "" {
		p.judge(result)
	}
	if p.Undecided == "" && !request.Check {
		p.collect(sent.Hide)
	} else {
		p.Actions, p.Doubt = nil, nil
	}
	reply, err := json.Marshal(p.Reply)
	if err != nil {
		return value.DictOf("failed", true, "msg", err.Error())
	}
	return result.Set(ReplyKey, string(reply))
}

// look finds what the task is about, before the module runs.
func (p *preview) look(args module.Args) {
	p.args = args
	params := []string{"path", "dest", "paths", "creates", "removes", "chdir"}
	if p.name == "slurp" || p.name == "assemble" || args.Bool("remote_src") {
		params = append(params, "src")
	}
	if p.name == "pip" {
		params = append(params, "virtualenv", "requirements")
	}
	for _, param := range params {
		for _, given := range args.Strings(param) {
			if p.kind == Command && !path.IsAbs(given) && param != "chdir" {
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
				p.doubtNamed(path.Clean(given), p.subjects[len(p.subjects)-1])
			}
		}
	}
	if p.kind == Account || p.kind == Service || p.kind == Package || p.kind == Verified {
		p.doubtNamed(args.Strings("name")...)
		p.doubtNamed(args.Strings("package")...)
	}
	// A validator is somebody's own program, and a backup's name holds the time of the run.
	p.Vague = args.Bool("backup")
	for _, param := range []string{"validate", "backup"} {
		if args.Given(param) {
			args.Values.Set(param, nil)
		}
	}
}

func (p *preview) doubtNamed(names ...string) {
	for _, name := range names {
		if task := p.state.NamedBy(name); task != "" {
			p.Undecided = fmt.Sprintf("%q may change what it works on", task)
		}
	}
}

// judge decides whether the result is a fact.
func (p *preview) judge(result *value.Dict) {
	failed, changed, cloud := result.True("failed"), result.True("changed"), p.state.clouded()
	p.Vague = p.Vague && changed
	bringer := ""
	for _, name := range p.missing {
		if task := p.state.BroughtBy(name); task != "" {
			bringer = task
		}
	}
	// What replaces a file whole leaves the same content, whatever was there.
	replaces := p.kind == Writer && changed && (p.name != "copy" || p.args.Bool("force")) && p.args.String("state") != "touch"
	switch {
	case bringer != "" && !replaces && (p.kind != Command || p.args.Given("creates") || p.args.Given("removes") || !p.wouldRun):
		p.Undecided = fmt.Sprintf("%q may bring a file that is missing now", bringer)
	case p.kind == Command && p.wouldRun:
		p.WouldRun = true
	case p.unknown != "":
		p.Undecided = p.unknown
	case failed && len(p.state.Doubts) > 0 && (cloud != "" || p.kind != Command):
		p.Undecided = fmt.Sprintf("it would fail now, but %q may change that", p.state.Doubts[len(p.state.Doubts)-1].Task)
	case cloud != "" && (p.name == "find" || p.name == "getent" || p.kind == Survey):
		p.Undecided = fmt.Sprintf("%q may change what it lists", cloud)
	case cloud != "" && p.kind == Account && !changed && p.args.String("state") == "absent":
		p.Undecided = fmt.Sprintf("%q may add the account", cloud)
	case p.kind.usesCheckMode():
		p.judgeCheck(result)
	case cloud != "" && p.kind == Account && changed:
		p.Vague = true // its numbers depend on the accounts made before it
	}
}

// collect puts the changed files in the reply.
func (p *preview) collect(hide bool) {
	p.Nodes, p.Before, p.ReadHidden = p.changed, p.before, p.sawHidden
	for _, n := range p.Before {
		nameOwners(n, p.disk)
	}
	if hide = hide || p.sawHidden && p.kind != Reader; hide {
		p.Hidden = slices.Clone(p.subjects)
	}
	for name, n := range p.Nodes {
		if nameOwners(n, p.Host); hide && !n.ByAccountTool {
			p.Hidden = append(p.Hidden, name)
		}
	}
}
