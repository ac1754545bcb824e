package connection

import (
	"slices"
	"testing"

	"goplay/internal/base/value"
	"goplay/internal/format/settings"
)

func resolved(t *testing.T, s *settings.Settings, keywords Keywords, variables ...any) *Connection {
	t.Helper()
	known := value.DictOf(variables...)
	c, err := NewPool(Options{Settings: s}).For("web", keywords, func(name string) (value.Value, bool, error) {
		v, found := known.Get(name)
		return v, found, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestVariablesWinOverKeywordsOverSettings(t *testing.T) {
	s := settings.Defaults()
	s.Become = true
	s.SetFlag("--user", "setting")
	s.SetFlag("--become-user", "settings-user")
	keywords := Keywords{RemoteUser: "keyword", BecomeUser: "keywords-user"}
	for _, test := range []struct {
		c    *Connection
		want []string
	}{
		{resolved(t, s, Keywords{}), []string{"web", "setting", "settings-user"}},
		{resolved(t, s, keywords, "ansible_user", nil), []string{"web", "keyword", "keywords-user"}},
		{resolved(t, s, keywords, "ansible_host", "a", "ansible_user", "b", "ansible_become_user", "c"), []string{"a", "b", "c"}},
		{resolved(t, s, keywords, "ansible_host", "a", "ansible_ssh_host", "d", "ansible_user", "b", "ansible_ssh_user", "e",
			"ansible_become_user", "c", "ansible_sudo_user", "f"), []string{"d", "e", "f"}},
		{resolved(t, s, Keywords{Become: new(true)}, "ansible_become", "no"), []string{"web", "setting", ""}},
		{resolved(t, s, Keywords{BecomeUser: "setting"}), []string{"web", "setting", ""}},
	} {
		e := test.c.Endpoint()
		if got := []string{e.Address, e.User, e.BecomeAccount}; !slices.Equal(got, test.want) {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}

func TestOnlySudosOwnNIsDroppedForAPassword(t *testing.T) {
	for flags, want := range map[string]string{
		"-H -S -n": "-H -S", "-HnS --non-interactive": "-HS", "-g admin -n": "-g admin", "--login -gadmin": "--login -gadmin",
	} {
		if got := allowingPrompt(flags); got != want {
			t.Errorf("%q gave %q, want %q", flags, got, want)
		}
	}
}
