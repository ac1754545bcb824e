package connection_test

import (
	"context"
	"strings"
	"testing"

	"goplay/internal/base/names"
	"goplay/internal/base/value"
	"goplay/internal/format/settings"
	"goplay/internal/remote/connection"
	"goplay/internal/remote/transport"
)

// jail is a source from another package. Its connection and its become method each set a variable.
type jail struct{ name string }

func (jail) Connection(name names.Plugin) connection.Provider {
	if name != "acme.tools.jail" {
		return nil
	}
	return func(t *connection.Target) (connection.Destination, error) {
		return connection.Destination{Kind: "jail", Address: t.Name, Route: jail{t.Name}}, nil
	}
}

func (j jail) Open(context.Context, connection.Destination, *connection.Pool) (transport.Link, error) {
	return &transport.Program{Prefix: []string{"env", "JAIL=" + j.name}}, nil
}

func (jail) BecomeMethod(name names.Plugin) connection.BecomeMethod {
	if name != "sudo" {
		return nil
	}
	return pretend{}
}

type pretend struct{}

func (pretend) Name() string                                      { return "pretend" }
func (pretend) IsPrompt(*connection.Become, string, string) bool  { return false }
func (pretend) Traits(*connection.Become) connection.BecomeTraits { return connection.BecomeTraits{} }

func (pretend) Wrap(b *connection.Become, command, _ string) string {
	return "env ROLE=" + b.User + " " + command
}

func TestASourceAddsAConnectionAndReplacesABecomeMethod(t *testing.T) {
	pool := connection.NewPool(connection.Options{Settings: settings.Defaults(), Providers: connection.Providers{jail{}}})
	defer pool.Close()
	keywords := connection.Keywords{Connection: "acme.tools.jail", Become: new(true), BecomeMethod: "sudo"}
	c, err := pool.For("web", keywords, func(name string) (value.Value, bool, error) {
		return "keeper", name == "ansible_pretend_user", nil
	})
	if err != nil {
		t.Fatal(err)
	}
	if code, stdout, stderr, err := c.Raw(t.Context(), "echo $JAIL $ROLE", ""); code != 0 || stdout != "web keeper\n" || err != nil {
		t.Errorf("got %d, %q, %q, %v", code, stdout, stderr, err)
	}
}

func TestANativePluginAnswersOnlyInItsOwnCollections(t *testing.T) {
	var native connection.Providers
	for name, refusal := range map[string]string{
		"ssh": "", "ansible.builtin.local": "", "ansible.legacy.ssh": "", "community.docker.docker": "", "kubernetes.core.kubectl": "",
		"acme.tools.docker": "was not found", "community.docker.ssh": "was not found", "ansible.netcommon.netconf": "was not found",
	} {
		_, err := native.Connection(name)
		if (err == nil) != (refusal == "") || err != nil && !strings.Contains(err.Error(), refusal) {
			t.Errorf("%s gave %v", name, err)
		}
	}
	for name, exists := range map[string]bool{"ansible.builtin.su": true, "community.general.doas": true, "community.general.sudo": false, "pbrun": false} {
		if _, err := native.BecomeMethod(name); exists != (err == nil) {
			t.Errorf("%s gave %v", name, err)
		}
	}
}
