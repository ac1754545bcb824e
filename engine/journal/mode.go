package journal

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"goplay/engine/internal/playbook"
	"goplay/engine/internal/strategy"
	"goplay/engine/internal/task"
	"goplay/engine/origin"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
)

// mode is how a Journal takes part in a run: as the Executor around the real one, and as the strategy's Hooks.
type mode struct {
	strategy.NoHooks
	*Journal
	next task.Executor
}

// Prepare implements strategy.Hooks.
func (m *mode) Prepare(j *task.Job) {
	j.Interceptor = &job{Job: j, journal: m.Journal}
	if j.Task.Kind == playbook.Meta {
		_ = jobOf(j).locate() // the next task ends the run with it
	}
}

// jobOf returns what Prepare gave a job.
func jobOf(j *task.Job) *job { return j.Interceptor.(*job) }

// Execute implements task.Executor.
func (m *mode) Execute(ctx context.Context, j *task.Job) *task.Result {
	result, err := m.execute(ctx, jobOf(j))
	if err = cmp.Or(err, m.Err()); err != nil {
		return &task.Result{Abort: m.fail(err)}
	}
	return result
}

func (m *mode) execute(ctx context.Context, j *job) (*task.Result, error) {
	if err := cmp.Or(m.Err(), j.locate()); err != nil {
		return nil, err
	}
	if m.Review != nil {
		return m.review(j)
	}
	kept, err := j.verdict(func(kept *keptResult) bool { return j.comesToTheSame(ctx, m.next, kept) })
	switch {
	case err != nil:
		return nil, err
	case kept != nil && kept.Result.Lacks != "":
		return nil, j.refuseForLack(kept)
	case kept != nil:
		return j.replay(kept)
	}
	result := m.next.Execute(ctx, j.Job)
	if result.Status() != event.OK && ctx.Err() != nil { // it was cut short, and stays unanswered
		return result, nil
	}
	return result, j.finish(result)
}

// MetaHolds implements strategy.Hooks.
func (m *mode) MetaHolds(given *task.Job, evaluate func() (bool, error)) (bool, error) {
	j := jobOf(given)
	if err := m.Err(); err != nil {
		return false, err
	}
	if m.Review != nil {
		return j.entry != nil && j.entry.last != nil && j.entry.last.Status == done, nil
	}
	kept, err := j.verdict(func(kept *keptResult) bool {
		holds, err := evaluate()
		return err == nil && holds == (kept.Status == done)
	})
	if err != nil || kept != nil {
		return kept != nil && kept.Status == done, err
	}
	holds, err := evaluate()
	if err != nil {
		return false, errors.Join(err, j.recordFailure())
	}
	return holds, j.finish(&task.Result{Data: value.DictOf("skipped", !holds)})
}

// ExcusesInclude implements strategy.Hooks. It excuses nothing, but the hosts stop at an include that can't be loaded.
func (m *mode) ExcusesInclude(jobs []*task.Job, _ bool, _ error) bool {
	for _, j := range jobs {
		_ = jobOf(j).recordFailure() // the next task ends the run with it
	}
	return false
}

// Shuffle implements strategy.Hooks.
func (m *mode) Shuffle(n int, swap func(i, j int)) { m.random.Shuffle(n, swap) }

// Answered implements strategy.Hooks.
func (m *mode) Answered(name string, given value.Value) {
	if _, shown := m.shownAnswers.Load(name); !shown {
		m.origins.Mark(origin.Secret, name)
		m.texts.Add(value.Str(given))
	}
}

// Ask implements strategy.Hooks.
func (m *mode) Ask(question strategy.Question, ask func() (strategy.Answer, error)) (strategy.Answer, error) {
	play := m.paths.ofPlay(question.Play)
	if question.Private {
		m.shownAnswers.Delete(question.Name)
		m.origins.Mark(origin.Secret, question.Name)
	} else {
		m.shownAnswers.Store(question.Name, true)
	}
	earlier := m.past.answers[[2]string{play, question.Name}]
	if earlier != nil && !earlier.isEmpty() {
		return m.keptAnswer(earlier)
	}
	lost := &value.Unknown{Task: question.Name, Message: fmt.Sprintf("the answer for '%s' is private, and the journal has not kept it: "+
		"resume on a terminal to be asked again, or give it with -e", question.Name)}
	if m.Review != nil {
		return strategy.Answer{Value: lost}, nil
	}
	given, err := ask()
	if err != nil {
		return given, err
	}
	if earlier != nil && earlier.Typed && !given.Typed { // the default is not what the run had
		return strategy.Answer{Value: lost}, nil
	}
	kept := &answer{Play: play, Name: question.Name, Typed: given.Typed}
	if m.sealer != nil || !question.Private {
		if kept.body, err = m.sealer.pack(encode(given.Value), play, question.Name); err != nil {
			return given, err
		}
	}
	return given, m.write(&record{Answer: kept})
}

func (m *mode) keptAnswer(kept *answer) (strategy.Answer, error) {
	var stored any
	d := decoder{keys: m.run.Files.Keyring(), missing: &value.Unknown{Task: kept.Name}}
	d.err = m.sealer.unpack(kept.body, &stored, kept.Play, kept.Name)
	given := strategy.Answer{Value: d.value(stored), Typed: kept.Typed}
	if d.err != nil {
		return given, m.damaged(d.err)
	}
	return given, nil
}
