package journal

import (
	"context"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"goplay/engine/internal/playbook"
	"goplay/engine/internal/task"
	"goplay/engine/origin"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
)

const (
	factsName       = "ansible_facts"
	environmentName = "ansible_env"
)

// secrecy is what the run knows to be secret.
type secrecy struct {
	origins origin.Tracker
	// texts are passwords and what no_log has set, for the results that hold one by a way that origins can't follow.
	texts origin.Texts
	// secretFacts says that some host has a fact that is a secret.
	secretFacts atomic.Bool
	// secretNames are the variables whose very names were made under no_log, or from a secret.
	secretNames nameSet
	// shownAnswers holds the prompts that aren't private.
	shownAnswers sync.Map
}

func (j *Journal) learnSecrets(books []*playbook.Playbook) {
	j.texts.Add(j.run.Settings.RemotePassword, j.run.Settings.BecomePassword)
	// Where even the playbook is private, a file's mode comes from the umask, and says nothing of what it holds.
	info, err := os.Stat(books[0].Path)
	j.origins.IgnoreModes(err == nil && info.Mode().Perm()&0o004 == 0)
}

// jobKey finds, in the context of an action, its job.
type jobKey struct{}

// watchPrompts takes what an action asks for without echo for a secret.
func (j *Journal) watchPrompts(prompt action.Prompter) action.Prompter {
	return func(ctx context.Context, text string, echo bool) (string, error) {
		reply, err := prompt(ctx, text, echo)
		if asking, ok := ctx.Value(jobKey{}).(*job); ok && !echo {
			asking.note(origin.Secret)
			j.texts.Add(reply)
		}
		return reply, err
	}
}

// noteAction makes a secret of what a program gives that has one in its environment, and may print it.
func (j *job) noteAction(e *task.Execution) {
	if j.has(origin.SecretEnvironment) && (!e.Catalog.IsNative(e.Entry) || e.Traits().Preview == module.PreviewCommand) {
		j.note(origin.Secret)
	}
}

func (j *job) isSecret(result *task.Result) bool {
	// An error may quote whatever was being evaluated.
	erred := result.Status() == event.Failed || result.Status() == event.Unreachable
	mayQuote := j.has(origin.SecretEnvironment) || j.has(origin.SecretControl) && !j.started
	if result.NoLog || j.has(origin.Secret) || erred && mayQuote {
		return true
	}
	return j.journal.origins.HoldsEncrypted(j.Task) || j.journal.sealer == nil && j.journal.holdsSecretText(result.Data)
}

func (j *Journal) holdsSecretText(v value.Value) bool {
	if value.Survey(v)&value.HoldsOpenSecret != 0 {
		return true
	}
	if j.texts.IsEmpty() {
		return false
	}
	return slices.ContainsFunc(textsIn(withoutEnvironment(v)), func(text string) bool { return j.texts.Mask(text) != text })
}

func textsIn(v value.Value) (texts []string) {
	value.MapLeaves(v, false, func(leaf value.Value) value.Value {
		if text, isText := value.AsString(leaf); isText {
			texts = append(texts, text)
		}
		return leaf
	})
	return texts
}

// hasSecretParameter reports whether the module was given what it keeps out of its own result.
func (j *job) hasSecretParameter(result *task.Result) bool {
	return slices.ContainsFunc(j.Task.Entry.Spec().Params, func(p module.Param) bool {
		given := func(item *task.Result) bool {
			return item.Args.Has(p.Name) || slices.ContainsFunc(p.Aliases, item.Args.Has)
		}
		return (p.Secret || p.Unlogged) && slices.ContainsFunc(result.Each(), given)
	})
}

// markSecrets passes a job's secrecy on to the variables that it sets.
func (j *job) markSecrets(o *outcome, result *task.Result) {
	journal := j.journal
	for _, item := range result.Each() {
		facts := item.Data.Dict(factsName)
		if hasPrivateEnvironment(facts.Dict(environmentName)) {
			journal.origins.Mark(origin.Secret, j.Task.Register)
		}
		if item.NoLog && item.Stores == module.StoreVariables {
			journal.texts.Add(textsIn(facts)...)
		}
	}
	if !o.Secret {
		return
	}
	journal.secretNames.add(computedNames(j.Task, result))
	if j.makesSecretGroup(result) {
		journal.origins.Mark(origin.Secret, "groups", "group_names")
	}
	names := variablesSet(j.Task, result)
	journal.origins.Mark(origin.Secret, names...)
	if slices.Contains(names, factsName) {
		journal.secretFacts.Store(true)
	}
}

// A host's environment is among its facts, and on the controller it holds a job's tokens. These are what any login has.
var (
	publicVariables = []string{
		"_", "COLORTERM", "DISPLAY", "EDITOR", "HOME", "HOSTNAME", "LANG", "LANGUAGE", "LOGNAME", "MAIL", "MOTD_SHOWN", "OLDPWD",
		"PAGER", "PATH", "PWD", "SHELL", "SHLVL", "SSH_AUTH_SOCK", "SSH_CLIENT", "SSH_CONNECTION", "SSH_TTY", "SUDO_GID",
		"SUDO_HOME", "SUDO_UID", "SUDO_USER", "TERM", "TMPDIR", "TZ", "USER", "USERNAME",
	}
	publicPrefixes = []string{"LC_", "XDG_"}
)

func isPrivateVariable(name string) bool {
	return !slices.Contains(publicVariables, name) &&
		!slices.ContainsFunc(publicPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

func hasPrivateEnvironment(environment *value.Dict) bool {
	return slices.ContainsFunc(environment.Names(), isPrivateVariable)
}

// withoutEnvironment withholds the private part of each ansible_env in v.
func withoutEnvironment(v value.Value) value.Value {
	switch v := v.(type) {
	case *value.List:
		items := make([]value.Value, len(v.Items))
		for i, item := range v.Items {
			items[i] = withoutEnvironment(item)
		}
		return value.NewList(items...)
	case *value.Dict:
		kept := v.Map(withoutEnvironment)
		for name := range v.Dict(environmentName).Named() {
			if isPrivateVariable(name) {
				kept.Dict(environmentName).Put(name, withheld)
			}
		}
		return kept
	}
	return v
}

// watchEnvironment makes a secret of a job that reads a private variable of a host's.
func (m monitor) watchEnvironment(raw value.Value) value.Value {
	environment, isDict := raw.(*value.Dict)
	if isDict && !hasPrivateEnvironment(environment) {
		return raw
	}
	// Under seal it need not be told apart, and a plugin takes it whole.
	if isDict && m.journal.sealer != nil || m.acting.Load() && !m.journal.run.Catalog.IsNative(m.Task.Entry) {
		m.note(origin.Secret)
		return raw
	}
	return watched(raw, func(name string, item value.Value) value.Value {
		if isPrivateVariable(name) && item != nil {
			m.note(origin.Secret)
		}
		return m.noteWithheld(item)
	})
}

// watchFacts follows `ansible_facts`, whose keys each have their own origins.
func (m monitor) watchFacts(raw value.Value) value.Value {
	facts, isDict := raw.(*value.Dict)
	if isDict && (m.journal.sealer != nil || !m.journal.secretFacts.Load() && !hasPrivateEnvironment(facts.Dict("env"))) {
		return raw
	}
	return watched(raw, func(name string, item value.Value) value.Value {
		if name == "env" {
			return m.watchEnvironment(m.noteWithheld(item))
		}
		m.note(m.journal.origins.OfName(name) | m.journal.origins.OfName("ansible_"+name))
		return m.noteWithheld(item)
	})
}
