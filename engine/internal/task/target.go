package task

import (
	"goplay/engine/internal/playbook"
	"goplay/internal/connection"
	"goplay/internal/diag"
	"goplay/internal/value"
	"goplay/inventory"
)

// checkDelegate refuses a delegate_to that evaluates to nothing, which would leave the task on its own host.
func (e *execution) checkDelegate() error {
	setting := e.Step.Setting(playbook.DelegateTo)
	if setting == nil || value.Inspect(setting.Value) == 0 || !e.Runner.Settings.Dialect.EmptyDelegateFails {
		return nil
	}
	if name, err := e.Templar.Resolve(setting.Value); err != nil || value.Truthy(name) { // an error counts only once `when` holds
		return nil //nolint:nilerr // delegate reports it
	}
	e.call.DelegateTo = value.Str(setting.Value)
	return diag.Errorf(value.PosOf(setting.Value), `Empty hostname produced from delegate_to: "%s"`, e.call.DelegateTo)
}

// delegate evaluates delegate_to, and finds the variables of the host that it names.
func (e *execution) delegate() error {
	name := e.Text(playbook.DelegateTo)
	if setting := e.Step.Setting(playbook.DelegateTo); e.Err != nil && setting != nil {
		e.call.DelegateTo = value.Str(setting.Value)
	}
	if e.Err != nil || name == "" {
		return e.Err
	}
	host := e.Inventory.Host(name)
	if host == nil {
		host = &inventory.Host{Name: name}
	}
	scope, err := e.Job.Play.Scope(e.Step, host)
	if err != nil {
		return err
	}
	// The delegate's variables still speak of the original host, and of the loop's item.
	local := value.DictOf("inventory_hostname", e.Job.Host.Name)
	if e.Job.Task.Loop != nil {
		local.Update(e.loopVars)
	}
	e.call.DelegateTo, e.target = name, e.Runner.Templates.Bind(scope.With(local))
	if address, found, _ := e.target.Variable("ansible_host"); found && !host.Implicit { // connecting reports an error in it
		e.delegateAddress = value.Str(address)
	}
	return nil
}

// targetVariable evaluates a variable of the host that the module runs on.
func (e *execution) targetVariable(name string) (value.Value, bool, error) {
	if e.target != nil {
		return e.target.Variable(name)
	}
	if _, set := e.explicit.Lookup(name); !set {
		return nil, false, nil
	}
	return e.Templar.Variable(name)
}

func (e *execution) connect() (*connection.Connection, error) {
	e.connecting.Lock() // an action may run modules side by side
	defer e.connecting.Unlock()
	if e.connection != nil {
		return e.connection, nil
	}
	keywords := connection.Keywords{
		Connection: e.Text(playbook.Connection), RemoteUser: e.Text(playbook.RemoteUser), Port: e.Int(playbook.Port, 0),
		BecomeMethod: e.Text(playbook.BecomeMethod), BecomeUser: e.Text(playbook.BecomeUser),
		BecomeExe: e.Text(playbook.BecomeExe), BecomeFlags: e.Text(playbook.BecomeFlags), PlaybookDir: e.Step.Play.Dir,
	}
	if become := e.Value(playbook.Become); become != nil {
		keywords.Become = new(e.AsBool("become", become, false))
	}
	if e.Err != nil {
		return nil, e.Err
	}
	name := e.call.DelegateTo
	if name == "" {
		name = e.Job.Host.Name
		if e.Job.Connecting != nil {
			e.Job.Connecting()
		}
	}
	var err error
	if e.connection, err = e.Pool.For(name, keywords, e.targetVariable); err != nil {
		return nil, diag.Errorf(e.Job.Task.Pos, "%w", err)
	}
	return e.connection, nil
}

// impliedVariable gives the connection variables that Ansible defines when nobody else has.
func (e *execution) impliedVariable(name string) (value.Value, bool) {
	settings := e.Runner.Settings
	either := func(alias string, keyword playbook.Keyword, fallback value.Value) (value.Value, bool) {
		if v, ok := e.explicit.Lookup(alias); ok {
			return v, true
		}
		if setting := e.Step.Setting(keyword); setting != nil {
			return setting.Value, true
		}
		return fallback, value.Truthy(fallback)
	}
	switch name {
	case "ansible_host", "ansible_ssh_host":
		for _, alias := range []string{"ansible_host", "ansible_ssh_host"} {
			if v, ok := e.explicit.Lookup(alias); ok {
				return v, true
			}
		}
		return e.Job.Host.Name, true
	case "ansible_connection":
		return either(name, playbook.Connection, settings.Transport)
	case "ansible_user":
		return either("ansible_ssh_user", playbook.RemoteUser, settings.RemoteUser)
	case "ansible_ssh_user":
		return either("ansible_user", playbook.RemoteUser, settings.RemoteUser)
	case "ansible_port":
		return either("ansible_ssh_port", playbook.Port, settings.RemotePort)
	case "ansible_ssh_port":
		return either("ansible_port", playbook.Port, settings.RemotePort)
	case "ansible_ssh_private_key_file", "ansible_private_key_file":
		return settings.PrivateKeyFile, settings.PrivateKeyFile != ""
	case "ansible_timeout", "ansible_ssh_timeout":
		return settings.Timeout, true
	case "ansible_shell_executable":
		return settings.Executable, true
	}
	return nil, false
}
