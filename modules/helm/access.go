package helm

import (
	"errors"
	"fmt"
	"slices"

	"goplay/internal/base/value"
	"goplay/internal/py/oserror"
	"goplay/internal/py/pypath"
	"goplay/internal/sdk/module"
)

func accessParams() []module.Param {
	return []module.Param{
		{Name: "binary_path", Type: module.Path, Doc: "The helm program. The default is the one on `PATH`."},
		{
			Name: "kubeconfig", Type: module.Raw, Aliases: []string{"kubeconfig_path"}, FromEnv: "K8S_AUTH_KUBECONFIG", Unlogged: true,
			Doc: "A kubeconfig's path, or its content as a mapping.",
		},
		{Name: "context", Aliases: []string{"kube_context"}, FromEnv: "K8S_AUTH_CONTEXT", Doc: "The kubeconfig's context."},
		{Name: "host", FromEnv: "K8S_AUTH_HOST", Doc: "The API server's URL."},
		{Name: "api_key", Secret: true, FromEnv: "K8S_AUTH_API_KEY", Doc: "A bearer token."},
		{Name: "ca_cert", Type: module.Path, Aliases: []string{"ssl_ca_cert"}, FromEnv: "K8S_AUTH_SSL_CA_CERT", Doc: "The file of the server's authority."},
		{
			Name: "validate_certs", Type: module.Bool, Aliases: []string{"verify_ssl"}, Default: true, FromEnv: "K8S_AUTH_VERIFY_SSL",
			Doc: "Verify the server's certificate.",
		},
	}
}

// accessEnvironment tells helm of the cluster. A token stays out of its arguments that way.
func (c *client) accessEnvironment() (env []string, err error) {
	for _, pair := range [][2]string{
		{"context", "HELM_KUBECONTEXT"}, {"release_namespace", "HELM_NAMESPACE"}, {"api_key", "HELM_KUBETOKEN"},
		{"host", "HELM_KUBEAPISERVER"}, {"ca_cert", "HELM_KUBECAFILE"},
	} {
		if text := c.Args.String(pair[0]); text != "" {
			env = append(env, pair[1]+"="+text)
		}
	}
	if c.Args.Given("validate_certs") && !c.Args.Bool("validate_certs") {
		env = append(env, "HELM_KUBEINSECURE_SKIP_TLS_VERIFY=true")
		err = c.require("validate_certs", 3, 10)
	}
	if err != nil || !c.Args.Bool("kubeconfig") {
		return env, err
	}
	file, err := c.kubeconfigFile()
	return append(env, "KUBECONFIG="+file), err
}

func (c *client) kubeconfigFile() (string, error) {
	switch config := c.Args.Raw("kubeconfig").(type) {
	case *value.Dict:
		c.hideCredentials(config)
		text, err := value.JSON(config, value.JSONOptions{})
		if err != nil {
			return "", err
		}
		return c.privateFile(text)
	case string:
		// Without the file, helm would go on to whichever cluster it can find.
		file := pypath.ExpandUser(c.Host, config)
		if _, err := c.Host.Stat(file); err != nil {
			return "", fmt.Errorf("the kubeconfig can't be read: %s", oserror.Describe(err))
		}
		return file, nil
	}
	return "", errors.New("kubeconfig must be a path or a mapping")
}

var credentialKeys = []string{
	"token", "password", "secret", "api_key", "access-token", "refresh-token", "id-token", "client-secret",
	"client-key-data", "client-certificate-data", "certificate-authority-data",
}

func (c *client) hideCredentials(v value.Value) {
	switch v := v.(type) {
	case *value.List:
		for _, item := range v.Items {
			c.hideCredentials(item)
		}
	case *value.Dict:
		for key, item := range v.Named() {
			if slices.Contains(credentialKeys, key) {
				c.Hide(v.Text(key))
			}
			c.hideCredentials(item)
		}
	}
}
