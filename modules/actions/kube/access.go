package kube

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/pypath"
	"goplay/internal/sdk/module"
	"goplay/modules/actions/kube/internal/cluster"
)

func accessParams() []module.Param {
	return []module.Param{
		{Name: "kubeconfig", Type: module.Raw, Doc: "A kubeconfig's path, several separated by colons, or its content as a mapping."},
		{Name: "context", Doc: "The kubeconfig's context to use instead of its current one."},
		{Name: "host", Doc: "The API server's URL."},
		{Name: "api_key", Secret: true, Doc: "A bearer token."},
		{Name: "username", Doc: "The user for basic authentication."},
		{Name: "password", Secret: true, Doc: "That user's password."},
		{Name: "validate_certs", Type: module.Bool, Aliases: []string{"verify_ssl"}, Doc: "Whether to verify the server's certificate. Overrides the kubeconfig."},
		{Name: "ca_cert", Type: module.Path, Aliases: []string{"ssl_ca_cert"}, Doc: "The authorities that may have signed the server's certificate."},
		{Name: "client_cert", Type: module.Path, Aliases: []string{"cert_file"}, Doc: "A certificate to log in with."},
		{Name: "client_key", Type: module.Path, Aliases: []string{"key_file"}, Doc: "That certificate's key."},
		{Name: "proxy", Doc: "The URL of a proxy that leads to the server."},
		{Name: "no_proxy", Doc: "Hosts, domains and networks to reach directly, separated by commas."},
		{Name: "proxy_headers", Type: module.Dict, Doc: "What to tell the proxy.", Options: []module.Param{
			{Name: "proxy_basic_auth", Secret: true, Doc: "user:password, for Proxy-Authorization."},
			{Name: "basic_auth", Secret: true, Doc: "user:password, for Authorization."},
			{Name: "user_agent", Doc: "The User-Agent."},
		}},
		{Name: "persist_config", Type: module.Bool, Doc: "Has no effect: goplay never refreshes a token, so there is none to save."},
		{Name: "impersonate_user", Doc: "The user to act as."},
		{Name: "impersonate_groups", Type: module.List, Elements: module.Str, Doc: "The groups to act as."},
	}
}

// access returns a parameter or else its K8S_AUTH_ variable, under any of its names.
func (t *task) access(names ...string) string {
	if t.Args.Given(names[0]) {
		return value.Str(t.Args.Raw(names[0]))
	}
	for _, name := range names {
		if text := t.target.Getenv("K8S_AUTH_" + strings.ToUpper(name)); text != "" {
			return text
		}
	}
	return ""
}

func (t *task) connect(ctx context.Context) (err error) {
	header := func(name string) string {
		return cmp.Or(t.Args.Dict("proxy_headers").Text(name), t.access("proxy_headers_"+name))
	}
	options := &cluster.Options{
		Context: t.access("context"), Host: t.access("host"),
		Token: t.access("api_key"), Username: t.access("username"), Password: t.access("password"),
		CAFile: t.access("ca_cert", "ssl_ca_cert"), CertFile: t.access("client_cert", "cert_file"), KeyFile: t.access("client_key", "key_file"),
		Proxy: t.access("proxy"), NoProxy: t.access("no_proxy"),
		ProxyCredentials: header("proxy_basic_auth"), ProxyAuthorization: header("basic_auth"), ProxyAgent: header("user_agent"),
		ImpersonateUser: t.access("impersonate_user"), ImpersonateGroups: t.Args.Strings("impersonate_groups"),
	}
	if groups := t.access("impersonate_groups"); !t.Args.Given("impersonate_groups") && groups != "" {
		options.ImpersonateGroups = strings.Split(groups, ",")
	}
	if text := t.access("validate_certs", "verify_ssl"); text != "" {
		verify, ok := value.AsBool(text)
		if !ok {
			return fmt.Errorf("K8S_AUTH_VERIFY_SSL is %q, which is not a boolean", text)
		}
		options.Verify = &verify
	}
	if err := t.chooseKubeconfig(ctx, options); err != nil {
		return err
	}
	if t.client, err = cluster.Connect(ctx, t.target, options); err == nil {
		t.client.DryRun = t.Check
	}
	return err
}

func (t *task) chooseKubeconfig(ctx context.Context, options *cluster.Options) error {
	switch given := t.Args.Raw("kubeconfig").(type) {
	case nil:
		options.KubeconfigPaths = t.access("kubeconfig")
	case *value.Dict:
		options.Kubeconfigs = []*cluster.Kubeconfig{{Content: given}}
	case string:
		if strings.ContainsAny(given, "{\n") { // an error about this "path" would print its credentials
			return errors.New("kubeconfig is text, but not a path: pass its content through from_yaml")
		}
		if given == "" || t.action == nil || !t.target.controller {
			options.KubeconfigPaths = given
			break
		}
		return t.readKubeconfigs(ctx, given, options)
	default:
		return fmt.Errorf("kubeconfig must be a path or a mapping, not a %s", value.TypeName(given))
	}
	return nil
}

// readKubeconfigs reads files of the project's. Unlike those that a variable lists, each must exist.
func (t *task) readKubeconfigs(ctx context.Context, names string, options *cluster.Options) error {
	for name := range strings.SplitSeq(names, ":") {
		path, content, err := t.readInput(ctx, pypath.ExpandUser(t.target, name))
		if err != nil {
			return err
		}
		file, err := cluster.ParseKubeconfig(path, content)
		if err != nil {
			return err
		}
		options.Kubeconfigs = append(options.Kubeconfigs, file)
	}
	return nil
}
