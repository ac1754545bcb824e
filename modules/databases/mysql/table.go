// Package mysql holds the modules of community.mysql that are built in. They serve MySQL and MariaDB.
package mysql

import (
	"context"
	"slices"

	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
)

const collection = "community.mysql"

// Modules lists them.
func Modules() []*module.Module { return []*module.Module{dbModule(), queryModule(), userModule()} }

// define completes a declaration with what all of these modules share.
func define(spec module.Spec, run func(context.Context, *module.Call) (*value.Dict, error)) *module.Module {
	spec.Name = collection + "." + spec.Name
	spec.Params = slices.Concat(spec.Params, loginParams())
	spec.NeedsPython, spec.DefaultsGroup = true, collection+".all"
	return &module.Module{Spec: spec, Run: run}
}

func implicitAdminParam() module.Param {
	return module.Param{Name: "check_implicit_admin", Type: module.Bool, Default: false, Doc: "First try to log in as root without a password."}
}

func binaryLogParam() module.Param {
	return module.Param{Name: "sql_log_bin", Type: module.Bool, Default: true, Doc: "When false, keep the changes out of the binary log."}
}

func sessionVarsParam() module.Param {
	return module.Param{Name: "session_vars", Type: module.Dict, Doc: "Variables to set for the session first."}
}
