package output

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"goplay/internal/base/event"
	"goplay/internal/py/pytime"
)

// timer says how long the run took.
type timer struct {
	*Console
	started time.Time
}

func newTimer(c *Console) timer { return timer{c, time.Now()} }

func (t timer) Handle(e event.Event) {
	if _, ok := e.(*event.Recap); ok {
		seconds := int(time.Since(t.started).Seconds())
		t.banner("PLAYBOOK RECAP")
		t.Print(fmt.Sprintf("Playbook run took %d days, %d hours, %d minutes, %d seconds\n\r",
			seconds/86400, seconds/3600%24, seconds/60%60, seconds%60))
	}
}

// profile charges the time between one task's start and the next to a task, or to its role.
type profile struct {
	*Console
	byRole, summaryOnly bool
	order               string
	limit               int // negative for all
	started, lap        time.Time
	entries             []*profileEntry
	byKey               map[string]*profileEntry
	current             *profileEntry
}

type profileEntry struct {
	name, path string
	took       time.Duration
}

func newProfile(c *Console, variablePrefix, section string) *profile {
	now := time.Now()
	return &profile{
		Console: c, started: now, lap: now, byKey: map[string]*profileEntry{}, order: "descending", limit: -1,
		summaryOnly: switchOption(c.settings, variablePrefix+"_SUMMARY_ONLY", section, "summary_only", false),
	}
}

func newRoleProfile(c *Console) *profile {
	p := newProfile(c, "PROFILE_ROLES", "callback_profile_roles")
	p.byRole = true
	return p
}

func newTaskProfile(c *Console) (*profile, error) {
	const section = "callback_profile_tasks"
	p := newProfile(c, "PROFILE_TASKS", section)
	p.limit = 20
	if order, given := c.settings.Option("PROFILE_TASKS_SORT_ORDER", section, "sort_order"); given {
		if p.order = order; order != "ascending" && order != "descending" && order != "none" {
			return nil, fmt.Errorf("profile_tasks: sort_order is %q, not ascending, descending or none", order)
		}
	}
	limit, given := c.settings.Option("PROFILE_TASKS_TASK_OUTPUT_LIMIT", section, "task_output_limit")
	if limit == "all" {
		p.limit = -1
	} else if given {
		var err error
		if p.limit, err = strconv.Atoi(limit); err != nil {
			return nil, fmt.Errorf("profile_tasks: task_output_limit is %q, not a number or all", limit)
		}
	}
	return p, nil
}

func (p *profile) Handle(e event.Event) {
	switch e := e.(type) {
	case *event.TaskStart:
		if line := p.endLap(); !p.summaryOnly {
			p.Print(line)
		}
		p.current = p.entryFor(e.Task)
	case *event.Recap:
		p.summary()
	}
}

func (p *profile) entryFor(task *event.Task) *profileEntry {
	key, name := task.ID, task.Name
	if p.byRole {
		name = cmp.Or(task.Role, task.Action)
		key = name
	}
	if p.byKey[key] == nil {
		p.byKey[key] = &profileEntry{name: name, path: TaskPath(task)}
		p.entries = append(p.entries, p.byKey[key])
	}
	return p.byKey[key]
}

// endLap charges the time since the last lap, and returns the line that shows it.
func (p *profile) endLap() string {
	now := time.Now()
	took := now.Sub(p.lap)
	if p.lap = now; p.current != nil {
		p.current.took += took
		p.current = nil
	}
	return filled(fmt.Sprintf("%s (%s)       %s", now.In(pytime.Local()).Format("Monday 02 January 2006  15:04:05 -0700"),
		clock(took), clock(now.Sub(p.started))), "*")
}

func clock(d time.Duration) string {
	ms := d.Milliseconds()
	return fmt.Sprintf("%d:%02d:%02d.%03d", ms/3600000, ms/60000%60, ms/1000%60, ms%1000)
}

func filled(text, fill string) string {
	if text != "" {
		text += " "
	}
	return text + strings.Repeat(fill, max(3, minColumns-len(text))) + " "
}

func (p *profile) summary() {
	title, width := "TASKS RECAP", p.columns
	if p.byRole {
		title, width = "ROLES RECAP", minColumns
	}
	p.banner(title)
	p.Print(p.endLap())
	p.Print(filled("", "="))
	entries := slices.Clone(p.entries)
	if direction := map[string]int{"ascending": 1, "descending": -1}[p.order]; direction != 0 {
		slices.SortStableFunc(entries, func(a, b *profileEntry) int { return direction * cmp.Compare(a.took, b.took) })
	}
	if p.limit >= 0 {
		entries = entries[:min(p.limit, len(entries))]
	}
	var total time.Duration
	for _, entry := range entries {
		total += entry.took
		line := dashed(entry.name, entry.took, width)
		if !p.byRole && p.settings.Verbosity >= 2 && entry.path != "" {
			line += "\n" + entry.path + " " + strings.Repeat("-", max(0, width-len(entry.path)-1))
		}
		p.Print(line)
	}
	if p.byRole {
		p.Print(filled("", "~"))
		p.Print(dashed("total", total, width))
	}
}

func dashed(name string, took time.Duration, width int) string {
	seconds := fmt.Sprintf(" %.2fs", took.Seconds())
	return name + " " + strings.Repeat("-", max(0, width-10-len([]rune(name)))+max(0, 9-len(seconds))) + seconds
}
