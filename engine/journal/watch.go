package journal

import (
	"errors"
	"sync"
	"sync/atomic"

	"goplay/engine/internal/task"
	"goplay/engine/origin"
	"goplay/internal/base/value"
	"goplay/templating"
)

// watch gathers what a job's templates take in. An action may evaluate several at once.
type watch struct {
	origins atomic.Uint32
	// acting says that the job's action is under way, and reachedOut that a template has looked at the world.
	acting, reachedOut atomic.Bool
	loopVars           atomic.Pointer[value.Dict]
	// missing is the last value that was asked for and that the journal has not kept.
	missing atomic.Pointer[value.Unknown]

	mutex sync.Mutex
	// variables says of each name that was read whether that was opaque: see reading.
	variables map[string]bool
	hosts     map[string]bool
	// files says of each that was read whether it may be a secret.
	files map[string]bool
	// templateFiles are those of its variables and templates that hold something to evaluate.
	templateFiles map[string]bool
}

func (w *watch) note(origins origin.Set)     { w.origins.Or(uint32(origins)) }
func (w *watch) has(origins origin.Set) bool { return origin.Set(w.origins.Load())&origins != 0 }

func (w *watch) add(set *map[string]bool, name string, flag bool) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if *set == nil {
		*set = map[string]bool{}
	}
	(*set)[name] = (*set)[name] || flag
}

func (w *watch) hasRead(name string) bool {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	_, read := w.variables[name]
	return read
}

// monitor follows the templates that a job evaluates for one purpose.
type monitor struct {
	*job
	purpose task.Purpose
}

// Monitor implements task.Interceptor.
func (j *job) Monitor(purpose task.Purpose) templating.Monitor { return monitor{j, purpose} }

func (m monitor) note(origins origin.Set) { m.job.note(origins.For(m.purpose)) }

// Reads implements templating.Monitor.
func (m monitor) Reads(name string, raw value.Value) value.Value {
	if unknown, ok := raw.(*value.Unknown); ok {
		m.missing.Store(unknown)
	}
	if m.loopVars.Load().Has(name) { // it has its loop's origins, whatever else has had that name
		return raw
	}
	// How a host is reached has no bearing on what a task did there, and is what an unreachable one needs changed.
	acting := m.acting.Load()
	if !acting || m.purpose != task.ForControl {
		m.add(&m.variables, name, acting || m.purpose == task.ForEnvironment)
	}
	if _, isView := raw.(value.Mapping); !isView && value.Inspect(raw)&value.HoldsTemplate != 0 {
		m.add(&m.templateFiles, value.PosOf(raw).File, true)
	}
	switch name {
	case "hostvars":
		return watched(raw, func(host string, item value.Value) value.Value {
			m.add(&m.hosts, host, false)
			return item
		})
	case environmentName:
		return m.watchEnvironment(raw)
	case factsName:
		return m.watchFacts(raw)
	}
	m.note(m.journal.origins.OfVariable(name, raw))
	return m.watchWithheld(raw)
}

// Permit implements templating.Monitor.
func (m monitor) Permit(reach templating.Reach) error {
	origins := m.journal.origins.OfReach(reach, m.Scope.SearchPath)
	m.note(origins)
	if reach.Kind == templating.ReachSource && origins == 0 {
		m.add(&m.templateFiles, reach.Name, true)
	}
	if reach.Kind == templating.ReachNames && m.journal.secretNames.filled.Load() {
		m.note(origin.Secret)
	}
	m.reachedOut.Store(true)
	if m.journal.Review != nil && reach.Kind.MayAct() { // in a task's name, say
		return errOnlyRehearsed
	}
	// What a lookup in the arguments has drawn from a file stays as it was.
	if reach.Kind == templating.ReachSource && m.acting.Load() {
		m.add(&m.files, reach.Name, m.has(origin.Secret))
	}
	return nil
}

// watchWithheld notes it when a part of raw is asked for that the journal has not kept.
func (m monitor) watchWithheld(raw value.Value) value.Value {
	if _, isPartial := raw.(partial); !isPartial {
		return raw
	}
	return watched(raw, func(_ string, item value.Value) value.Value { return m.noteWithheld(item) })
}

func (m monitor) noteWithheld(item value.Value) value.Value {
	if unknown, ok := item.(*value.Unknown); ok {
		m.missing.Store(unknown)
	}
	return m.watchWithheld(item)
}

// watchedView passes each item that is read of a dict or a view through a function.
type watchedView struct {
	value.Mapping
	read func(key string, item value.Value) value.Value
}

// watched leaves as it is what is neither.
func watched(raw value.Value, read func(key string, item value.Value) value.Value) value.Value {
	switch raw := raw.(type) {
	case *value.Dict:
		return watchedView{partial{raw}, read}
	case value.Mapping:
		return watchedView{raw, read}
	}
	return raw
}

func (w watchedView) Item(key string) (value.Value, bool, error) {
	item, found, err := w.Mapping.Item(key)
	if unknown, ok := errors.AsType[*value.Unknown](err); ok {
		w.read(key, unknown)
	}
	if err != nil {
		return nil, found, err
	}
	return w.read(key, item), found, nil
}
