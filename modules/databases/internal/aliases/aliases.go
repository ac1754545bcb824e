// Package aliases reports the parameters' names that the database collections are about to remove.
package aliases

import (
	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
)

// Deprecations gives the part of a result that warns of those that the task uses, or nil.
func Deprecations(args module.Args, collection string, aliases ...string) *value.Dict {
	notices := value.NewList()
	for _, alias := range aliases {
		if args.Values.Has(alias) {
			notices.Append(value.DictOf("msg", "Alias '"+alias+"' is deprecated. See the module docs for more information",
				"version", "5.0.0", "collection_name", collection))
		}
	}
	if len(notices.Items) == 0 {
		return nil
	}
	return value.DictOf("deprecations", notices)
}
