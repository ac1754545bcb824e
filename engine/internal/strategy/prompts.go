package strategy

import (
	"context"
	"errors"
	"fmt"

	"goplay/engine/internal/playbook"
	"goplay/engine/internal/task"
	"goplay/engine/internal/vars"
	"goplay/internal/base/diag"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
)

// askPrompts returns the answers to a play's vars_prompt.
func (r *Run) askPrompts(ctx context.Context, play *playbook.Play, address *playbook.Address) (*value.Dict, error) {
	answers := &value.Dict{}
	for _, prompt := range play.Prompts {
		r.Store.EnterPlaybookDir(play.Dir)
		scope, err := r.Store.NewPlay(play, answers.Copy(), r.Files).Scope(&play.Context, nil)
		if err != nil {
			return nil, err
		}
		k := &task.Keywords{Step: &play.Context, Templar: r.Templates.Bind(scope)}
		name := value.Str(k.Option(prompt, "name"))
		if given, has := r.Store.ExtraVars().Get(name); has {
			r.Hooks.Answered(name, given)
			continue
		}
		question := Question{Play: address, Name: name, Private: k.BoolOption(prompt, "private", true)}
		answer, err := r.Hooks.Ask(question, func() (Answer, error) { return r.answer(ctx, k, scope, prompt, name) })
		if err = errors.Join(err, k.Err); err != nil {
			return nil, diag.Errorf(prompt.Pos, "%w", err)
		}
		answers.PutAt(name, answer.Value, prompt.Pos)
	}
	return answers, nil
}

// answer asks, and then applies `encrypt` and `unsafe`.
func (r *Run) answer(ctx context.Context, k *task.Keywords, scope *vars.Scope, prompt *value.Dict, name string) (Answer, error) {
	answer, err := r.ask(ctx, k, prompt, name)
	r.Hooks.Answered(name, answer.Value)
	if scheme := k.Option(prompt, "encrypt"); err == nil && scheme != nil {
		given := value.DictOf("text", value.Unsafe(value.Str(answer.Value)), "scheme", scheme,
			"salt", k.Option(prompt, "salt"), "size", k.Option(prompt, "salt_size"))
		answer.Value, err = r.Templates.Bind(scope.With(given)).Expression(value.Trusted("text | password_hash(scheme, salt, size)", prompt.Pos))
	}
	if k.BoolOption(prompt, "unsafe", false) {
		answer.Value = value.MarkUnsafe(answer.Value)
	}
	return answer, err
}

func (r *Run) ask(ctx context.Context, k *task.Keywords, prompt *value.Dict, name string) (Answer, error) {
	fallback, question := k.Option(prompt, "default"), name
	if text := k.Option(prompt, "prompt"); text != nil {
		question = value.Str(text)
	}
	if fallback != nil {
		question = fmt.Sprintf("%s [%s]", question, value.Str(fallback))
	}
	echo := !k.BoolOption(prompt, "private", true)
	for {
		answer, err := r.Prompt(ctx, question+": ", echo)
		if errors.Is(err, action.ErrNoTerminal) {
			r.Emit(&event.Warning{Text: "Not prompting as we are not in interactive mode"})
			if fallback == nil {
				return Answer{Value: "None"}, nil
			}
			return Answer{Value: value.Str(fallback)}, nil
		}
		again := answer
		if err == nil && k.BoolOption(prompt, "confirm", false) {
			again, err = r.Prompt(ctx, "confirm "+question+": ", echo)
		}
		switch {
		case err != nil:
			return Answer{}, err
		case answer != again:
			r.Emit(&event.Message{Text: "***** VALUES ENTERED DO NOT MATCH ****"})
		case answer == "" && fallback != nil:
			return Answer{Value: value.Str(fallback), Typed: true}, nil
		default:
			return Answer{Value: value.Trusted(answer, prompt.Pos), Typed: true}, nil
		}
	}
}
