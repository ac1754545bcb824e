package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"

	"goplay/engine"
	"goplay/engine/plan"
	"goplay/engine/plan/render"
	"goplay/engine/plan/saved"
	"goplay/internal/base/diag"
)

// replanning is the first mode of `goplay apply`. It makes the plan again, and fails unless that is the saved one.
type replanning struct {
	planning
	file *saved.File
	// answers are those that the user has given to vars_prompt, in order.
	answers []answer
}

type answer struct {
	prompt, text string
	err          error
}

func (r *replanning) attach(options *engine.Options) {
	r.planning.attach(options)
	ask := options.Prompt
	options.Prompt = func(ctx context.Context, prompt string, echo bool) (string, error) {
		text, err := ask(ctx, prompt, echo)
		r.answers = append(r.answers, answer{prompt, text, err})
		return text, err
	}
}

func (r *replanning) play(a *app, e *engine.Engine, playbooks []*engine.Playbook) error {
	code, err := r.make(a, e, playbooks)
	if err != nil {
		return err
	}
	if code != 0 {
		return staleError(render.Failures(r.plan.Report(0)))
	}
	basis, err := r.basis(a, e)
	if err != nil {
		return err
	}
	folder, home := folders()
	if differences := r.file.Differences(basis, folder, home); len(differences) > 0 {
		return staleError(render.Differences(differences))
	}
	return nil
}

func staleError(details string) error {
	return errors.New("The saved plan no longer holds.\n" + details)
}

// guardedRun is the second mode of `goplay apply`: a run that is held to the plan.
type guardedRun struct {
	plainRun
	guard   *plan.Guard
	answers []answer
}

func (g *guardedRun) attach(options *engine.Options) {
	options.Mode = g.guard
	ask := options.Prompt
	var mutex sync.Mutex
	options.Prompt = func(ctx context.Context, prompt string, echo bool) (string, error) {
		mutex.Lock()
		defer mutex.Unlock()
		if len(g.answers) == 0 || g.answers[0].prompt != prompt {
			return ask(ctx, prompt, echo)
		}
		given := g.answers[0]
		g.answers = g.answers[1:]
		return given.text, given.err
	}
}

func (g *guardedRun) play(a *app, e *engine.Engine, playbooks []*engine.Playbook) error {
	err := g.plainRun.play(a, e, playbooks)
	changed, refusals := g.guard.Result()
	defer a.console.Yield()()
	fmt.Fprint(os.Stderr, render.Applied(changed))
	if refusals > 0 && err == nil { // ignore_errors or a `rescue` let the run go on
		return diag.Errorf(diag.Pos{}, "The run left out what the plan doesn't have; see the failed tasks above.").WithExit(diag.ExitFailed)
	}
	return err
}
