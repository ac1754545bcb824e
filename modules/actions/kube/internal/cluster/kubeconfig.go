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
	if err != nil || !isDict && parsed != nil {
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

func (c *config) useContext(ctx context.Context, m Machine, files []*Kubeconfig, name string) error {
	for _, file := range files {
		name = cmp.Or(name, file.Content.Text("current-context"))
	}
	if name == "" {
		return errors.New("Invalid kube-config file. Expected key current-context in kube-config")
	}
	chosen, err := entry(files, "context", name)
	if err != nil {
		return err
	}
	server, err := entry(files, "cluster", value.Str(chosen.Content.Value("cluster")))
	if err != nil {
		return err
	}
	c.server, c.serverName = server.Content.Text("server"), server.Content.Text("tls-server-name")
	c.insecure, _ = value.AsBool(server.Content.Value("insecure-skip-tls-verify"))
	c.proxy = server.Content.Text("proxy-url")
	if c.ca, err = server.embedded(ctx, m, "certificate-authority"); err != nil {
		return err
	}
	user, _ := entry(files, "user", value.Str(chosen.Content.Value("user"))) // a context without a user is anonymous
	return c.useUser(ctx, m, user)
}

func (c *config) useUser(ctx context.Context, m Machine, user Kubeconfig) (err error) {
	if c.cert, err = user.embedded(ctx, m, "client-certificate"); err != nil {
		return err
	}
	if c.key, err = user.embedded(ctx, m, "client-key"); err != nil {
		return err
	}
	fields := user.Content
	provider := fields.Dict("auth-provider").Dict("config")
	c.token = cmp.Or(fields.Text("token"), provider.Text("id-token"), provider.Text("access-token"))
	c.username, c.password = fields.Text("username"), fields.Text("password")
	c.asUser, c.asGroups = fields.Text("as"), value.Strings(fields.Value("as-groups"))
	switch {
	case c.token != "":
	case fields.True("tokenFile"):
		token, err := m.ReadFile(ctx, user.locate(fields.Text("tokenFile")))
		c.token = strings.TrimSpace(string(token))
		return err
	case fields.True("exec"):
		c.plugin = newPlugin(user, c.route)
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
