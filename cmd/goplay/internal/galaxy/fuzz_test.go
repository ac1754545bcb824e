package galaxy

import (
	"path/filepath"
	"strings"
	"testing"

	"goplay/internal/testkit/fuzzing"
)

// FuzzParseRole holds any role to a folder inside the roles path.
func FuzzParseRole(f *testing.F) {
	seeds := []string{"git+https://me:secret@example.com/a/../role.git,v1,name", "owner.role", "/srv/role.tar.gz,,a/../b"}
	fuzzing.Run(f, seeds, func(t *testing.T, spec string) {
		role, err := ParseRole(spec)
		if err == nil && !strings.HasPrefix(filepath.Join("/roles", role.name), "/roles/") {
			t.Errorf("it would be installed as %q", role.name)
		}
	})
}
