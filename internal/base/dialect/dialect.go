// Package dialect names the ways in which Ansible's releases conflict. It is the only place that compares versions.
package dialect

import (
	"fmt"
	"strconv"
	"strings"
)

// Default is the release that goplay follows unless told otherwise.
const Default = "2.18"

// Dialect is the behaviour of one release.
type Dialect struct {
	Version Version
	Templates
	Library
	Language
	Modules
	Output
	Inventory
}

// Version is what `ansible_version` reports.
type Version struct{ Major, Minor, Revision int }

func (v Version) String() string { return fmt.Sprintf("%d.%d.%d", v.Major, v.Minor, v.Revision) }

// since reports whether v is 2.minor or later.
func (v Version) since(minor int) bool { return v.Major > 2 || v.Minor >= minor }

// Parse chooses the dialect of "X.Y" or "X.Y.Z". Empty text means Default.
func Parse(text string) (*Dialect, error) {
	if text == "" {
		// Nobody asked for a release, so the harmless conditions of older playbooks needn't fail.
		d, err := Parse(Default)
		d.RefuseUnsafeConditions = false
		return d, err
	}
	var numbers [3]int
	parts := strings.Split(text, ".")
	valid := len(parts) == 2 || len(parts) == 3
	for i := 0; valid && i < len(parts); i++ {
		n, err := strconv.ParseUint(parts[i], 10, 16)
		numbers[i], valid = int(n), err == nil
	}
	if !valid || numbers[0] != 2 {
		return nil, fmt.Errorf("%q is not a version of ansible-core; write it like %s", text, Default)
	}
	v := Version{numbers[0], numbers[1], numbers[2]}
	return &Dialect{Version: v, Templates: templatesOf(v), Library: libraryOf(v), Language: languageOf(v), Modules: modulesOf(v), Output: outputOf(v), Inventory: inventoryOf(v)}, nil
}
