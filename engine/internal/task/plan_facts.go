package task

import (
	"strings"

	"goplay/internal/base/value"
)

// factsChangedBy lists the facts that report what a module changes. The overlay doesn't hold those changes.
var factsChangedBy = map[string][]string{
	"hostname": {"ansible_hostname", "ansible_nodename", "ansible_fqdn", "ansible_domain"},
	"mount":    {"ansible_mounts"},
	"selinux":  {"ansible_selinux"},
	"timezone": {"ansible_date_time"},
}

func (e *execution) doubtFacts(cause *value.Unknown, names ...string) {
	e.forecasting.Lock()
	defer e.forecasting.Unlock()
	if e.forecast.UnknownFacts == nil {
		e.forecast.UnknownFacts = value.NewDict(len(names))
	}
	for _, name := range names {
		e.forecast.UnknownFacts.Put(name, cause)
	}
}

// doubtStaleFacts marks those of a decided task's facts that describe the machine as it is, and not as it would be.
func (e *execution) doubtStaleFacts(result *Result) {
	name := e.shortName()
	if changed := factsChangedBy[name]; changed != nil && result.Changed() && !e.call.Check {
		e.machine().OutdateFacts(changed, e.Event.Name)
		if name == "hostname" { // it takes the other two from its argument
			e.doubtFacts(e.unknown(), "ansible_fqdn", "ansible_domain")
		}
	}
	if name != "setup" && name != "gather_facts" {
		return
	}
	for fact, task := range e.machine().OutdatedFacts() {
		if result.Data.Dict("ansible_facts").Has(fact) {
			e.doubtFacts(&value.Unknown{Task: task}, fact)
			e.forecast.Vague = true
		}
	}
}

// doubtWithheldFacts marks the facts that a module may set, when it wasn't run.
func (e *execution) doubtWithheldFacts() {
	name := e.shortName()
	if changed := factsChangedBy[name]; changed != nil {
		e.machine().OutdateFacts(changed, e.Event.Name)
	}
	switch name {
	case "hostname":
		e.doubtFacts(e.unknown(), factsChangedBy[name]...)
	case "package_facts":
		e.doubtFacts(e.unknown(), "packages")
	case "service_facts":
		e.doubtFacts(e.unknown(), "services")
	case "getent":
		database, known := e.argument("database")
		if e.doubtFacts(e.unknown(), "getent_"+value.Str(database)); !known {
			e.Plan.Lose(e.Host.Name, e.Event.Name)
		}
	case "set_fact":
		if cacheable, known := e.argument("cacheable"); !known || value.Truthy(cacheable) {
			e.doubtFacts(e.unknown(), e.forecast.Unknown.Names()...)
		}
	case "setup", "gather_facts":
		if facts, _ := e.scope.Lookup("ansible_facts"); !value.Truthy(facts) {
			e.Plan.Lose(e.Host.Name, e.Event.Name)
		}
		for fact, task := range e.machine().OutdatedFacts() {
			e.doubtFacts(&value.Unknown{Task: task}, fact)
		}
	default:
		// Such a module is there to set facts, and nothing tells which. With `register` it is used for its result.
		if strings.HasSuffix(name, "_facts") && e.Task.Register == "" {
			e.Plan.Lose(e.Host.Name, e.Event.Name)
		}
	}
}

// doubtPython reports whether the interpreter is unknown. Facts can still be gathered then, but for those about Python.
func (e *execution) doubtPython(err error) bool {
	unknown := value.UnknownIn(err.Error())
	if unknown != nil {
		e.doubtFacts(unknown, "ansible_python", "ansible_python_version")
	}
	return unknown != nil
}
