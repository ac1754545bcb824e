// Package files holds the actions that move files between the controller and a host.
package files

import (
	"goplay/internal/sdk/action"
	"goplay/modules"
)

// Actions lists the family. Most share their declaration with the host module that finishes their work.
func Actions() []*action.Action {
	return []*action.Action{
		{Spec: modules.Find("assemble").Spec, Run: runAssemble, PrivateModule: true},
		{Spec: modules.Find("copy").Spec, Run: runCopy, PrivateModule: true},
		{Spec: fetchSpec(), Run: runFetch},
		{Spec: modules.Find("synchronize").Spec, Run: runSynchronize, Async: true},
		{Spec: templateSpec(modules.Find("copy").Spec), Run: runTemplate, TemplateParam: "src"},
		{Spec: modules.Find("unarchive").Spec, Run: runUnarchive, PrivateModule: true},
		{Spec: modules.Find("uri").Spec, Run: runURI, Async: true},
	}
}
