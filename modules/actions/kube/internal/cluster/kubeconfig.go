package cluster

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"goplay/internal/base/diag"
	"goplay/internal/base/value"
	"goplay/internal/format/yaml"
	"goplay/internal/py/pypath"
	"goplay/modules/actions/kube/internal/object"
)

// Kubeconfig is one kubeconfig's content, and the folder that its relative paths start from.
type Kubeconfig struct {
	Content *value.Dict
	Folder  string
}

// ParseKubeconfig reads the text of the file at that path.
func ParseKubeconfig(file string, text []byte) (*Kubeconfig, error) {
	parsed, err := yaml.Parse(text, yaml.Options{File: file})
	content, isDict := parsed.(*value.Dict)
	if err == nil && parsed == nil {
		return nil, fmt.Errorf("Invalid kube-config. %s file is empty", file)
	}
	if err != nil || !isDict {
		// The parser's own words may quote a credential.
		if fault, ok := errors.AsType[*diag.Error](err); ok && fault.Pos.Line > 0 {
			file = fmt.Sprintf("%s, line %d,", file, fault.Pos.Line)
		}
		return nil, fmt.Errorf("Invalid kube-config file. %s is not a valid YAML mapping", file)
	}
	return &Kubeconfig{Content: content, Folder: path.Dir(file)}, nil
}

func readKubeconfigs(ctx context.Context, m Machine, paths string) ([]*Kubeconfig, error) {
	var files []*Kubeconfig
	for file := range strings.SplitSeq(paths, ":") {
		file = pypath.ExpandUser(m, file)
		text, err := m.ReadFile(ctx, file)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		parsed, err := ParseKubeconfig(file, text)
		if err != nil {
			return nil, err
		}
		files = append(files, parsed)
	}
	if files == nil {
		return nil, fmt.Errorf("Invalid kube-config file. No configuration found. There is no %s", paths)
	}
	return files, nil
}

// entry finds a named cluster, user or context. The first file that has the name wins.
func entry(files []*Kubeconfig, kind, name string) (Kubeconfig, error) {
	for _, file := range files {
		for _, candidate := range object.Dicts(file.Content.Value(kind + "s")) {
			if value.Str(candidate.Value("name")) == name {
				return Kubeconfig{Content: candidate.Dict(kind), Folder: file.Folder}, nil
			}
		}
	}
	return Kubeconfig{}, fmt.Errorf("Invalid kube-config file. Expected object with name %s in kube-config/%ss list", name, kind)
}

// currentContext is that of the last file that has the key, even if it is empty there. kubectl takes the first.
func currentContext(files []*Kubeconfig) (string, error) {
	var current value.Value
	for _, file := range files {
		if name, found := file.Content.Get("current-context"); found {
			current = name
		}
	}
	if current == nil {
		return "", errors.New("Invalid kube-config file. Expected key current-context in kube-config")
	}
	return value.Str(current), nil
}

func (c *config) useContext(ctx context.Context, m Machine, files []*Kubeconfig, name string) (err error) {
	if name == "" {
		if name, err = currentContext(files); err != nil {
			return err
		}
	}
	chosen, err := entry(files, "context", name)
	if err != nil {
		return err
	}
	cluster, err := entry(files, "cluster", value.Str(chosen.Content.Value("cluster")))
	if err != nil {
		return err
	}
	c.server, c.serverName = cluster.Content.Text("server"), cluster.Content.Text("tls-server-name")
	c.insecure, _ = value.AsBool(cluster.Content.Value("insecure-skip-tls-verify"))
	c.proxy = cluster.Content.Text("proxy-url")
	user, _ := entry(files, "user", value.Str(chosen.Content.Value("user"))) // a context without a user is anonymous
	if !strings.HasPrefix(c.server, "http:") {
		if err := c.useCertificates(ctx, m, cluster, user); err != nil {
			return err
		}
	}
	return c.useUser(ctx, m, cluster, user)
}

func (c *config) useCertificates(ctx context.Context, m Machine, cluster, user Kubeconfig) (err error) {
	if c.ca, err = cluster.embedded(ctx, m, "certificate-authority"); err != nil {
		return err
	}
	if c.cert, err = user.embedded(ctx, m, "client-certificate"); err != nil {
		return err
	}
	c.key, err = user.embedded(ctx, m, "client-key")
	return err
}

// useUser takes the first way to log in that the user has. Like the Python client, it ignores `as` and `as-groups`.
func (c *config) useUser(ctx context.Context, m Machine, cluster, user Kubeconfig) error {
	fields := user.Content
	provider := fields.Dict("auth-provider").Dict("config")
	c.token = cmp.Or(provider.Text("id-token"), provider.Text("access-token"), fields.Text("token"))
	c.username, c.password = fields.Text("username"), fields.Text("password")
	switch {
	case c.token != "":
	case fields.True("tokenFile"):
		token, err := m.ReadFile(ctx, user.locate(fields.Text("tokenFile")))
		c.token = strings.TrimSpace(string(token))
		return err
	case fields.True("exec"):
		c.plugin = newPlugin(fields.Dict("exec"), cluster)
	case fields.True("auth-provider"):
		return fmt.Errorf("the kubeconfig's auth-provider %q holds no token, and goplay can't get one: use an exec plugin",
			fields.Dict("auth-provider").Text("name"))
	}
	return nil
}

// embedded reads a field that is either NAME-data, in base64, or NAME, a path.
func (k Kubeconfig) embedded(ctx context.Context, m Machine, name string) (string, error) {
	if data := k.Content.Text(name + "-data"); data != "" {
		decoded, err := base64.StdEncoding.DecodeString(strings.TrimSpace(data))
		if err != nil {
			return "", fmt.Errorf("the kubeconfig's %s-data: %w", name, err)
		}
		return string(decoded), nil
	}
	if !k.Content.True(name) {
		return "", nil
	}
	content, err := m.ReadFile(ctx, k.locate(k.Content.Text(name)))
	return string(content), err
}

func (k Kubeconfig) locate(file string) string {
	if path.IsAbs(file) || k.Folder == "" {
		return file
	}
	return k.Folder + "/" + file
}
