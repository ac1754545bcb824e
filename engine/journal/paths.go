package journal

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"goplay/engine/internal/playbook"
	"goplay/engine/internal/task"
	"goplay/internal/base/diag"
	"goplay/internal/base/value"
)

// paths turns the addresses of this run's steps into the journal's paths, which outlast edits. It is safe for
// concurrent use.
type paths struct {
	journal *Journal

	mutex sync.Mutex
	// plays has the path of each play by its address, and inside that of each include's item and meta task, by host
	// and address.
	plays  map[string]string
	inside map[[2]string]string
	// lists has the tasks of each play and include, and latest the outline that was last aligned for each holder.
	lists  map[listKey]*taskList
	latest map[string]*outline
	// handlers has the handlers' steps by host and address, and handlerCounts tells apart those with the same name.
	handlers      map[[2]string]step
	handlerCounts map[[2]string]int
}

// step is a task, as the journal knows it.
type step struct{ path, digest string }

// listKey has the list's first step, since a file may be rewritten and included again.
type listKey struct {
	holder string
	first  *playbook.Step
}

// taskList has the steps by their tasks' Index, and a play's flushes of handlers by their sections.
type taskList struct {
	tasks   []step
	flushes []string
}

// candidate is a step of the playbook that has yet to get its ID.
type candidate struct {
	outlinedStep
	pos diag.Pos
	// task is nil for a play and for a flush.
	task *playbook.Task
}

func newPaths(j *Journal) *paths {
	return &paths{
		journal: j, plays: map[string]string{}, inside: map[[2]string]string{}, lists: map[listKey]*taskList{},
		latest: maps.Clone(j.past.outlines), handlers: map[[2]string]step{}, handlerCounts: map[[2]string]int{},
	}
}

func (p *paths) candidatesOf(steps []playbook.Step) (all []candidate) {
	for t := range playbook.Tasks(steps) {
		all = append(all, candidate{outlinedStep{Digest: taskDigest(t), Name: p.journal.nameOf(t), Action: t.Action}, t.Pos, t})
	}
	return all
}

func (p *paths) stepsOfPlay(play *playbook.Play) []candidate {
	steps := p.candidatesOf([]playbook.Step{play.Gather})
	for section, list := range play.Sections {
		flush := outlinedStep{Digest: "flush " + strconv.Itoa(section)}
		steps = append(append(steps, p.candidatesOf(list)...), candidate{outlinedStep: flush, pos: play.Pos})
	}
	return steps
}

func (p *paths) candidateOfPlay(play *playbook.Play, steps []candidate) candidate {
	hosts := value.NewList(play.Hosts...)
	parts := []value.Value{hosts}
	for _, each := range steps[1:] { // after gathering
		if each.task != nil {
			parts = append(parts, each.Digest)
		}
	}
	described := outlinedStep{Digest: digestOf(parts...), Start: digestOf(parts[:min(2, len(parts))]...)}
	if !p.journal.run.Files.IsVault(play.Pos.File) {
		described.Name, described.Action = play.Data.Text("name"), strings.Join(value.Strings(hosts), ",")
	}
	return candidate{outlinedStep: described, pos: play.Pos}
}

// addPlaybooks finds out, before anything runs, whether the plays are still those of the journal.
func (p *paths) addPlaybooks(books []*playbook.Playbook) error {
	var plays []candidate
	var steps [][]candidate
	var addresses []*playbook.Address
	for i, book := range books {
		for n, play := range book.Plays {
			own := p.stepsOfPlay(play)
			plays, steps = append(plays, p.candidateOfPlay(play, own)), append(steps, own)
			addresses = append(addresses, (*playbook.Address)(nil).Child(playbook.AtPlaybook, i).Child(playbook.AtPlay, n))
		}
	}
	aligned, err := p.align("", plays)
	if err != nil {
		return err
	}
	for i, address := range addresses {
		path := aligned.Steps[i].pathIn("")
		p.plays[address.String()] = path
		if p.lists[listKey{holder: path}], err = p.listOf(path, steps[i]); err != nil {
			return err
		}
	}
	return nil
}

func (p *paths) listOf(holder string, candidates []candidate) (*taskList, error) {
	aligned, err := p.align(holder, candidates)
	if err != nil {
		return nil, err
	}
	list := &taskList{}
	for i, each := range aligned.Steps {
		if candidates[i].task == nil {
			list.flushes = append(list.flushes, each.pathIn(holder))
		} else {
			list.tasks = append(list.tasks, step{each.pathIn(holder), each.Digest})
		}
	}
	return list, nil
}

func (p *paths) align(holder string, candidates []candidate) (*outline, error) {
	old := cmp.Or(p.latest[holder], &outline{Of: holder})
	steps := make([]outlinedStep, len(candidates))
	for i, each := range candidates {
		steps[i] = each.outlinedStep
	}
	aligned, from := align(old, steps)
	if err := p.journal.checkRearrangement(old, candidates, from); err != nil {
		return nil, err
	}
	if !slices.Equal(aligned.Steps, old.Steps) {
		p.latest[holder] = aligned
		p.journal.later(&record{Outline: aligned})
	}
	return aligned, nil
}

func (p *paths) ofPlay(address *playbook.Address) string {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.plays[address.String()]
}

// of returns a job's step.
func (p *paths) of(job *task.Job) (step, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	host, address := job.Host.Name, &job.Address
	if address.Level == playbook.AtHandler {
		return p.ofHandler(job, p.holderAt(host, address.Parent)), nil
	}
	tasks, err := p.tasksAround(job.Task, host, address.Parent)
	if err != nil {
		return step{}, err
	}
	found := tasks[address.Index]
	if job.Task.Kind == playbook.Meta { // it may flush handlers
		p.inside[[2]string{host, address.String()}] = found.path
	}
	return found, nil
}

// cleanupsOf returns the sections that a failure has led a job into.
func (p *paths) cleanupsOf(job *task.Job) (all []cleanup, _ error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, c := range job.Standing.Cleanups {
		tasks, err := p.tasksAround(c.From, c.Host, c.Within)
		if err != nil {
			return nil, err
		}
		from, to := tasks[c.From.Index], tasks[c.To.Index]
		all = append(all, cleanup{Host: c.Host, Shared: c.Shared, From: from.path, To: to.path, Place: placeOf(c.From)})
	}
	return all, nil
}

// tasksAround returns the steps of the play or the include that holds t.
func (p *paths) tasksAround(t *playbook.Task, host string, within *playbook.Address) ([]step, error) {
	key := listKey{holder: p.holderAt(host, within)}
	if within.Level != playbook.AtPlay {
		key.first = &t.Among[0]
	}
	if p.lists[key] == nil {
		list, err := p.listOf(key.holder, p.candidatesOf(t.Among))
		if err != nil {
			return nil, err
		}
		p.lists[key] = list
	}
	return p.lists[key].tasks, nil
}

func (p *paths) holderAt(host string, address *playbook.Address) string {
	switch address.Level {
	case playbook.AtPlay:
		return p.plays[address.String()]
	case playbook.AtFlush:
		return p.lists[listKey{holder: p.plays[address.Parent.String()]}].flushes[address.Index]
	}
	return p.inside[[2]string{host, address.String()}]
}

// ofHandler goes by name, since a handler's position depends on what the other hosts have included.
func (p *paths) ofHandler(job *task.Job, holder string) step {
	t, key := job.Task, [2]string{job.Host.Name, job.Address.String()}
	if _, known := p.handlers[key]; !known {
		path := pathOf(holder, "handler "+digestOf(t.Title(t.RawName()), value.NewList(t.Listen...)))
		count := [2]string{job.Host.Name, path}
		p.handlers[key] = step{path + " " + strconv.Itoa(p.handlerCounts[count]), taskDigest(t)}
		p.handlerCounts[count]++
	}
	return p.handlers[key]
}

// addIncluded notes the paths of what a job includes. What another name brings has another path, unless it is a secret.
func (p *paths) addIncluded(job *task.Job, own step, result *task.Result, secret bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for position, item := range result.Each() {
		name := "item " + strconv.Itoa(position)
		if !secret {
			target := cmp.Or(item.Data.Value("include"), item.Data.Dict("include_args").Value("name"))
			name += " " + digestOf(filepath.Base(value.Str(target)))
		}
		p.inside[[2]string{job.Host.Name, job.Address.Child(playbook.AtItem, position).String()}] = pathOf(own.path, name)
	}
}
