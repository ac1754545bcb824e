package saved

import (
	"bytes"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"goplay/internal/testkit/fuzzing"
)

// enveloped gives a plan the right checksum, without which no mutant would get past it.
func enveloped(plan string) string {
	sum, _ := checksum([]byte(plan)) // Decode refuses what isn't JSON
	return fmt.Sprintf(`{"format": %q, "version": %d, "sha256": %q, "plan": %s}`, format, Version, sum, plan)
}

// FuzzDecode holds whatever opens to naming a playbook, to surviving another save, and to differing from a new plan.
func FuzzDecode(f *testing.F) {
	const plan = `{"folder": "/srv", "home": "/root", "release": "2.18.0", "playbooks": ["site.yml"], "flags": {"limit": ["web"]},
		"variables": ["a"], "passwords": ["vault"], "withheld": [], "key": {"from": "vault password", "salt": "A", "check": "0a"},
		"fingerprints": [{"kind": "host", "label": "the host h1", "id": "1b", "value": "2c"}]}`
	seeds := []string{plan, `{"playbooks": ["a"], "key": null, "fingerprints": [{"kind": "task"}]}`, "\ufeff" + enveloped(plan)}
	basis := &Basis{}
	basis.Add(Host, "h2", "the host h2", "up")
	fuzzing.Run(f, seeds, func(t *testing.T, text string) {
		for _, content := range []string{text, enveloped(text)} {
			file, err := Decode(strings.NewReader(content))
			if err != nil {
				continue
			}
			if len(file.Playbooks) == 0 {
				t.Error("it opened without a playbook")
			}
			checkSavedAgain(t, file)
			// Deriving a key is slow by design.
			if file.Key != nil && file.Key.From == fromBoot {
				continue
			}
			if len(file.Differences(basis, "/work", "/home/me")) == 0 {
				t.Error("it agrees with a plan for another host")
			}
		}
	})
}

func checkSavedAgain(t *testing.T, file *File) {
	content, err := file.Encode()
	if err != nil {
		t.Fatal(err)
	}
	if again, err := Decode(bytes.NewReader(content)); err != nil || !reflect.DeepEqual(again, file) {
		t.Errorf("%+v came back as %+v (%v)", file, again, err)
	}
}
