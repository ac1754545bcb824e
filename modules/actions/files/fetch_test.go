package files

import (
	"testing"

	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
)

// A source may come from a host, by way of a fact or a result of find.
func TestFetchStaysInsideDest(t *testing.T) {
	for _, test := range []struct {
		src, want string
		flat      bool
	}{
		{src: "/etc/hosts", want: "/dest/h1/etc/hosts"},
		{src: "/etc/../hosts", want: "/dest/h1/hosts"},
		{src: "/../../etc/passwd"},
		{src: "../../dest-sibling/file"},
		{src: "/../../etc/passwd", flat: true, want: "/dest/passwd"},
		{src: "/etc/..", flat: true},
	} {
		got, err := localPath(&action.Call{Host: "h1", Args: value.DictOf("flat", test.flat)}, test.src, "/dest/")
		if got != test.want || (err == nil) != (test.want != "") {
			t.Errorf("%+v gave %q, %v", test, got, err)
		}
	}
}
