package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"strings"

	"goplay/internal/py/pypath"
)

// Options are what a task says about its cluster. Each overrides the kubeconfig.
type Options struct {
	// KubeconfigPaths is a list separated by colons. Kubeconfigs are ones that have been read already.
	KubeconfigPaths              string
	Kubeconfigs                  []*Kubeconfig
	Context, Host                string
	Token, Username, Password    string
	CAFile, CertFile, KeyFile    string
	Verify                       *bool
	Proxy, NoProxy               string
	ProxyCredentials, ProxyAgent string // user:password for the proxy, and the User-Agent that it sees
	ProxyAuthorization           string // user:password for the Authorization header that the proxy sees
	ImpersonateUser              string
	ImpersonateGroups            []string
}

// route is everything that decides how a connection is made, so that equal routes can share connections.
type route struct {
	server, serverName string
	ca, cert, key      string // PEM
	insecure           bool
	proxy              string
	proxyCredentials   string
	proxyAuthorization string
	proxyAgent         string
}

// config is a route, and who to be at its end.
type config struct {
	route
	token, username, password string
	asUser                    string
	asGroups                  []string
	plugin                    *plugin
}

const serviceAccount = "/var/run/secrets/kubernetes.io/serviceaccount/"

func resolve(ctx context.Context, m Machine, o *Options) (*config, error) {
	c := &config{}
	complete := o.Host != "" && (o.Token != "" || o.Username != "" && o.Password != "" || o.CertFile != "" && o.KeyFile != "")
	if !complete {
		if err := c.load(ctx, m, o); err != nil {
			return nil, fmt.Errorf("Could not create API client: %w", err)
		}
	}
	return c, c.override(ctx, m, o)
}

func (c *config) load(ctx context.Context, m Machine, o *Options) error {
	if o.Kubeconfigs != nil {
		return c.useContext(ctx, m, o.Kubeconfigs, o.Context)
	}
	if o.KubeconfigPaths == "" && o.Context == "" {
		if found, err := c.useServiceAccount(ctx, m); found || err != nil {
			return err
		}
	}
	files, err := readKubeconfigs(ctx, m, cmp.Or(o.KubeconfigPaths, m.Getenv("KUBECONFIG"), "~/.kube/config"))
	if err != nil {
		return err
	}
	return c.useContext(ctx, m, files, o.Context)
}

// useServiceAccount takes the identity that a pod is given.
func (c *config) useServiceAccount(ctx context.Context, m Machine) (found bool, err error) {
	host, port := m.Getenv("KUBERNETES_SERVICE_HOST"), m.Getenv("KUBERNETES_SERVICE_PORT")
	if host == "" || port == "" {
		return false, nil
	}
	token, err := m.ReadFile(ctx, serviceAccount+"token")
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	ca, err := m.ReadFile(ctx, serviceAccount+"ca.crt")
	c.server, c.token, c.ca = "https://"+net.JoinHostPort(host, port), strings.TrimSpace(string(token)), string(ca)
	return true, err
}

func (c *config) override(ctx context.Context, m Machine, o *Options) error {
	for _, file := range []struct {
		path string
		into *string
	}{{o.CAFile, &c.ca}, {o.CertFile, &c.cert}, {o.KeyFile, &c.key}} {
		if file.path == "" {
			continue
		}
		content, err := m.ReadFile(ctx, pypath.ExpandUser(m, file.path))
		if err != nil {
			return err
		}
		*file.into = string(content)
	}
	c.server = strings.TrimRight(cmp.Or(o.Host, c.server), "/")
	if !strings.Contains(c.server, "://") {
		c.server = "https://" + c.server
	}
	if o.Token != "" {
		c.token, c.plugin = strings.TrimSpace(o.Token), nil
	} else if o.Username != "" && o.Password != "" {
		c.token, c.plugin, c.username, c.password = "", nil, o.Username, o.Password
	}
	if o.Verify != nil {
		c.insecure = !*o.Verify
	}
	c.asUser, c.asGroups = o.ImpersonateUser, o.ImpersonateGroups
	// The Python client takes the first of these variables that is set, whatever the server's scheme.
	c.proxy = cmp.Or(o.Proxy, c.proxy, m.Getenv("http_proxy"), m.Getenv("HTTP_PROXY"), m.Getenv("https_proxy"), m.Getenv("HTTPS_PROXY"))
	c.proxyCredentials, c.proxyAuthorization, c.proxyAgent = o.ProxyCredentials, o.ProxyAuthorization, o.ProxyAgent
	if bypassesProxy(c.server, cmp.Or(o.NoProxy, m.Getenv("no_proxy"), m.Getenv("NO_PROXY"))) {
		c.proxy = ""
	}
	return nil
}
