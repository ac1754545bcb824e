package units

import (
	"slices"
	"testing"
)

func TestUnitsThatAScriptStarts(t *testing.T) {
	for script, want := range map[string][]string{
		"systemctl restart a 'b'":                               {"a", "b"},
		"make && /bin/systemctl -q start a >/dev/null 2>&1":     {"a"},
		"service a restart # service b restart\nservice c stop": {"a"},
		"systemctl --user restart a":                            nil,
		"systemctl restart -H other a":                          nil,
		"systemctl restart $NAME":                               nil,
		"systemctl status restart":                              nil,
		"echo systemctl restart a":                              nil,
	} {
		if got := startedByScript(script); !slices.Equal(got, want) {
			t.Errorf("%q starts %q, want %q", script, got, want)
		}
	}
}
