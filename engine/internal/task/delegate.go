package task

import (
	"errors"

	"goplay/engine/internal/playbook"
	"goplay/internal/base/diag"
	"goplay/internal/base/value"
	"goplay/inventory"
)

// errEmptyDelegate keeps a task that was meant for another host from running on its own.
var errEmptyDelegate = errors.New("Empty hostname produced from delegate_to") //nolint:staticcheck // Ansible's wording

// delegate evaluates delegate_to, and finds the variables of the host that it names.
func (e *execution) delegate() error {
	setting := e.Step.Setting(playbook.DelegateTo)
	if setting == nil {
		return nil
	}
	k := Keywords{Step: e.Step, Templar: e.Templar}
	v := k.Value(playbook.DelegateTo)
	if k.Err == nil && !value.Truthy(v) && e.Settings.Dialect.EmptyDelegateFails && e.evaluatesToNothing(setting.Value) {
		k.Err = diag.Errorf(value.PosOf(setting.Value), `%w: "%s"`, errEmptyDelegate, value.Str(setting.Value))
	}
	if k.Err != nil {
		e.call.DelegateTo = value.Str(setting.Value)
	}
	if k.Err != nil || !value.Truthy(v) {
		return k.Err
	}
	return e.delegateTo(value.Str(v))
}

// evaluatesToNothing tells a template that gives nothing from one that gives `omit`, and from an empty keyword.
func (e *execution) evaluatesToNothing(raw value.Value) bool {
	v, err := e.Templar.Resolve(raw)
	return err == nil && value.Truthy(raw) && !value.Truthy(v)
}

func (e *execution) delegateTo(name string) error {
	host := e.Inventory.Host(name)
	if host == nil {
		host = &inventory.Host{Name: name}
	}
	scope, err := e.Play.Scope(e.Step, host)
	if err != nil {
		return err
	}
	// The delegate's variables still speak of the original host, and of the loop's item.
	local := value.DictOf("inventory_hostname", e.Host.Name)
	if e.Task.Loop != nil {
		local.Update(e.loopVars)
	}
	e.targetScope = scope.With(local)
	e.call.DelegateTo, e.target = name, e.Templates.Bind(e.targetScope)
	if address, found, _ := e.target.Variable("ansible_host"); found && !host.Implicit { // connecting reports an error in it
		e.delegateAddress = value.Str(address)
	}
	e.bind(e.scope) // what has been evaluated so far knew no delegate
	return nil
}

// delegatedVars is `ansible_delegated_vars`: the delegate's variables, under its name.
type delegatedVars struct{ e *execution }

func (delegatedVars) TypeName() string { return "dict" }
func (d delegatedVars) Keys() []string { return []string{d.e.call.DelegateTo} }

func (d delegatedVars) Item(name string) (value.Value, bool, error) {
	if name != d.e.call.DelegateTo {
		return nil, false, nil
	}
	scope := d.e.targetScope.Implying(d.e.impliedVariable)
	return d.e.Runner.Templates.Bind(scope).View(scope), true, nil
}
