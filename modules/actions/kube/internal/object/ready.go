package object

import (
	"cmp"

	"goplay/internal/base/value"
)

// Ready reports whether a workload has rolled out. Any other object is ready once it exists.
func Ready(o *value.Dict) bool {
	spec, status := o.Dict("spec"), o.Dict("status")
	observed := Count(status, "observedGeneration") == Count(o.Dict("metadata"), "generation")
	all := func(wanted int, counters ...string) bool {
		for _, counter := range counters {
			if Count(status, counter) != wanted {
				return false
			}
		}
		return true
	}
	switch o.Text("kind") {
	case "Deployment":
		return observed && all(Count(spec, "replicas"), "replicas", "availableReplicas") && !status.True("unavailableReplicas")
	case "DaemonSet":
		return observed && all(Count(status, "desiredNumberScheduled"), "updatedNumberScheduled", "numberReady")
	case "StatefulSet":
		if spec.Dict("updateStrategy").Text("type") == "OnDelete" {
			// Nothing rolls out by itself, so it is enough that the pods exist.
			return observed && all(Count(spec, "replicas"), "replicas")
		}
		rolled := status.Text("updateRevision") == status.Text("currentRevision")
		return observed && rolled && all(Count(spec, "replicas"), "replicas", "updatedReplicas", "readyReplicas")
	case "Pod":
		containers := Dicts(status.Value("containerStatuses"))
		for _, container := range containers {
			if !container.True("ready") {
				return false
			}
		}
		return len(containers) > 0
	case "ClusterOperator":
		holds := func(kind, state string) bool { return HasCondition(o, value.DictOf("type", kind, "status", state)) }
		return holds("Available", "True") && holds("Progressing", "False") && holds("Degraded", "False")
	}
	return o != nil
}

// Count reads a number that the server leaves out when it is zero.
func Count(d *value.Dict, key string) int {
	n, _ := d.Value(key).(int)
	return n
}

// HasCondition reports whether o's status has a condition with wanted's type, status and, if given, reason.
func HasCondition(o, wanted *value.Dict) bool {
	for _, condition := range Dicts(Dig(o, "status", "conditions")) {
		if condition.Text("type") == wanted.Text("type") {
			return value.Str(condition.Value("status")) == cmp.Or(wanted.Text("status"), "True") &&
				(!wanted.True("reason") || condition.Text("reason") == wanted.Text("reason"))
		}
	}
	return false
}
