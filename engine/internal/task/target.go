package task

import (
	"cmp"
	"errors"
	"sync"

	"goplay/engine/internal/playbook"
	"goplay/engine/internal/vars"
	"goplay/internal/base/diag"
	"goplay/internal/base/value"
	"goplay/internal/remote/connection"
	"goplay/internal/sdk/action"
	"goplay/inventory"
	"goplay/templating"
)

// errEmptyDelegate keeps a task that was meant for another host from running on its own.
var errEmptyDelegate = errors.New("Empty hostname produced from delegate_to")

// Target is the host that an item's module runs on: the job's own, or its delegate.
type Target struct {
	e *Execution
	// scope holds the delegate's variables, and templar evaluates them. Both are nil without a delegate.
	scope   *vars.Scope
	templar *templating.Templar
	address string

	// mutex guards connection, since an action may run modules side by side.
	mutex      sync.Mutex
	connection action.Connection
}

// Name is the target's name in the inventory.
func (t *Target) Name() string { return cmp.Or(t.e.Call.DelegateTo, t.e.Host.Name) }

// Delegate evaluates delegate_to, and finds the variables of the host that it names.
func (t *Target) Delegate() error {
	e := t.e
	setting := e.Step.Setting(playbook.DelegateTo)
	if setting == nil {
		return nil
	}
	k := e.keywordsFor(ForControl)
	v := k.Value(playbook.DelegateTo)
	if k.Err == nil && !value.Truthy(v) && e.Settings.Dialect.EmptyDelegateFails && evaluatesToNothing(k.Templar, setting.Value) {
		k.Err = diag.Errorf(value.PosOf(setting.Value), `%w: "%s"`, errEmptyDelegate, value.Str(setting.Value))
	}
	if k.Err != nil {
		e.Call.DelegateTo = value.Str(setting.Value)
	}
	if k.Err != nil || !value.Truthy(v) {
		return k.Err
	}
	return t.delegateTo(value.Str(v))
}

// evaluatesToNothing tells a template that gives nothing from one that gives `omit`, and from an empty keyword.
func evaluatesToNothing(templar *templating.Templar, raw value.Value) bool {
	v, err := templar.Resolve(raw)
	return err == nil && value.Truthy(raw) && !value.Truthy(v)
}

func (t *Target) delegateTo(name string) error {
	e := t.e
	host := e.Inventory.Host(name)
	if host == nil {
		host = &inventory.Host{Name: name}
	}
	scope, err := e.Play.Scope(e.Step, host)
	if err != nil {
		return err
	}
	scope.Session = e.scope.Session
	// The delegate's variables still speak of the original host, and of the loop's item.
	local := value.DictOf("inventory_hostname", e.Host.Name).Update(e.LoopVars)
	e.Call.DelegateTo = name
	t.scope = scope.With(local)
	t.templar = e.Templates.BindMonitored(t.scope, e.interceptor().Monitor(ForControl))
	if address, found, _ := t.templar.Variable("ansible_host"); found && !host.Implicit { // connecting reports an error in it
		t.address = value.Str(address)
	}
	e.bind(e.scope) // what has been evaluated so far knew no delegate
	return nil
}

// undelegate is for a skipped item, which is reported as its own host's.
func (t *Target) undelegate() {
	t.e.Call.DelegateTo = ""
	t.templar = nil
}

// shownAddress is the delegate's address as outputs show it. Older releases show only where SSH went.
func (t *Target) shownAddress() string {
	if t.e.Call.DelegateTo == "" || t.e.Settings.Dialect.ShowsDelegate {
		return t.address
	}
	if c, err := t.Connect(); err == nil && c.Endpoint().Kind == "ssh" {
		return c.Endpoint().Address
	}
	return ""
}

// Variable evaluates one of the target's variables.
func (t *Target) Variable(name string) (v value.Value, found bool, err error) {
	if t.templar != nil {
		return t.templar.Variable(name)
	}
	if _, set := t.e.explicit.Lookup(name); !set {
		return nil, false, nil
	}
	return t.e.keywordsFor(ForControl).Templar.Variable(name)
}

// discoveredPython lists the interpreter that the target's facts name. Ansible keeps to it when a newer one is installed.
func (t *Target) discoveredPython() []string {
	scope := t.e.scope
	if t.templar != nil {
		scope = t.scope
	}
	fact, _ := scope.Lookup("discovered_interpreter_python")
	if path, isText := value.AsString(fact); isText {
		return []string{path}
	}
	return nil
}

// Connect leads to the target, as the become user. Nothing is dialled until the connection is used.
func (t *Target) Connect() (action.Connection, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.connection != nil {
		return t.connection, nil
	}
	e := t.e
	keywords, err := ConnectionKeywords(e.keywordsFor(ForControl))
	if err = cmp.Or(e.Err, err); err != nil {
		return nil, err
	}
	keywords.DeniesChange = e.Task.NeverChanges()
	if e.Call.DelegateTo == "" && e.Connecting != nil {
		e.Connecting()
	}
	c, err := e.Connections.For(t.Name(), keywords, t.Variable)
	if err != nil {
		return nil, diag.Errorf(e.Task.Pos, "%w", err)
	}
	t.connection = c
	return c, nil
}

// connectWithoutBecome leads to the target as the user who logs in.
func (t *Target) connectWithoutBecome() (action.Connection, error) {
	keywords, err := ConnectionKeywords(t.e.keywordsFor(ForControl))
	if err != nil {
		return nil, err
	}
	return t.e.Connections.For(t.Name(), keywords, func(name string) (value.Value, bool, error) {
		if name == "ansible_become" {
			return false, true, nil
		}
		return t.Variable(name)
	})
}

// ConnectionKeywords evaluates the keywords that say how a task connects.
func ConnectionKeywords(k Keywords) (connection.Keywords, error) {
	keywords := connection.Keywords{
		Connection: k.Text(playbook.Connection), RemoteUser: k.Text(playbook.RemoteUser), Port: k.Int(playbook.Port, 0),
		BecomeMethod: k.Text(playbook.BecomeMethod), BecomeUser: k.Text(playbook.BecomeUser),
		BecomeExe: k.Text(playbook.BecomeExe), BecomeFlags: k.Text(playbook.BecomeFlags), PlaybookDir: k.Step.Play.Dir,
	}
	if become := k.Value(playbook.Become); become != nil {
		keywords.Become = new(k.AsBool("become", become, false))
	}
	return keywords, k.Err
}
