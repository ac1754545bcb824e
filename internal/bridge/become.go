package bridge

import (
	"sync"

	"goplay/internal/base/value"
	"goplay/internal/remote/connection"
)

// becomePlugin is a become plugin with one set of options. It wraps the command that starts goplay's agent.
type becomePlugin struct {
	bridge *Bridge
	// loadName is the name as it was written, and name the plugin's own.
	loadName, name string
	options        *value.Dict
	user, password string
}

// Become returns how a Python become plugin runs the agent for a target. It reports false if the plugin can't, and
// then leaves whatever is wrong for Ansible's own connection to report.
func (b *Bridge) Become(name string, t *connection.Target) (connection.Become, bool) {
	if b.require("become method", name, "") != nil {
		return connection.Become{}, false
	}
	options := b.becomeOptions(name, t)
	if options == nil {
		return connection.Become{}, false
	}
	// Tasks with the same options get the same plugin, and so share an agent.
	key := [2]string{name, value.Repr(value.Plain(options))}
	load, _ := b.becomePlugins.LoadOrStore(key, sync.OnceValue(func() *becomePlugin { return b.newBecomePlugin(name, options) }))
	plugin := load.(func() *becomePlugin)()
	if plugin == nil {
		return connection.Become{}, false
	}
	return connection.Become{Method: plugin, User: plugin.user, Password: plugin.password}, true
}

func (b *Bridge) becomeOptions(name string, t *connection.Target) *value.Dict {
	list, _ := b.becomeVariables.LoadOrStore(name, sync.OnceValue(func() value.Value {
		names, _ := b.inMain(call{function: "become.variables_of", args: []value.Value{name}, exclusive: true})
		return names
	}))
	names, usable := list.(func() value.Value)().(*value.List)
	if !usable {
		return nil
	}
	variables := &value.Dict{}
	for _, variable := range value.Strings(names) {
		v, found, err := t.Variable(variable)
		if err != nil {
			return nil
		}
		if found && !value.IsOmit(v) {
			variables.Put(variable, value.Plain(v))
		}
	}
	keywords := &value.Dict{}
	for _, keyword := range [][2]string{
		{"become_user", t.Keywords.BecomeUser}, {"become_exe", t.Keywords.BecomeExe},
		{"become_flags", t.Keywords.BecomeFlags}, {"become_pass", t.Settings.BecomePassword},
	} {
		if keyword[1] != "" {
			keywords.Put(keyword[0], keyword[1])
		}
	}
	return value.DictOf("variables", variables, "keywords", keywords)
}

func (b *Bridge) newBecomePlugin(name string, options *value.Dict) *becomePlugin {
	plugin := &becomePlugin{bridge: b, loadName: name, options: options}
	account, ok := plugin.call("become.account").(*value.Dict)
	if !ok || account.Text("user") == "" {
		return nil
	}
	plugin.name, plugin.user, plugin.password = account.Text("name"), account.Text("user"), account.Text("password")
	return plugin
}

// call gives nil if the plugin fails.
func (p *becomePlugin) call(function string, args ...value.Value) value.Value {
	v, _ := p.bridge.inMain(call{function: function, args: append([]value.Value{p.loadName, p.options}, args...), exclusive: true})
	return v
}

// Name implements connection.BecomeMethod.
func (p *becomePlugin) Name() string { return p.name }

// Wrap implements connection.BecomeMethod. If the plugin fails, so does the line, and the task goes to Ansible.
func (p *becomePlugin) Wrap(_ *connection.Become, command, token string) string {
	line, ok := value.AsString(p.call("become.wrap", command, token))
	if !ok {
		return "false"
	}
	return line
}

// IsPrompt implements connection.BecomeMethod.
func (p *becomePlugin) IsPrompt(_ *connection.Become, line, token string) bool {
	return line != "" && value.Truthy(p.call("become.is_prompt", value.Bytes(line), token))
}

// Traits implements connection.BecomeMethod. Nothing is known of the plugin's program, so these are the careful ones.
func (p *becomePlugin) Traits(*connection.Become) connection.BecomeTraits {
	return connection.BecomeTraits{NeedsTerminal: p.password != "", Environment: connection.FromLoginShell, Plugin: p.loadName}
}
