// Package helm holds the modules that drive the helm program. What they need of YAML, their actions do.
package helm

import (
	"context"
	"slices"

	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
)

// Modules lists this family.
func Modules() []*module.Module {
	return []*module.Module{infoModule(), releaseModule(), repositoryModule()}
}

// define completes a declaration with what all of these modules share.
func define(spec module.Spec, run func(*client) (*value.Dict, error)) *module.Module {
	spec.OtherNames = []string{"community.kubernetes." + spec.Name}
	spec.Name = "kubernetes.core." + spec.Name
	spec.Params = slices.Concat(spec.Params, accessParams())
	spec.MutuallyExclusive = append(spec.MutuallyExclusive, []string{"context", "ca_cert"})
	spec.CheckMode, spec.DefaultsGroup = true, "kubernetes.core.helm"
	return &module.Module{Spec: spec, Run: func(ctx context.Context, call *module.Call) (*value.Dict, error) {
		c := &client{Call: call, ctx: ctx}
		defer c.close()
		if err := c.start(); err != nil {
			return nil, err
		}
		return run(c)
	}}
}

func flag(name, doc string, aliases ...string) module.Param {
	return module.Param{Name: name, Type: module.Bool, Aliases: aliases, Default: false, Doc: doc}
}

func releaseParams() []module.Param {
	return []module.Param{
		{Name: "release_name", Aliases: []string{"name"}, Required: true, Doc: "The release."},
		{Name: "release_namespace", Aliases: []string{"namespace"}, Required: true, Doc: "Its namespace."},
	}
}
