package journal

import (
	"os"

	"goplay/engine/internal/task"
	"goplay/engine/origin"
	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
)

// Reviewer follows a run that is only replayed.
type Reviewer interface {
	// Before hears of each job that the journal holds, with its variables as the run had them.
	Before(job *task.Job, seen Seen)
	// Lost hears of a job whose outcome the rest of the run depends on, and that the journal can't give.
	Lost(job *task.Job)
}

// Seen is what a journal knows of the variables of one job.
type Seen struct {
	job       *job
	variables map[string]reading
}

// Read reports whether the job's templates read a variable.
func (s Seen) Read(name string) bool {
	_, read := s.variables[name]
	return read
}

// Differs reports whether the job read a variable that has since been given another value.
func (s Seen) Differs(name string) bool {
	was, now := s.variables[name].Digest, s.job.journal.variableDigest(s.job.Scope, name)
	return was != "" && now != "" && was != now
}

// IsUnchecked reports whether the job read a variable of the user's, and the journal can't tell if that is the same.
func (s Seen) IsUnchecked(name string) bool {
	return s.Read(name) && s.variables[name].Digest == "" && sourceOf(s.job.Scope, name) == fromUser
}

// IsSecret reports whether the run set a variable under no_log, or made it from a secret.
func (j *Journal) IsSecret(name string) bool { return j.origins.OfName(name)&origin.Secret != 0 }

// openToReview takes on the conditions of the journal's run. That may still be going on, so it takes no lock.
func (j *Journal) openToReview() error {
	disk, err := os.Open(j.Path)
	if err != nil {
		return err
	}
	defer disk.Close()
	if j.past, err = read(j.Path, disk); err != nil {
		return err
	}
	was, s := j.past.header.Run, j.run.Settings
	s.Check, s.Tags, s.SkipTags, j.run.StartAtTask = was.Check, was.Tags, was.SkipTags, was.StartAtTask
	return was.permit(j.conditions())
}

// review replays whatever the journal holds, failures too, and skips the rest.
func (m *mode) review(j *job) (*task.Result, error) {
	nothing := &task.Result{Data: value.DictOf("skipped", true), Uncertain: &task.Uncertainty{Register: j.unknown(neverAnswered)}}
	if j.entry == nil || j.entry.last == nil || j.entry.last.isEmpty() {
		return nothing, nil
	}
	kept, err := j.restore(j.entry.last)
	if err != nil {
		return nil, err
	}
	m.Review.Before(j.Job, Seen{j, kept.Inputs.Variables})
	if kept.steersWithSecret() && j.Task.Entry.Spec().Stores != module.StoreIncluded {
		m.Review.Lost(j.Job)
		return nothing, nil
	}
	return j.replay(kept)
}
