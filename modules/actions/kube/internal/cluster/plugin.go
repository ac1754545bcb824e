package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"goplay/internal/base/value"
	"goplay/modules/actions/kube/internal/object"
)

// plugin is a kubeconfig's `exec`: a program that prints an ExecCredential.
type plugin struct {
	command Command
	// expiry is that of the last credential, or zero.
	expiry time.Time
}

type credential struct {
	Token, ClientCertificateData, ClientKeyData string
	ExpirationTimestamp                         time.Time
}

// newPlugin runs it in the folder of the file that names the cluster, as the Python client does.
func newPlugin(exec *value.Dict, cluster Kubeconfig) *plugin {
	command := Command{Argv: append([]string{exec.Text("command")}, value.Strings(exec.Value("args"))...), Folder: cluster.Folder}
	for _, variable := range object.Dicts(exec.Value("env")) {
		command.Env = append(command.Env, variable.Text("name")+"="+value.Str(variable.Value("value")))
	}
	spec := value.DictOf("interactive", false)
	if exec.True("provideClusterInfo") {
		spec.Set("cluster", clusterInfo(cluster.Content))
	}
	info, _ := value.JSON(value.DictOf("apiVersion", exec.Text("apiVersion"), "kind", "ExecCredential", "spec", spec), value.JSONOptions{})
	command.Env = append(command.Env, "KUBERNETES_EXEC_INFO="+info)
	return &plugin{command: command}
}

// clusterInfo is the cluster's entry, with the extension that is meant for plugins as `config`.
func clusterInfo(cluster *value.Dict) *value.Dict {
	for _, extension := range object.Dicts(cluster.Value("extensions")) {
		if extension.Text("name") == "client.authentication.k8s.io/exec" {
			return cluster.Copy().Set("config", extension.Value("extension"))
		}
	}
	return cluster
}

// run starts the plugin for each task, as Ansible does: what it prints may depend on a login that an earlier task changed.
func (p *plugin) run(ctx context.Context, m Machine) (*credential, error) {
	output, err := m.Output(ctx, p.command)
	if err != nil {
		return nil, fmt.Errorf("the kubeconfig's exec plugin %s failed: %w", p.command.Argv[0], err)
	}
	var printed struct{ Status credential }
	if json.Unmarshal(output, &printed) != nil || printed.Status.Token == "" && printed.Status.ClientKeyData == "" {
		return nil, fmt.Errorf("the kubeconfig's exec plugin %s printed no ExecCredential with a token or a key", p.command.Argv[0])
	}
	p.expiry = printed.Status.ExpirationTimestamp
	return &printed.Status, nil
}

// isDue reports whether the credential is about to expire, allowing for a server whose clock is ahead.
func (p *plugin) isDue() bool {
	const clockSkew = 5 * time.Minute
	return !p.expiry.IsZero() && time.Until(p.expiry) < clockSkew
}
