package task

import (
	"goplay/engine/internal/playbook"
	"goplay/internal/base/value"
)

// setting returns a variable that somebody set for the target.
func (t *Target) setting(name string) (value.Value, bool) {
	if t.templar == nil {
		return t.e.explicit.Lookup(name)
	}
	v, found, err := t.templar.Variable(name)
	return v, found && err == nil // connecting reports the error
}

// impliedVariable gives the connection variables that Ansible defines when nobody else has. They describe the delegate.
func (t *Target) impliedVariable(name string) (value.Value, bool) {
	e := t.e
	settings := e.Settings
	either := func(alias string, keyword playbook.Keyword, fallback value.Value) (value.Value, bool) {
		for _, name := range []string{name, alias} {
			if v, ok := t.setting(name); ok {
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
			if v, ok := t.setting(alias); ok {
				return v, true
			}
		}
		return t.Name(), true
	case "ansible_delegated_vars":
		return delegatedVars{t}, t.templar != nil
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
	case "ansible_password", "ansible_ssh_pass":
		return value.Unsafe(settings.RemotePassword), settings.RemotePassword != ""
	case "ansible_timeout", "ansible_ssh_timeout":
		return settings.Timeout, true
	case "ansible_shell_executable":
		return settings.Executable, true
	}
	return nil, false
}

// delegatedVars is `ansible_delegated_vars`: the delegate's variables, under its name.
type delegatedVars struct{ t *Target }

func (delegatedVars) TypeName() string { return "dict" }
func (d delegatedVars) Keys() []string { return []string{d.t.e.Call.DelegateTo} }

func (d delegatedVars) Item(name string) (value.Value, bool, error) {
	if name != d.t.e.Call.DelegateTo {
		return nil, false, nil
	}
	scope := d.t.scope.Implying(d.t.impliedVariable)
	return d.t.e.Templates.Bind(scope).View(scope), true, nil
}
