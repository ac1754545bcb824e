package engine

import (
	"strings"

	"goplay/engine/internal/playbook"
	"goplay/engine/internal/strategy"
	"goplay/engine/internal/vars"
)

// PlayListing is what --list-hosts, --list-tasks and --list-tags show of a play.
type PlayListing struct {
	Name, Pattern         string
	Patterns, Hosts, Tags []string
	Tasks                 []TaskListing
}

// TaskListing is a task that the tags select.
type TaskListing struct {
	Name string
	Tags []string
}

// List describes a playbook without running it.
func (e *Engine) List(book *Playbook) ([]PlayListing, error) {
	var listings []PlayListing
	for _, play := range book.loaded.Plays {
		setup, err := e.run.SetUp(play, nil)
		if err != nil {
			return nil, err
		}
		listing := PlayListing{Name: setup.Name, Pattern: strings.Join(setup.Patterns, ","), Patterns: setup.Patterns, Hosts: strategy.HostNames(setup.Hosts)}
		variables := e.run.Store.NewPlay(play, nil, e.run.Files)
		if listing.Tags, err = e.run.Tags(variables, &play.Context); err != nil {
			return nil, err
		}
		for _, section := range play.Sections {
			if err := e.listSteps(&listing, variables, section); err != nil {
				return nil, err
			}
		}
		listings = append(listings, listing)
	}
	return listings, nil
}

// listSteps leaves out `rescue` and `always`, as Ansible does.
func (e *Engine) listSteps(listing *PlayListing, variables *vars.Play, steps []playbook.Step) error {
	for _, step := range steps {
		switch step := step.(type) {
		case *playbook.Block:
			if err := e.listSteps(listing, variables, step.Body); err != nil {
				return err
			}
		case *playbook.Task:
			tags, err := e.run.Tags(variables, &step.Context)
			if err != nil {
				return err
			}
			name := step.Action
			if step.RawName() != "" {
				name = step.Title(step.RawName())
			}
			shown := step.Kind != playbook.Meta || e.run.Settings.Dialect.MetaIsShown
			if shown && playbook.Selected(tags, e.run.Settings.Tags, e.run.Settings.SkipTags) {
				listing.Tasks = append(listing.Tasks, TaskListing{Name: name, Tags: tags})
			}
		}
	}
	return nil
}
