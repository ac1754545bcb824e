package cli

import (
	"cmp"
	"errors"
	"os"
	"slices"

	"github.com/spf13/pflag"

	"goplay/cmd/goplay/internal/output"
	"goplay/engine"
	"goplay/engine/plan"
	"goplay/engine/plan/saved"
	"goplay/internal/base/diag"
	"goplay/internal/base/value"
	"goplay/internal/format/settings"
)

// planning is what `plan` and `apply` share of making a plan.
type planning struct {
	plan  plan.Plan
	given *pflag.FlagSet
}

func (p *planning) register(flags *pflag.FlagSet) {
	p.given = flags
	flags.BoolVar(&p.plan.RunLookups, "run-lookups", false, "let the pipe and lines lookups run their commands, and password store new ones")
	flags.StringArrayVar(&p.plan.Probes, "probe", nil, "really run the commands and GET requests of the tasks whose names match this `pattern`, which only read (repeatable)")
}

// configure implements runMode. A mistyped inventory must not pass for hosts that need no change.
func (*planning) configure(s *settings.Settings) output.Selection {
	s.RetryFilesEnabled, s.InventoryMustLoad = false, true
	return silent
}

func (p *planning) attach(options *engine.Options) {
	options.Mode, options.DebugPrompt = &p.plan, nil
	options.Subscribers = slices.Insert(options.Subscribers, 0, p.plan.Subscriber())
}

// make goes through the playbooks, and gives the exit code that a run would.
func (p *planning) make(a *app, e *engine.Engine, playbooks []*engine.Playbook) (int, error) {
	code, err := e.Run(a.ctx, playbooks...)
	if unknown, ok := errors.AsType[*value.Unknown](err); ok { // in a play's hosts or vars_files, say
		p.plan.Stop(plan.Everyone, unknown.Task)
		code, err = 0, nil
	}
	switch {
	case err != nil:
		return code, p.plan.MaskError(err)
	case a.ctx.Err() != nil:
		return code, a.ctx.Err()
	case !p.plan.HasHosts():
		return code, diag.Errorf(diag.Pos{}, "No play matches any host, so there is nothing to plan.").WithHint("Check the inventory and --limit.")
	}
	return code, nil
}

func (p *planning) basis(a *app, e *engine.Engine) (*saved.Basis, error) {
	basis, err := p.plan.Basis(e.ExtraVars(), a.settings.ConfigFile)
	if err != nil {
		return nil, err
	}
	for _, name := range p.withheld() {
		basis.Secret = true
		basis.Add(saved.Variable, "--"+name, "the flag --"+name, p.given.Lookup(name).Value.String())
	}
	for _, secret := range a.keyring.Secrets {
		basis.Passwords = append(basis.Passwords, secret.Password)
	}
	return basis, nil
}

// withheld lists those of withheldFlags that were given.
func (p *planning) withheld() []string {
	return slices.DeleteFunc(slices.Clone(withheldFlags), func(name string) bool { return flagValues(p.given.Lookup(name)) == nil })
}

// passwordKinds lists the kinds of password that the command has been given.
func (a *app) passwordKinds() (kinds []string) {
	for kind, given := range map[string]bool{
		"vault": len(a.keyring.Secrets) > 0, "connection": a.settings.RemotePassword != "", "become": a.settings.BecomePassword != "",
	} {
		if given {
			kinds = append(kinds, kind)
		}
	}
	slices.Sort(kinds)
	return kinds
}

// savedFlags are those that decide what a run does, and hold no secret. A saved plan keeps them.
var savedFlags = []string{
	"inventory", "limit", "tags", "skip-tags", "start-at-task", "force-handlers", "flush-cache", "module-path", "forks", "diff",
	"connection", "user", "private-key", "timeout", "become", "become-method", "become-user",
	"native-only", "run-lookups", "probe",
}

// withheldFlags may hold a secret, as in a ProxyCommand. A saved plan keeps only their fingerprints.
var withheldFlags = []string{"ssh-common-args", "ssh-extra-args"}

// flagValues gives a flag's values, or nil while it has its default.
func flagValues(flag *pflag.Flag) []string {
	if flag.Value.String() == flag.DefValue {
		return nil
	}
	if list, isList := flag.Value.(pflag.SliceValue); isList {
		return list.GetSlice()
	}
	return []string{flag.Value.String()}
}

// folders gives the working folder and the home folder, or "/" for one that isn't known.
func folders() (folder, home string) {
	folder, _ = os.Getwd()
	return cmp.Or(folder, "/"), cmp.Or(os.Getenv("HOME"), "/")
}
