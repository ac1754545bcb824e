package galaxy

import (
	"archive/tar"
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestArchiveStaysInItsFolder(t *testing.T) {
	file := func(name string) tar.Header { return tar.Header{Name: name, Typeflag: tar.TypeReg} }
	link := func(name, to string) tar.Header {
		return tar.Header{Name: name, Linkname: to, Typeflag: tar.TypeSymlink}
	}
	top := t.TempDir()
	for name, c := range map[string]struct {
		entries []tar.Header
		want    string
	}{
		"inner link":     {[]tar.Header{file("a/f"), link("b/l", "../a/f")}, ""},
		"parent":         {[]tar.Header{file("a/../../escaped")}, "outside"},
		"absolute":       {[]tar.Header{file(top + "/escaped")}, "outside"},
		"through a link": {[]tar.Header{link("l", ".."), file("l/escaped")}, "cannot extract"},
		"onto a link":    {[]tar.Header{link("l", "../escaped"), file("l")}, "cannot extract"},
		"outward link":   {[]tar.Header{link("l", top)}, "leads outside"},
		"chain of links": {[]tar.Header{link("a/up", ".."), link("l", "a/up/..")}, "leads outside"},
		"hard link":      {[]tar.Header{{Name: "l", Linkname: "../archive", Typeflag: tar.TypeLink}}, "cannot extract"},
		"pipe":           {[]tar.Header{{Name: "p", Typeflag: tar.TypeFifo}}, "not a file"},
		"huge":           {[]tar.Header{{Name: "f", Typeflag: tar.TypeReg, Size: 1 << 40}}, "more than 1024 MiB"},
	} {
		var content bytes.Buffer
		writer := tar.NewWriter(&content)
		for _, header := range c.entries {
			if err := writer.WriteHeader(&header); err != nil {
				t.Fatal(err)
			}
		}
		archive, dir := filepath.Join(top, "archive"), filepath.Join(top, name)
		if err := os.WriteFile(archive, content.Bytes(), 0o600); err != nil {
			t.Fatal(err)
		}
		err := unpack(archive, dir)
		if err == nil {
			err = checkLinks(dir)
		}
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
		if _, err := os.Lstat(filepath.Join(top, "escaped")); err == nil {
			t.Fatalf("%s: a file was written outside the folder", name)
		}
	}
}
