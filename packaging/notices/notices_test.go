package main

import (
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// project has a library for every platform, one for macOS alone, and one behind a build tag that has no licence.
const project = `
-- go.mod --
module app
go 1.26
require (
	common v1.0.0
	mac v1.1.0
	bare v1.2.0
)
replace (
	common => ./common
	mac => ./mac
	bare => ./bare
)
-- LICENSE --
terms of the project itself
-- main.go --
package main
import _ "common/used"
func main() {}
-- main_darwin.go --
package main
import _ "mac"
-- extra.go --
//go:build extra
package main
import _ "bare"
-- common/go.mod --
module common
-- common/License.txt --
terms of common
-- common/NOTICE --
notice of common
-- common/used/LICENSE --
terms of the used package
-- common/used/used.go --
// Taken from elsewhere.
// Copyright of the used file
// Permission is hereby granted to link it.
// ====================
// How the code works.

package used
-- common/unused/LICENSE --
terms of the unused package
-- common/unused/unused.go --
package unused
-- mac/go.mod --
module mac
-- mac/COPYING --
terms of mac
-- mac/mac.go --
package mac
-- bare/go.mod --
module bare
-- bare/LICENSE --

-- bare/NOTICE --
no licence
-- bare/license-check.go --
package bare
`

func enterProject(t *testing.T) string {
	if _, err := goSibling(); err != nil { // which only this project requires
		t.Fatal(err)
	}
	folder := t.TempDir()
	if err := txtar.Write(txtar.Parse([]byte(project)), folder); err != nil {
		t.Fatal(err)
	}
	t.Chdir(folder)
	return folder
}

func program(system, tags string) *debug.BuildInfo {
	return &debug.BuildInfo{Path: "app", GoVersion: "go1.26", Settings: []debug.BuildSetting{
		{Key: "-tags", Value: tags}, {Key: "GOOS", Value: system}, {Key: "GOARCH", Value: "amd64"},
	}}
}

func noticesOf(programs ...*debug.BuildInfo) (string, error) {
	components, err := linkedInto(programs)
	if err != nil {
		return "", err
	}
	return render(components)
}

func TestNoticesAreOfWhatIsLinked(t *testing.T) {
	folder := enterProject(t)
	always := []string{
		"Go's runtime and standard library go1.26", "The Go Authors", "Vita Nuova", "Mersenne Twister",
		"common v1.0.0", "terms of common", "notice of common", "terms of the used package",
		"--- used/used.go\n\nCopyright of the used file\nPermission is hereby granted to link it.\n",
	}
	never := []string{"terms of the project itself", "terms of the unused package", "How the code works", "bare v1.2.0", folder}
	ofMac := []string{"mac v1.1.0", "terms of mac"}

	for name, c := range map[string]struct {
		programs        []*debug.BuildInfo
		present, absent []string
	}{
		"linux": {[]*debug.BuildInfo{program("linux", "")}, always, slices.Concat(never, ofMac)},
		"both":  {[]*debug.BuildInfo{program("darwin", ""), program("linux", "")}, slices.Concat(always, ofMac), never},
	} {
		text, err := noticesOf(c.programs...)
		if err != nil {
			t.Fatal(err)
		}
		for _, wanted := range c.present {
			if !strings.Contains(text, wanted) {
				t.Errorf("%s: %q is missing", name, wanted)
			}
		}
		for _, unwanted := range c.absent {
			if strings.Contains(text, unwanted) {
				t.Errorf("%s: %q is there", name, unwanted)
			}
		}
	}
}

func TestModuleWithoutLicenceFails(t *testing.T) {
	enterProject(t)
	if _, err := noticesOf(program("linux", "extra")); err == nil || !strings.Contains(err.Error(), "no licence of bare v1.2.0") {
		t.Errorf("got %v", err)
	}
}

func TestProgramFromOtherSourcesFails(t *testing.T) {
	enterProject(t)
	stale := program("linux", "")
	stale.Deps = []*debug.Module{{Path: "common", Version: "v0.9.0"}}
	if _, err := noticesOf(stale); err == nil || !strings.Contains(err.Error(), "holds common v0.9.0") {
		t.Errorf("got %v", err)
	}
}

func TestGoLicenceOutsideItsRoot(t *testing.T) {
	library := []*component{{title: "Go", root: t.TempDir(), isGo: true}}
	if text, err := render(library); err != nil || !strings.Contains(text, "The Go Authors") {
		t.Errorf("Go's licence is missing: %v", err)
	}
}
