// Package journal records a run's results as they come, and replays them so that a later run can go on from where
// each host stopped. It goes through a run as a mode of the engine (mode.go), and keeps three promises:
//
//   - Nothing that succeeded is asked of a host again, unless the user says so or its result no longer holds (verdict.go).
//   - Nothing is replayed in silence that has changed since: a task, what it read, or the steps around it (inputs.go,
//     refusals.go).
//   - No secret is stored in clear (seal.go, secrets.go, withheld.go).
package journal

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"goplay/engine/internal/playbook"
	"goplay/engine/internal/strategy"
)

// Journal is a run's journal. Set its exported fields, and give it to the engine.
type Journal struct {
	Path string
	// Resume replays what the file holds, and adds to it. Otherwise the file is started anew.
	Resume bool
	// Rerun names tasks that are not to be replayed, by name or as FILE:LINE.
	Rerun []string
	// Unanswered is what becomes of a task that was started and never answered.
	Unanswered Choice
	// Review, if set, makes the run only replay: it hears of each job that the file holds, and no task runs.
	Review Reviewer

	run     *strategy.Run
	past    *history
	file    *file
	sealer  *sealer
	paths   *paths
	random  *rand.Rand
	digests digests
	news    news
	secrecy
	// began is when this sitting did, and sitting is its number.
	began   time.Time
	sitting int
	// assumed holds the steps whose unanswered attempts count as done.
	assumed   map[string]bool
	metReruns sync.Map
	// failure ends the run at its next task.
	failure atomic.Pointer[error]
}

// Attach puts the journal at each of the run's seams. Nothing behind them knows of it.
func (j *Journal) Attach(run *strategy.Run) {
	j.run, j.origins.Files = run, run.Files
	m := &mode{Journal: j, next: run.Executor}
	run.Executor, run.Hooks = m, m
	run.Store.Cache = factCache{run.Store.Cache, j}
	run.Prompt = j.watchPrompts(run.Prompt)
}

// Begin opens the file, and checks that it is of these playbooks. It comes before their first task.
func (j *Journal) Begin(ctx context.Context, books []*playbook.Playbook) error {
	j.began = time.Now()
	if err := j.open(); err != nil {
		return fmt.Errorf("The journal %s can't be used: %w", j.Path, err)
	}
	j.random = rand.New(rand.NewPCG(j.past.header.Seed, 0))
	j.learnSecrets(books)
	j.paths = newPaths(j)
	if err := j.paths.addPlaybooks(books); err != nil {
		return err
	}
	if !j.Resume {
		return nil
	}
	return j.chooseForUnanswered(ctx)
}

// Reloaded takes the playbooks anew, between two of them.
func (j *Journal) Reloaded(books []*playbook.Playbook) error { return j.paths.addPlaybooks(books) }

func (j *Journal) open() (err error) {
	now := j.conditions()
	switch {
	case j.Review != nil:
		err = j.openToReview()
	case j.Resume:
		if j.file, j.past, err = reopen(j.Path); err == nil {
			err = j.past.header.Run.permit(now)
			j.sitting = len(j.past.sittings)
		}
	default:
		j.past = newHistory()
		j.past.header = header{Version: formatVersion, Seed: rand.Uint64(), Run: now}
		j.file, err = create(j.Path, j.past.header)
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	} else if err != nil {
		return err
	}
	j.sitting++
	return j.openSealer()
}

// openSealer seals every body of a run that has a vault password, so that nothing depends on telling its secrets.
func (j *Journal) openSealer() (err error) {
	keys := j.run.Files.Keyring()
	switch {
	case j.past.key != "":
		j.sealer, err = openSealer(keys, j.past.key)
	case keys != nil && len(keys.Secrets) > 0:
		var envelope string
		j.sealer, envelope, err = newSealer(keys, j.run.Settings.VaultEncryptIdentity)
		j.later(&record{Key: envelope})
	}
	return err
}

func (j *Journal) conditions() conditions {
	s := j.run.Settings
	return conditions{
		Release: fmt.Sprintf("%d.%d", s.Dialect.Version.Major, s.Dialect.Version.Minor), Check: s.Check,
		Tags: slices.Sorted(slices.Values(s.Tags)), SkipTags: slices.Sorted(slices.Values(s.SkipTags)), StartAtTask: j.run.StartAtTask,
	}
}

// permit says why a run under other conditions can't go on from this one. It may leave more tasks out.
func (c conditions) permit(now conditions) error {
	switch {
	case c.Release != now.Release:
		return fmt.Errorf("its run had --ansible-version %s, and this one has %s", c.Release, now.Release)
	case c.Check && !now.Check:
		return errors.New("its run had --check, and so did none of what it reports")
	case now.Check && !c.Check:
		return errors.New("its run had no --check")
	case !slices.Equal(c.Tags, now.Tags):
		return fmt.Errorf("its run had --tags '%s'", strings.Join(c.Tags, ","))
	case slices.ContainsFunc(c.SkipTags, func(tag string) bool { return !slices.Contains(now.SkipTags, tag) }):
		return fmt.Errorf("its run had --skip-tags '%s'", strings.Join(c.SkipTags, ","))
	case c.StartAtTask != now.StartAtTask:
		return fmt.Errorf("its run had --start-at-task '%s'", c.StartAtTask)
	}
	return nil
}

func (j *Journal) later(r *record) {
	if j.file != nil {
		j.file.later(r)
	}
}

// write ends the run if the record can't be kept: a resumed one would repeat what it doesn't find.
func (j *Journal) write(r *record) error {
	if j.file == nil {
		return nil
	}
	if err := j.file.write(r); err != nil {
		return j.fail(fmt.Errorf("The journal %s can't be written: %w", j.Path, err))
	}
	return nil
}

// fail returns the first error that it has been given.
func (j *Journal) fail(err error) error {
	j.failure.CompareAndSwap(nil, &err)
	return j.Err()
}

// Err is why the journal has ended the run, or nil.
func (j *Journal) Err() error {
	if err := j.failure.Load(); err != nil {
		return *err
	}
	return nil
}

func (j *Journal) damaged(err error) error {
	return j.fail(fmt.Errorf("The journal %s is damaged: %w", j.Path, err))
}

// UnmetReruns lists the entries of Rerun that named no task which the run came to.
func (j *Journal) UnmetReruns() []string {
	return slices.DeleteFunc(slices.Clone(j.Rerun), func(name string) bool {
		_, met := j.metReruns.Load(name)
		return met
	})
}

// Close puts the file on the disk.
func (j *Journal) Close() error {
	if j.file == nil {
		return nil
	}
	closing := j.file
	j.file = nil
	return closing.close()
}
