package kube

import (
	"context"
	"net/http"
	"slices"

	"goplay/internal/base/value"
	"goplay/internal/py/pyurl"
	"goplay/internal/sdk/module"
	"goplay/modules/actions/kube/internal/cluster"
)

func clusterInfoSpec() module.Spec {
	return module.Spec{
		Name: "k8s_cluster_info", Summary: "Describe a cluster: its version, its kinds and the connection to it.", CheckMode: true,
		Params: []module.Param{{Name: "invalidate_cache", Type: module.Bool, Default: true, Doc: "Has no effect: the answer is always fresh."}},
	}
}

func runClusterInfo(ctx context.Context, t *task) (*value.Dict, error) {
	version, err := t.serverVersion(ctx)
	if err != nil {
		return nil, err
	}
	apis, err := t.servedKinds(ctx)
	if err != nil {
		return nil, err
	}
	server, username, proxy, verifies := t.client.Describe()
	connection := value.DictOf(
		"cert_file", orNone(t.access("client_cert", "cert_file")), "host", server, "password", t.Args.Raw("password"), "proxy", orNone(pyurl.Redact(proxy)),
		"ssl_ca_cert", orNone(t.access("ca_cert", "ssl_ca_cert")), "username", orNone(username), "verify_ssl", verifies,
	)
	return value.DictOf("changed", false, "apis", apis, "connection", connection, "version", value.DictOf("client", "goplay", "server", version)), nil
}

func orNone(text string) value.Value {
	if text == "" {
		return nil
	}
	return text
}

func (t *task) serverVersion(ctx context.Context) (*value.Dict, error) {
	version, err := t.client.Do(ctx, cluster.Request{Method: http.MethodGet, Path: "/version"})
	return value.DictOf("kubernetes", version), err
}

func (t *task) servedKinds(ctx context.Context) (*value.Dict, error) {
	all, preferred, err := t.client.APIVersions(ctx)
	if err != nil {
		return nil, err
	}
	apis := value.NewDict(len(all))
	for _, apiVersion := range all {
		resources, err := t.client.Resources(ctx, apiVersion)
		if cluster.Code(err) == http.StatusServiceUnavailable { // an extension's server is down
			continue
		} else if err != nil {
			return nil, err
		}
		kinds := value.NewDict(len(resources))
		for _, r := range resources {
			kinds.Set(r.Kind, value.DictOf(
				"categories", value.ListOf(r.Categories), "name", r.Plural, "namespaced", r.Namespaced,
				"preferred", slices.Contains(preferred, apiVersion), "short_names", value.ListOf(r.ShortNames), "singular_name", r.Singular,
			))
		}
		apis.Set(apiVersion, kinds)
	}
	return apis, nil
}
