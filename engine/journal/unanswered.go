package journal

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"goplay/internal/base/diag"
	"goplay/internal/base/event"
	"goplay/internal/sdk/action"
)

// Choice is what becomes of a task that was started and never answered.
type Choice string

// The choices.
const (
	Ask      Choice = ""
	RunAgain Choice = "run"
	// Assume takes it for done and changed, with a result that isn't known.
	Assume Choice = "skip"
)

// openQuestion is a step that some hosts never answered.
type openQuestion struct {
	*start
	hosts []string
}

func (q *openQuestion) String() string {
	return fmt.Sprintf("The task '%s' (%s) was started on %s and never answered", q.Title, q.Place, strings.Join(q.hosts, ", "))
}

func (h *history) openQuestions() (questions []*openQuestion) {
	byStep := map[string]*openQuestion{}
	for _, e := range h.ordered {
		for _, started := range e.unanswered {
			if byStep[e.Step] == nil {
				byStep[e.Step] = &openQuestion{start: started}
				questions = append(questions, byStep[e.Step])
			}
			byStep[e.Step].hosts = append(byStep[e.Step].hosts, e.Host)
			break
		}
	}
	return questions
}

// chooseForUnanswered settles every such task before any other runs.
func (j *Journal) chooseForUnanswered(ctx context.Context) error {
	j.assumed = map[string]bool{}
	var unsettled []string
	for _, question := range j.past.openQuestions() {
		choice, err := j.Unanswered, error(nil)
		if question.OnlyReads || j.reruns(question.Title, question.Place) {
			choice = RunAgain
		}
		if choice == Ask {
			choice, err = j.ask(ctx, question)
		}
		switch {
		case errors.Is(err, action.ErrNoTerminal):
			unsettled = append(unsettled, question.String()+".")
		case err != nil:
			return err
		case choice == Assume:
			j.assumed[question.Step] = true
			j.run.Emit(&event.Warning{Text: question.String() + ". It counts as done."})
		default:
			j.run.Emit(&event.Warning{Text: question.String() + ". It runs again."})
		}
	}
	if unsettled != nil {
		return diag.Errorf(diag.Pos{}, "%s", strings.Join(unsettled, "\n")).
			WithHint("It may have done all, part or none of its work. Add --unanswered run to run it again, or --unanswered skip to take it for done.")
	}
	return nil
}

func (j *Journal) ask(ctx context.Context, question *openQuestion) (Choice, error) {
	for {
		reply, err := j.run.Prompt(ctx, question.String()+". Run it again? (y)es/(n)o, it is done: ", true)
		if err != nil {
			return Ask, err
		}
		switch strings.ToLower(strings.TrimSpace(reply)) {
		case "y", "yes":
			return RunAgain, nil
		case "n", "no":
			return Assume, nil
		}
	}
}
