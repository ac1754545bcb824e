package templating_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"goplay/internal/base/diag"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
	"goplay/internal/format/settings"
	"goplay/internal/sdk/action"
	"goplay/templating"
)

const faultyVariables = `port: 80
quoted: 'it''s {{ prot }}'
literal: |
  first {{ port }}
    second {{ port | uper }}
folded: >-
  {{ port
     + 'a' }}
plain: one {{ port }}
  two {{ port.x }}
outer: "{{ middle }}"
middle: {a: "{{ quoted }}"}
syntax: "é {% if %}"
secret: !vault HIDDEN
mixed: [!vault HIDDEN, "{{ prot }}"]
`

func writeFiles(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, content := range files {
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func described(err error) string {
	pos, hint := diag.Locate(err)
	return strings.TrimSpace(fmt.Sprintf("%s:%d:%d %s", filepath.Base(pos.File), pos.Line, pos.Column, hint))
}

func TestErrorsGiveTheirPlace(t *testing.T) {
	writeFiles(t, map[string]string{
		"v.yml": faultyVariables, "outer.j2": "a\r\n{% include 'inner.j2' %}\r\n", "inner.j2": "\n\né {{ port + 1 }} {{ prot }}\n",
	})
	templar := templating.New(variant("2.17").options(t)).Bind(loadVariables(t, "v.yml"))
	for name, want := range map[string]string{
		"quoted":  "v.yml:2:19 Did you mean 'port'?",
		"literal": "v.yml:5:22 Did you mean 'upper'?",
		"folded":  "v.yml:8:6",
		"plain":   "v.yml:10:10",
		"outer":   "v.yml:2:19 Did you mean 'port'? Reached through the variable middle (v.yml:12:9), then quoted (v.yml:2:9).",
		"syntax":  "v.yml:13:18",
	} {
		if _, _, err := templar.Variable(name); described(err) != want {
			t.Errorf("%s: got %q (%v), want %q", name, described(err), err, want)
		}
	}
	_, err := templar.RenderFile("outer.j2", action.RenderOptions{})
	if want := "inner.j2:3:21 Did you mean 'port'?"; described(err) != want || !templating.IsUndefined(err) {
		t.Errorf("got %q (%v), want %q", described(err), err, want)
	}
}

func TestSecrets(t *testing.T) {
	writeFiles(t, map[string]string{"v.yml": faultyVariables})
	templar := templating.New(variant("2.17").options(t)).Bind(loadVariables(t, "v.yml"))
	if got, _ := outcome(templar, "{{ [secret, secret is vault_encrypted, port is vault_encrypted] }}"); got != "['hidden', True, False]" {
		t.Errorf("got %s", got)
	}
	if _, err := outcome(templar, "{{ mixed }}"); err == nil || strings.Contains(err.Error(), "hidden") {
		t.Errorf("got %v, want an error without the secret", err)
	}
}

func TestASealedSecretFailsOnlyWhenUsed(t *testing.T) {
	sealed := &value.Vaulted{Open: func() (string, error) { return "", errors.New("no vault secrets found") }}
	for _, v := range variants {
		templar := templating.New(v.options(t)).Bind(scope{value.DictOf("db", value.DictOf("user", "app", "password", sealed))})
		if got, err := outcome(templar, "{{ [db.user, db.password is defined] }}"); got != "['app', True]" {
			t.Errorf("%s: got %s (%v)", v, got, err)
		}
		for _, text := range []string{"{{ db }}", "{{ db.password | default('') }}", "{{ 'a' ~ db }}", "{{ db | to_json(vault_to_text=true) }}", "{{ db | string }}"} {
			if _, err := outcome(templar, text); err == nil || templating.IsUndefined(err) || !strings.Contains(err.Error(), "no vault secrets") {
				t.Errorf("%s: %s gave %v", v, text, err)
			}
		}
	}
}

func TestSettings(t *testing.T) {
	for text, c := range map[string]struct {
		variant variant
		change  func(*settings.Settings)
		want    string
	}{
		"a {{ nope }}":              {"2.17", func(s *settings.Settings) { s.ErrorOnUndefinedVars = false }, "'a {{ nope }}'"},
		"{{ z }}":                   {"2.17", func(s *settings.Settings) { s.NullRepresentation = "null" }, "'null'"},
		"{{ lookup('list', 'a') }}": {"2.17", func(s *settings.Settings) { s.AllowUnsafeLookups = true }, "['a']"},
		"{{ list_text | trim }}":    {"2.17", func(s *settings.Settings) { s.StringTypeFilters = []string{"trim"} }, "'[1, 2]'"},
		"{% do 1 %}":                {"2.17", func(s *settings.Settings) { s.Jinja2Extensions = nil }, "fails"},
		"? n":                       {"2.20", func(s *settings.Settings) { s.AllowBrokenConditionals = true }, "True"},
		"? '{{ s }}' == 'abc'":      {"2.20", func(s *settings.Settings) { s.AllowEmbeddedTemplates = false }, "False"},
	} {
		options := c.variant.options(t)
		c.change(options.Settings)
		if got, err := outcome(templating.New(options).Bind(loadVariables(t, variablesFile)), text); got != c.want {
			t.Errorf("%s: got %s (%v), want %s", text, got, err, c.want)
		}
	}
}

func TestATestUsedAsAFilterWarnsOnce(t *testing.T) {
	options := variant("2.17").options(t)
	var warnings []*event.Warning
	options.Warn = func(w *event.Warning) { warnings = append(warnings, w) }
	templar := templating.New(options).Bind(scope{value.DictOf("result", value.DictOf("failed", true))})
	for range 2 {
		if holds, err := templar.Condition(written("result | failed and '1.10' | version_compare('1.9', '>') is true")); !holds {
			t.Fatalf("doesn't hold: %v", err)
		}
	}
	if len(warnings) != 2 || !warnings[0].Deprecated || !strings.Contains(warnings[0].Text, "result is failed") {
		t.Errorf("got the warnings %v", warnings)
	}
}

func TestCheckListsWhatIsNamed(t *testing.T) {
	engine := templating.New(variant("2.17").options(t))
	usage, err := engine.Check(written("{% for h in hosts | sort | nofilter %}{{ h is even }}{{ q('env', key) }}{{ range(1) }}{% endfor %}"), false)
	named := func(uses []templating.Use) (names []string) {
		for _, use := range uses {
			if use.Missing {
				use.Name += "?"
			}
			names = append(names, use.Name)
		}
		return names
	}
	got := fmt.Sprint(named(usage.Filters), named(usage.Tests), named(usage.Lookups), named(usage.Variables))
	if want := "[sort nofilter?] [even] [env] [hosts key]"; got != want || err != nil {
		t.Errorf("got %s (%v), want %s", got, err, want)
	}
}
