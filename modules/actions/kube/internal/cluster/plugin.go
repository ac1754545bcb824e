package cluster

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"

	"goplay/internal/base/value"
	"goplay/modules/actions/kube/internal/object"
)

// plugin is a kubeconfig's `exec`: a program that prints an ExecCredential.
type plugin struct{ argv, env []string }

type credential struct {
	Token, ClientCertificateData, ClientKeyData string
}

func newPlugin(user Kubeconfig, to route) *plugin {
	exec := user.Content.Dict("exec")
	command := exec.Text("command")
	if strings.Contains(command, "/") {
		command = user.locate(command)
	}
	p := &plugin{argv: append([]string{command}, value.Strings(exec.Value("args"))...)}
	for _, variable := range object.Dicts(exec.Value("env")) {
		p.env = append(p.env, variable.Text("name")+"="+value.Str(variable.Value("value")))
	}
	spec := value.DictOf("interactive", false)
	if exec.True("provideClusterInfo") {
		spec.Set("cluster", value.DictOf("server", to.server, "tls-server-name", to.serverName, "insecure-skip-tls-verify", to.insecure,
			"certificate-authority-data", base64.StdEncoding.EncodeToString([]byte(to.ca))))
	}
	info, _ := value.JSON(value.DictOf("apiVersion", exec.Text("apiVersion"), "kind", "ExecCredential", "spec", spec), value.JSONOptions{})
	p.env = append(p.env, "KUBERNETES_EXEC_INFO="+info)
	return p
}

// run starts the plugin for each task, as Ansible does: what it prints may depend on a login that an earlier task changed.
func (p *plugin) run(ctx context.Context, m Machine) (*credential, error) {
	output, err := m.Output(ctx, p.argv, p.env)
	if err != nil {
		return nil, fmt.Errorf("the kubeconfig's exec plugin %s failed: %w", p.argv[0], err)
	}
	var printed struct{ Status credential }
	if json.Unmarshal(output, &printed) != nil || printed.Status.Token == "" && printed.Status.ClientKeyData == "" {
		return nil, fmt.Errorf("the kubeconfig's exec plugin %s printed no ExecCredential with a token or a key", p.argv[0])
	}
	return &printed.Status, nil
}
