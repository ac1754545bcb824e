//go:build e2e

package modgen

import (
	"archive/tar"
	"path/filepath"
	"testing"

	"goplay/internal/testkit/testhost"
)

func TestHostsSandbox(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	network, err := testhost.NewNetwork(t.TempDir(), filepath.Join(t.TempDir(), "hosts.ini"))
	check(err)
	defer network.Close()
	host, err := network.Start("h1", testhost.Options{})
	check(err)
	box := &Sandbox{Host: host}
	old := File{Path: WorkFolder + "/old", Kind: tar.TypeReg, Content: []byte("one\n"), Mode: 0o640, Owner: "app"}

	check(box.Start(Call{User: "root", Files: []File{old}, Probe: "echo probed"}))
	check(run(box.Command("sh", "-ec", "rm /etc/hosts; ln -s /none /etc/link; chown root /etc/passwd; rm -r /etc/skel; mkdir /etc/skel")))
	snapshot, err := box.Snapshot()
	check(err)
	for path, want := range map[string]Entry{
		old.Path:            {Mode: "-rw-r-----", Owner: "1002:1002", Content: "one\n", Links: 1, Modified: "2020-02-03 04:05:06"},
		"/etc/link":         {Mode: "Lrwxrwxrwx", Owner: "0:0", Content: "/none"},
		"/etc/hosts":        {},
		"/etc/skel/.bashrc": {},
	} {
		if got, listed := snapshot.Files[path]; !listed || got != want {
			t.Errorf("%s: got %+v (listed: %v), want %+v", path, got, listed, want)
		}
	}
	if _, listed := snapshot.Files["/etc/passwd"]; listed || snapshot.Probe != "probed\n" {
		t.Errorf("an unchanged file is listed (%v), or the probe printed %q", listed, snapshot.Probe)
	}

	check(box.Start(Call{User: "app"}))
	check(run(box.Command("sh", "-ec", "test -f /etc/hosts; test ! -e "+old.Path+"; test $(id -un) = app; test -f site.yml")))
}
