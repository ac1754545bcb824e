// Package planned tells a plan what a task wants of a database server.
package planned

import (
	"goplay/internal/base/value"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
)

// Traits are those of a module that calls Object or Unknown.
func Traits() module.Traits { return module.Traits{Preview: module.PreviewSetting} }

// Object describes a database, an account or the like by those of the parameters that the task gives.
func Object(call *module.Call, name string, exists, changes bool, params ...string) {
	const present = "present"
	setting := host.Switch(name+Server(call.Args), "", present, exists, call.Args.String("state") != "absent")
	for _, param := range params {
		if setting.After != "" && (call.Args.Bool(param) || call.Args.Raw(param) == false) {
			setting.After += ", " + param + " " + value.Str(call.Args.Raw(param))
		}
	}
	if exists && !changes {
		setting.Before = setting.After
	}
	host.Preview(call.Host, setting)
}

// Server tells apart the objects of several servers. It is "" for the usual one.
func Server(args module.Args) string {
	name, port := args.String("login_host"), args.Int("login_port")
	if (name == "" || name == "localhost") && (port == 3306 || port == 5432) {
		return ""
	}
	return " at " + name + ":" + value.Str(port)
}

// Unknown says that the task has an effect which check mode can't describe, as a restore has.
func Unknown(call *module.Call) { host.Preview(call.Host, host.Forecast{Changes: true}) }
