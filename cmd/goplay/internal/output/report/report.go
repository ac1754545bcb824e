// Package report writes a run as one self-contained web page.
package report

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"os"
	"strings"
	"time"

	"goplay/cmd/goplay/internal/output"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
)

// maxNoteSize bounds each failure's message and each diff.
const maxNoteSize = 64 << 10

var (
	//go:embed page.html
	pageHTML string
	//go:embed page.css
	pageCSS string
	//go:embed page.js
	pageJS string
)

// The outcomes, in the order of OUTCOMES in page.js.
const (
	skipped = iota
	ok
	changed
	ignored
	failed
	unreachable
)

// Report gathers a run's events, and writes the page when it is closed.
type Report struct {
	file        *os.File
	diffContext int
	data        pageData
	play        string
	hostIndex   map[string]int
	taskIndex   map[string]int
	noteIndex   map[noteKey]*note
}

// pageData is what page.js reads. Hosts and tasks are referred to by index.
type pageData struct {
	Playbooks []string  `json:"playbooks"`
	Started   time.Time `json:"started"`
	Millis    float64   `json:"millis"`
	Finished  bool      `json:"finished"`
	CheckMode bool      `json:"checkMode"`
	Hosts     []string  `json:"hosts"`
	Tasks     []task    `json:"tasks"`
	// Runs holds task, host, outcome, and the start and length in milliseconds.
	Runs  [][5]float64 `json:"runs"`
	Notes []*note      `json:"notes"`
}

type task struct {
	Name string `json:"name"`
	Play string `json:"play"`
	Path string `json:"path"`
}

// note is a failure or a diff, shared by the hosts on which it reads the same.
type note struct {
	noteKey
	Hosts []int `json:"hosts"`
}

type noteKey struct {
	Kind string `json:"kind"`
	Task int    `json:"task"`
	Text string `json:"text"`
}

// Create opens the file at once, so that a wrong path is found before the run. Only its owner can read it.
func Create(path string, diffContext int) (*Report, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	return &Report{
		file: file, diffContext: diffContext,
		data:      pageData{Started: time.Now(), Playbooks: []string{}, Hosts: []string{}, Tasks: []task{}, Runs: [][5]float64{}, Notes: []*note{}},
		hostIndex: map[string]int{}, taskIndex: map[string]int{}, noteIndex: map[noteKey]*note{},
	}, err
}

// Handle records an event.
func (r *Report) Handle(e event.Event) {
	switch e := e.(type) {
	case *event.PlaybookStart:
		r.data.Playbooks, r.data.Finished = append(r.data.Playbooks, e.Path), false
	case *event.PlayStart:
		r.play = e.Name
		for _, host := range e.Hosts {
			r.host(host)
		}
	case *event.Result:
		r.result(e)
	case *event.Diff:
		if text := output.DiffText(e.Diffs, r.diffContext); text != "" {
			r.note("diff", e.Task, e.Host, text)
		}
	case *event.Recap:
		r.data.Finished, r.data.CheckMode = true, e.CheckMode
	}
}

func millis(d time.Duration) float64 { return float64(d.Microseconds()/10) / 100 }

func (r *Report) result(e *event.Result) {
	outcome := ok
	switch {
	case e.Status == event.Skipped:
		outcome = skipped
	case e.Status == event.OK && e.Changed:
		outcome = changed
	case e.Status == event.OK:
	case e.Ignored:
		outcome = ignored
		r.note("ignored", e.Task, e.Host, failureText(e.Data))
	case e.Status == event.Failed:
		outcome = failed
		r.note("failed", e.Task, e.Host, failureText(e.Data))
	default:
		outcome = unreachable
		r.note("unreachable", e.Task, e.Host, failureText(e.Data))
	}
	start := max(0, time.Since(r.data.Started)-e.Took)
	r.data.Runs = append(r.data.Runs,
		[5]float64{float64(r.task(e.Task)), float64(r.host(e.Host)), float64(outcome), millis(start), millis(e.Took)})
}

// failureText leaves out times and the like, so that hosts with the same failure share a note.
func failureText(data *value.Dict) string {
	var parts []string
	for _, key := range [...]string{"censored", "msg", "rc", "stdout", "stderr", "module_stderr"} {
		if !data.True(key) {
			continue
		}
		text := value.Str(data.Value(key))
		if key != "msg" && key != "censored" {
			text = key + ": " + text
		}
		parts = append(parts, text)
	}
	items, _ := value.AsItems(data.Value("results"))
	for _, item := range items {
		if result, isDict := item.(*value.Dict); isDict && (result.True("failed") || result.True("unreachable")) {
			label := value.Str(result.Value(cmp.Or(result.Text("ansible_loop_var"), "item")))
			parts = append(parts, "item "+label+": "+failureText(result))
		}
	}
	return strings.Join(parts, "\n")
}

func (r *Report) host(name string) int {
	if _, known := r.hostIndex[name]; !known {
		r.hostIndex[name] = len(r.data.Hosts)
		r.data.Hosts = append(r.data.Hosts, name)
	}
	return r.hostIndex[name]
}

func (r *Report) task(t *event.Task) int {
	if _, known := r.taskIndex[t.ID]; !known {
		r.taskIndex[t.ID] = len(r.data.Tasks)
		r.data.Tasks = append(r.data.Tasks, task{t.Name, r.play, output.TaskPath(t)})
	}
	return r.taskIndex[t.ID]
}

func (r *Report) note(kind string, t *event.Task, host, text string) {
	if len(text) > maxNoteSize {
		text = text[:maxNoteSize] + "\n… (cut short)"
	}
	key := noteKey{kind, r.task(t), text}
	if r.noteIndex[key] == nil {
		r.noteIndex[key] = &note{noteKey: key}
		r.data.Notes = append(r.data.Notes, r.noteIndex[key])
	}
	r.noteIndex[key].Hosts = append(r.noteIndex[key].Hosts, r.host(host))
}

// Close writes the page, also for a run that was cut short.
func (r *Report) Close() error {
	r.data.Millis = millis(time.Since(r.data.Started))
	// Marshal escapes < and >, so no text can end the element that holds it.
	data, err := json.Marshal(r.data)
	if err == nil {
		_, err = strings.NewReplacer("/*STYLE*/", pageCSS, "/*SCRIPT*/", pageJS, "/*DATA*/", string(data)).WriteString(r.file, pageHTML)
	}
	return errors.Join(err, r.file.Close())
}
