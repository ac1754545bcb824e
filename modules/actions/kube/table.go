// Package kube holds the Kubernetes modules. They run on the controller, with the target's files, variables and network.
package kube

import "goplay/internal/sdk/action"

// Actions lists this family.
func Actions() []*action.Action {
	return []*action.Action{
		define(k8sSpec(), runK8s),
		define(infoSpec(), runInfo),
		define(scaleSpec(), runScale),
		define(jsonPatchSpec(), runJSONPatch),
		define(clusterInfoSpec(), runClusterInfo),
		define(taintSpec(), runTaint),
		define(drainSpec(), runDrain),
	}
}
