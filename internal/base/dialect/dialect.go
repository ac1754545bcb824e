// Package dialect names the ways in which Ansible's releases conflict. It is the only place that compares versions.
package dialect

import (
	"fmt"
	"strconv"
	"strings"
)

// Default is the release that goplay follows where none is chosen or installed.
const Default = "2.18"

// Newest is the latest release whose behaviour goplay knows.
var Newest = fmt.Sprintf("2.%d", newestMinor)

const newestMinor = 20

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
type Version struct {
	Major, Minor, Revision int
	// Suffix marks what is not a final release, as in 2.19.0rc1 and 2.21.0.dev0.
	Suffix string
	// wholeSeries says that no revision was given, so that the last one counts.
	wholeSeries bool
}

func (v Version) String() string {
	return fmt.Sprintf("%d.%d.%d%s", v.Major, v.Minor, v.Revision, v.Suffix)
}

// IsUnknown reports whether v is later than Newest.
func (v Version) IsUnknown() bool { return v.since(newestMinor + 1) }

// since reports whether v is 2.minor or later.
func (v Version) since(minor int) bool { return v.Major > 2 || v.Minor >= minor }

// patched reports whether v is 2.minor.revision, or a later revision of that series.
func (v Version) patched(minor, revision int) bool {
	return v.Minor == minor && (v.wholeSeries || v.Revision >= revision)
}

// Parse chooses the dialect of "X.Y" or "X.Y.Z". Empty text means Default.
func Parse(text string) (*Dialect, error) {
	if text == "" {
		text = Default
	}
	v, ok := parseVersion(text)
	if !ok {
		return nil, fmt.Errorf("%q is not a version of ansible-core; write it like %s", text, Default)
	}
	return &Dialect{Version: v, Templates: templatesOf(v), Library: libraryOf(v), Language: languageOf(v), Modules: modulesOf(v), Output: outputOf(v), Inventory: inventoryOf(v)}, nil
}

func parseVersion(text string) (Version, bool) {
	parts := strings.SplitN(text, ".", 3)
	wholeSeries := len(parts) == 2
	if wholeSeries {
		parts = append(parts, "0")
	}
	if len(parts) != 3 {
		return Version{}, false
	}
	suffix := strings.TrimLeft(parts[2], "0123456789")
	parts[2] = strings.TrimSuffix(parts[2], suffix)
	var numbers [3]int
	for i, part := range parts {
		n, err := strconv.ParseUint(part, 10, 16)
		if err != nil {
			return Version{}, false
		}
		numbers[i] = int(n)
	}
	return Version{numbers[0], numbers[1], numbers[2], suffix, wholeSeries}, numbers[0] >= 2
}
