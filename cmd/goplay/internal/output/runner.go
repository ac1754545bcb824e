package output

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"goplay/internal/base/event"
	"goplay/internal/base/value"
)

// RunnerCallback is the stdout callback that ansible-runner asks for.
const RunnerCallback = "awx_display"

// runnerFormat speaks to ansible-runner, and so to AWX. Each job event's data goes to a file, and its share of the
// usual output goes between two markers that name the file. runner_events.go says what the events hold.
type runnerFormat struct {
	console *Console
	inner   []event.Subscriber
	folder  string
	// ids are AWX's own numbers for the job.
	ids                    *value.Dict
	omitData, onlyFailures bool
	maxResult              int

	mu                   sync.Mutex
	playbook, play, task *value.Dict // what the events inside each repeat
	uses                 map[string]int
	started              map[string]time.Time // by host
}

func newRunnerFormat(c *Console) (*runnerFormat, error) {
	folder := os.Getenv("AWX_ISOLATED_DATA_DIR")
	if folder == "" {
		return nil, fmt.Errorf("the %s callback is for ansible-runner, which sets AWX_ISOLATED_DATA_DIR", RunnerCallback)
	}
	r := &runnerFormat{
		console: c, folder: filepath.Join(folder, "job_events"), ids: value.NewDict(1), maxResult: 700_000,
		omitData:     strings.EqualFold(os.Getenv("RUNNER_OMIT_EVENTS"), "true"),
		onlyFailures: strings.EqualFold(os.Getenv("RUNNER_ONLY_FAILED_EVENTS"), "true"),
		uses:         map[string]int{}, started: map[string]time.Time{},
	}
	for _, name := range [...]string{"JOB_ID", "AD_HOC_COMMAND_ID", "PROJECT_UPDATE_ID"} {
		if id, err := strconv.Atoi(os.Getenv(name)); err == nil {
			r.ids.Set(strings.ToLower(name), id)
		}
	}
	if limit, err := strconv.Atoi(os.Getenv("MAX_EVENT_RES")); err == nil {
		r.maxResult = limit
	}
	// Even on a pipe, no host may forge a marker.
	c.guardStdout, c.guardStderr = true, true
	c.aroundNotice = r.notice
	return r, os.MkdirAll(r.folder, 0o700)
}

func (r *runnerFormat) Handle(e event.Event) {
	e = withoutEnvironment(e) // also from the text, which becomes the event's stdout
	show := func() {
		for _, subscriber := range r.inner {
			subscriber.Handle(e)
		}
	}
	r.mu.Lock()
	name, data := r.describe(e)
	if name == "" {
		r.mu.Unlock()
		show()
		return
	}
	defer r.mu.Unlock()
	r.emit(name, data, show)
}

// notice makes a warning or an error an event of its own, unless it is printed during another.
func (r *runnerFormat) notice(kind string, show func()) {
	if !r.mu.TryLock() {
		show()
		return
	}
	defer r.mu.Unlock()
	r.emit(kind, r.inTask(r.task).Set(kind, true), show)
}

func (r *runnerFormat) emit(name string, data *value.Dict, show func()) {
	if !data.Has("uuid") {
		data.Set("uuid", uuid.NewString())
	}
	id := data.Text("uuid")
	path := filepath.Join(r.folder, id+"-partial.json")
	// The marker comes later, so the runner never sees half a file.
	if err := os.WriteFile(path, []byte(jsonText(r.record(name, data), value.JSONOptions{ASCII: true})), 0o600); err != nil {
		r.console.Warn("Unable to pass an event to ansible-runner: " + err.Error())
	}
	r.console.writeRaw(runnerMarker(`{"uuid": "` + id + `"}`))
	show()
	r.console.writeRaw(runnerMarker("{}"))
}

func (r *runnerFormat) record(name string, data *value.Dict) *value.Dict {
	id := data.Text("uuid")
	record := value.DictOf("event", name, "uuid", id, "pid", os.Getpid(), "created", runnerTime(time.Now())).Update(r.ids)
	for _, key := range [...]string{"task_uuid", "play_uuid", "playbook_uuid"} {
		if parent := data.Text(key); parent != "" && parent != id {
			record.Set("parent_uuid", parent)
			break
		}
	}
	if r.omitData || r.onlyFailures && name != "runner_on_failed" && name != "runner_on_async_failed" {
		data = value.NewDict(0)
	} else if data.Has("res") && len(value.Repr(data.Value("res"))) > r.maxResult {
		data.Set("res", value.NewDict(0))
	}
	return record.Set("event_data", data)
}

func runnerTime(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000000") }

// runnerMarker hides text in codes that a terminal would erase again.
func runnerMarker(text string) string {
	encoded := base64.StdEncoding.EncodeToString([]byte(text))
	return fmt.Sprintf("\x1b[K%s\x1b[%dD\x1b[K", encoded, len(encoded))
}
