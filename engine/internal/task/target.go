package task

import (
	"cmp"

	"goplay/engine/internal/playbook"
	"goplay/internal/base/diag"
	"goplay/internal/base/value"
	"goplay/internal/remote/connection"
)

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
	defer e.overlookSecrets()()
	keywords := connection.Keywords{
		Connection: e.Text(playbook.Connection), RemoteUser: e.Text(playbook.RemoteUser), Port: e.Int(playbook.Port, 0),
		BecomeMethod: e.Text(playbook.BecomeMethod), BecomeUser: e.Text(playbook.BecomeUser),
		BecomeExe: e.Text(playbook.BecomeExe), BecomeFlags: e.Text(playbook.BecomeFlags), PlaybookDir: e.Step.Play.Dir,
		ReadOnly: neverChanges(e.Task),
	}
	if become := e.Value(playbook.Become); become != nil {
		keywords.Become = new(e.AsBool("become", become, false))
	}
	if e.Err != nil {
		return nil, e.Err
	}
	name := e.call.DelegateTo
	if name == "" {
		name = e.Host.Name
		if e.Connecting != nil {
			e.Connecting()
		}
	}
	var err error
	if e.connection, err = e.Pool.For(name, keywords, e.targetVariable); err != nil {
		return nil, diag.Errorf(e.Task.Pos, "%w", err)
	}
	return e.connection, nil
}

// neverChanges reports whether the task has `changed_when: false`.
func neverChanges(task *playbook.Task) bool {
	for _, condition := range value.Listed(task.Options.Value("changed_when")) {
		if holds, constant := value.AsBool(condition); constant && !holds {
			return true
		}
	}
	return false
}

// targetSetting returns a variable that was set for the host that the module runs on.
func (e *execution) targetSetting(name string) (value.Value, bool) {
	if e.target == nil {
		return e.explicit.Lookup(name)
	}
	v, found, err := e.target.Variable(name)
	return v, found && err == nil // connecting reports the error
}

// impliedVariable gives the connection variables that Ansible defines when nobody else has. They describe the delegate.
func (e *execution) impliedVariable(name string) (value.Value, bool) {
	settings := e.Settings
	either := func(alias string, keyword playbook.Keyword, fallback value.Value) (value.Value, bool) {
		for _, name := range []string{name, alias} {
			if v, ok := e.targetSetting(name); ok {
				return v, true
			}
		}
		if setting := e.Step.Setting(keyword); setting != nil {
			return setting.Value, true
		}
		return fallback, value.Truthy(fallback)
	}
	switch name {
	case "ansible_host", "ansible_ssh_host":
		for _, alias := range []string{"ansible_host", "ansible_ssh_host"} {
			if v, ok := e.targetSetting(alias); ok {
				return v, true
			}
		}
		return cmp.Or(e.call.DelegateTo, e.Host.Name), true
	case "ansible_delegated_vars":
		return delegatedVars{e}, e.target != nil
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
