package plan

import (
	"strings"

	"goplay/engine/internal/vars"
	"goplay/engine/origin"
	"goplay/internal/base/value"
	"goplay/templating"
)

// What a saved plan compares of a task that no overlay has simulated, and what varies among a task's arguments.

// namingParams are the parameters that say what a task works on.
var namingParams = []string{"path", "dest", "destfile", "name", "creates", "removes", "sysctl_file"}

// fingerprintText gives all that decides what the item does, as far as that is known and doesn't vary.
func (j *job) fingerprintText(it *item) string {
	parts := []string{it.Target.Name()}
	if connection, err := it.Target.Connect(); err == nil {
		endpoint := connection.Endpoint()
		parts = append(parts, endpoint.User, endpoint.BecomeMethod, endpoint.BecomeAccount)
	}
	if it.Call.Args != nil && !j.varies() {
		parts = append(parts, value.Repr(it.Call.Args))
		return strings.Join(append(parts, it.Environment()...), "\n")
	}
	return strings.Join(append(parts, j.inventoryValues(it)...), "\n")
}

// inventoryValues gives the inventory's variables that the item's templates name, also through other variables. A script
// or a plugin may have given them, and every other variable comes from a file that is compared.
func (j *job) inventoryValues(it *item) (values []string) {
	scope, seen := it.Variables(), map[string]bool{}
	var visit func(written value.Value)
	visit = func(written value.Value) {
		for _, text := range templatesIn(written) {
			usage, _ := it.Templates.Check(text, false) // the run reports bad syntax
			for _, use := range usage.Variables {
				if seen[use.Name] {
					continue
				}
				seen[use.Name] = true
				for _, layer := range scope.Layers(vars.Inventory) {
					if v, defined := layer.Get(use.Name); defined {
						values = append(values, use.Name+"="+value.Repr(v))
						j.plan.sawSecret.Store(true) // nothing tells where a script has it from
					}
				}
				raw, _ := scope.Lookup(use.Name)
				visit(raw)
			}
		}
	}
	visit(it.Task.Args)
	return values
}

func templatesIn(written value.Value) (texts []*value.Literal) {
	if value.Inspect(written)&value.HoldsTemplate == 0 {
		return nil
	}
	for _, leaf := range leaves(written) {
		if text, isText := leaf.(*value.Literal); isText {
			texts = append(texts, text)
		}
	}
	return texts
}

// leaves lists the scalars in a value, at any depth.
func leaves(v value.Value) (scalars []value.Value) {
	items, isList := value.AsItems(v)
	if d, isDict := v.(*value.Dict); isDict {
		for _, item := range d.All() {
			items = append(items, item)
		}
	} else if !isList {
		return []value.Value{v}
	}
	for _, item := range items {
		scalars = append(scalars, leaves(item)...)
	}
	return scalars
}

// nameVaries reports whether it is the path or the name that varies, and not only the content.
func (j *job) nameVaries() bool {
	if !j.varies() {
		return false
	}
	trial := &variationMonitor{job: j}
	templar := j.item.Templates.BindMonitored(j.item.Variables(), trial)
	for _, param := range namingParams {
		_, _ = templar.Resolve(j.Task.Args.Value(param)) // the monitor has heard enough by then
	}
	return trial.varies || j.Task.HasUnnamedArgs()
}

// variationMonitor hears whether templates read anything that varies. It lets none of them act a second time.
type variationMonitor struct {
	job    *job
	varies bool
}

func (m *variationMonitor) Reads(name string, raw value.Value) value.Value {
	origins := m.job.plan.origins.OfVariable(name, raw)
	switch {
	case m.job.item.LoopVars.Has(name):
		origins = m.job.loopOrigins
	case name == "ansible_facts":
		origins = origin.Chance
	}
	m.varies = m.varies || origins&(origin.Chance|origin.Salt) != 0
	return raw
}

func (m *variationMonitor) Permit(reach templating.Reach) error {
	switch reach.Kind {
	case templating.ReachClock, templating.ReachRandom, templating.ReachSalt, templating.ReachEffect, templating.ReachService:
		m.varies = true
		return errWithheld
	}
	return nil
}
