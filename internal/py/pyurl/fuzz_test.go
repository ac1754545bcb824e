package pyurl

import (
	"strings"
	"testing"

	"goplay/internal/testkit/fuzzing"
)

// FuzzSplit holds each part of an address to being free of what ends it.
func FuzzSplit(f *testing.F) {
	seeds := []string{"https://me:pass%20word@[::1]:8443/a/../b;c?d=e#f", "//host:80", "../a/./b?c"}
	fuzzing.Run(f, seeds, func(t *testing.T, text string) {
		if before, userinfo, after, found := CutUserinfo(text); found && before+userinfo+"@"+after != text {
			t.Errorf("cut into %q, %q and %q", before, userinfo, after)
		}
		u, err := Split(text)
		if err != nil {
			return
		}
		if strings.ContainsAny(u.Location, "/?#") || strings.ContainsAny(u.Path, "?#") || strings.Contains(u.Query, "#") {
			t.Errorf("split into %#v", u)
		}
		// These may fail, but not panic.
		_, _ = u.Components()
		_, _ = Join("http://host/a/b", text)
	})
}
