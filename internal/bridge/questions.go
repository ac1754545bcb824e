package bridge

import (
	"errors"

	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
)

// Run is the state of a run, as plugins reach it through a play or a task.
type Run interface {
	// Part gives the playbook, the play or the task behind an event or an action.
	Part(source any) action.Part
	// Variables gives those of a play, a task and a host, each of which may be missing.
	Variables(play, task action.Part, host string) (action.Variables, error)
	ChangePlayVars(play action.Part, set *value.Dict, unset []string)
	ExtraVars() *value.Dict
	ChangeExtraVars(set *value.Dict, unset []string)
	// Stored and Store reach what a host has gained, of the kind "facts", "set" or "included".
	Stored(kind, host string) (*value.Dict, error)
	Store(kind, host string, variables *value.Dict) error
	ClearFacts(host string) error
	// Revision, Listing and Amend are the inventory's.
	Revision() string
	Listing() *value.Dict
	Amend(changes *value.Dict) error
}

// Attach gives plugins the run, before any of it starts.
func (b *Bridge) Attach(run Run) { b.run = run }

var errOutlived = errors.New("the plugin has kept an object for longer than goplay has")

// answer serves the questions that any plugin may ask.
func (b *Bridge) answer(question string, args []value.Value) (value.Value, error) {
	loader := b.options.Loader
	switch question {
	case "keys", "item", "assign":
		variables, ok := args[0].(action.Variables)
		if !ok {
			return nil, errOutlived
		}
		return answerOfVariables(variables, question, args[1:])
	case "describe":
		part, ok := args[0].(action.Part)
		if !ok {
			return nil, errOutlived
		}
		return part.Describe(), nil
	case "read":
		content, wasVault, err := loader.Read(value.Str(args[0]))
		return value.Tuple{value.Bytes(content), !wasVault}, err
	case "load":
		data, _, err := loader.Load(value.Str(args[0]))
		return data, err
	case "decrypt":
		text, err := loader.Keyring().Decrypt(value.Str(args[0]))
		return value.Bytes(text), err
	}
	if b.run == nil {
		return nil, errOtherQuestion
	}
	return answerOfRun(b.run, question, args)
}

func answerOfVariables(variables action.Variables, question string, args []value.Value) (value.Value, error) {
	switch question {
	case "keys":
		return value.ListOf(variables.Keys()), nil
	case "assign":
		if own, ok := variables.(action.TaskVariables); ok {
			own.Session().Assign(args[0].(*value.Dict))
		}
		return nil, nil
	}
	item, found, err := variables.Item(value.Str(args[0]))
	if !found {
		return nil, err
	}
	return value.NewList(item), err
}

func answerOfRun(run Run, question string, args []value.Value) (value.Value, error) {
	part := func(i int) action.Part {
		given, _ := args[i].(action.Part)
		return given
	}
	dict := func(i int) *value.Dict {
		given, _ := args[i].(*value.Dict)
		return given
	}
	switch question {
	case "variables":
		host, _ := value.AsString(args[2])
		return run.Variables(part(0), part(1), host)
	case "set play variables":
		run.ChangePlayVars(part(0), dict(1), value.Strings(args[2]))
		return nil, nil
	case "extra variables":
		return run.ExtraVars().Copy(), nil
	case "set extra variables":
		run.ChangeExtraVars(dict(0), value.Strings(args[1]))
		return nil, nil
	case "stored":
		return run.Stored(value.Str(args[0]), value.Str(args[1]))
	case "store":
		return nil, run.Store(value.Str(args[0]), value.Str(args[1]), dict(2))
	case "clear facts":
		return nil, run.ClearFacts(value.Str(args[0]))
	case "revision":
		return run.Revision(), nil
	case "inventory":
		return run.Listing(), nil
	case "amend":
		before := run.Revision()
		err := run.Amend(dict(0))
		return value.NewList(before, run.Revision()), err
	}
	return nil, errOtherQuestion
}
