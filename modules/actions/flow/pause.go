package flow

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"goplay/internal/base/clock"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
	"goplay/internal/py/pytime"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
)

func pause() *action.Action {
	a := &action.Action{Offline: true, Once: true, Spec: module.Spec{
		Name: "ansible.builtin.pause", Summary: "Waits for a time, or for an answer.", CheckMode: true,
		Traits: module.Traits{Preview: module.PreviewWait, Reach: module.ReachNothing},
		Params: []module.Param{
			{Name: "minutes", Type: module.Float, Doc: "How many whole minutes to wait."},
			{Name: "seconds", Type: module.Float, Doc: "How many whole seconds to wait; at least one."},
			{Name: "prompt", Doc: "The question. The answer is `user_input`."},
			{Name: "echo", Type: module.Bool, Default: true, Doc: "Show the answer as it is typed."},
		},
		Rules: module.Rules{MutuallyExclusive: [][]string{{"minutes", "seconds"}}},
	}}
	a.Run = func(ctx context.Context, call *action.Call) (*value.Dict, error) {
		args, err := bind(&a.Spec, call)
		if err != nil {
			return nil, err
		}
		return runPause(ctx, call, args)
	}
	return a
}

func runPause(ctx context.Context, call *action.Call, args module.Args) (_ *value.Dict, err error) {
	hidden, answer, began := "", "", time.Now()
	if !args.Bool("echo") {
		hidden = " (output is hidden)"
	}
	question := fmt.Sprintf("[%s]\nPress enter to continue, Ctrl+C to interrupt%s:", call.Title(), hidden)
	if args.String("prompt") != "" {
		question = fmt.Sprintf("[%s]\n%s%s:", call.Title(), args.String("prompt"), hidden)
	}
	if args.Given("minutes") || args.Given("seconds") {
		seconds := max(1, 60*int(args.Float("minutes"))+int(args.Float("seconds")))
		call.Emit(&event.Message{Text: fmt.Sprintf("Pausing for %d seconds%s", seconds, hidden)})
		if call.Settings.Dialect.PauseExplainsKeys {
			call.Emit(&event.Message{Text: "(ctrl+C then 'C' = continue early, ctrl+C then 'A' = abort)\r"})
		}
		if clock.Sleep(ctx, time.Duration(seconds)*time.Second) != nil {
			return nil, ctx.Err()
		}
	} else if answer, err = call.Prompt(ctx, question, args.Bool("echo")); errors.Is(err, action.ErrNoTerminal) {
		if call.Settings.Dialect.PauseExplainsKeys {
			call.Emit(&event.Message{Text: question})
		}
		call.Emit(&event.Warning{Text: "Not waiting for response to prompt as stdin is not interactive"})
	} else if err != nil {
		return nil, err
	}
	took := time.Since(began)
	amount, unit := took.Minutes(), "minutes"
	if args.Given("seconds") {
		amount, unit = took.Seconds(), "seconds"
	}
	const layout = "2006-01-02 15:04:05.000000"
	return value.DictOf("changed", false, "rc", 0, "stderr", "",
		"stdout", fmt.Sprintf("Paused for %s %s", value.FloatText(math.Round(amount*100)/100), unit),
		"start", began.In(pytime.Local()).Format(layout), "stop", pytime.Now().Format(layout), "delta", int(took.Seconds()),
		"echo", args.Bool("echo"), "user_input", answer), nil
}
