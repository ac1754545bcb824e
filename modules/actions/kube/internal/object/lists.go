package object

import (
	"slices"
	"strings"

	"goplay/internal/base/value"
)

// mergeKey returns the field that identifies the items of a list, or "". The API has keys for more lists and kinds, but
// these are the ones that Ansible merges and compares item by item.
func mergeKey(path string) string {
	switch path {
	case "Service.spec.ports":
		return "port"
	case "ServiceAccount.secrets", "ValidatingWebhookConfiguration.webhooks", "MutatingWebhookConfiguration.webhooks":
		return "name"
	}
	kind, field, _ := strings.Cut(path, ".")
	if !slices.Contains([]string{"Pod", "Deployment", "DaemonSet", "StatefulSet", "Job"}, kind) {
		return ""
	}
	switch strings.Replace(strings.TrimPrefix(field, "spec.template."), "initContainers", "containers", 1) {
	case "spec.containers", "spec.volumes", "spec.imagePullSecrets", "spec.containers.env":
		return "name"
	case "spec.containers.ports":
		return "containerPort"
	case "spec.containers.volumeMounts":
		return "mountPath"
	case "spec.containers.volumeDevices":
		return "devicePath"
	}
	return ""
}

// counterpart finds an item in another version of its list, or gives nil. Of two with one key, the last counts.
func counterpart(item *value.Dict, items []*value.Dict, key string) *value.Dict {
	for _, candidate := range slices.Backward(items) {
		// One port may be listed for both TCP and UDP.
		if value.Equal(candidate.Value(key), item.Value(key)) && protocol(candidate) == protocol(item) {
			return candidate
		}
	}
	return nil
}

func protocol(item *value.Dict) string { return strings.TrimPrefix(item.Text("protocol"), "TCP") }
