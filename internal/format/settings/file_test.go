package settings

import (
	"strings"
	"testing"

	"goplay/internal/base/diag"
)

func noEnvironment(string) (string, bool) { return "", false }

func TestFileAsWindowsSavesIt(t *testing.T) {
	file, err := parseConfigFile("/p/ansible.cfg", "\ufeff[defaults]\r\nforks = 9\r\n\r\nroles_path = rôles\r\ncallback_whitelist = timer\r\n")
	if err != nil {
		t.Fatal(err)
	}
	s, err := resolveAll(Defaults().Dialect, file, noEnvironment)
	if err != nil {
		t.Fatal(err)
	}
	if s.Forks != 9 || s.RolesPath[0] != "/p/rôles" || s.CallbacksEnabled[0] != "timer" || len(s.Deprecations) != 1 {
		t.Errorf("got %d, %q, %q, %q", s.Forks, s.RolesPath, s.CallbacksEnabled, s.Deprecations)
	}
}

func TestFileErrorsNameTheLine(t *testing.T) {
	for content, want := range map[string]string{
		"\nforks = 1":                       "no section headers",
		"[defaults]\nforks":                 "key = value",
		"\n[defaults]\rforks = 1\r":         "carriage return",
		"[defaults]\n[defaults]":            "already exists",
		"[defaults]\nforks = few":           "DEFAULT_FORKS",
		"[defaults]\nhash_behaviour = mrge": "valid values",
		"[connection]\nssh_agent = auto":    "not supported",
	} {
		file, err := parseConfigFile("f", content)
		if err == nil {
			_, err = resolveAll(Defaults().Dialect, file, noEnvironment)
		}
		if pos, _ := diag.Locate(err); pos.Line != 2 || diag.ExitCode(err) != diag.ExitOptions || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v at %s, want %q on line 2", content, err, pos, want)
		}
	}
}

func BenchmarkDefaults(b *testing.B) {
	for b.Loop() {
		Defaults()
	}
}
