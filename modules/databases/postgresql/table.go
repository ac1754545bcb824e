// Package postgresql holds the modules of community.postgresql that are built in.
package postgresql

import (
	"context"
	"slices"

	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
)

const collection = "community.postgresql"

// Modules lists them.
func Modules() []*module.Module {
	return []*module.Module{dbModule(), extModule(), privsModule(), queryModule(), userModule()}
}

// define completes a declaration with what all of these modules share.
func define(spec module.Spec, run func(context.Context, *module.Call) (*value.Dict, error)) *module.Module {
	spec.OtherNames = []string{"community.general." + spec.Name}
	spec.Name = collection + "." + spec.Name
	spec.Params = slices.Concat(spec.Params, loginParams(), []module.Param{trustParam()})
	spec.CheckMode, spec.DefaultsGroup = true, collection+".all"
	return &module.Module{Spec: spec, Run: run}
}

func stateParam() module.Param {
	return module.Param{Name: "state", Default: "present", Choices: []any{"absent", "present"}, Doc: "Whether it should exist."}
}
