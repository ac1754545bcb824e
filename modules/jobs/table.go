// Package jobs holds the module that reads what an `async` task has left.
package jobs

import "goplay/internal/sdk/module"

// Modules lists the family.
func Modules() []*module.Module { return []*module.Module{asyncStatusModule()} }
