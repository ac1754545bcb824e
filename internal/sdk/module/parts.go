package module

import (
	"slices"
	"strings"

	"goplay/internal/base/value"
)

// Parts is a set of the parts that the agent is divided into, so that a host is sent only what its tasks need.
type Parts uint8

// The parts.
const (
	// PartCore is commands, files, facts, accounts and services.
	PartCore Parts = 1 << iota
	// PartExtras is the other modules, with plans, Python modules, HTTP and the encodings that have large tables.
	PartExtras
	// PartDatabases is the database modules and their drivers.
	PartDatabases

	AllParts = PartCore | PartExtras | PartDatabases
)

// Hold reports whether all of the needed parts are among these.
func (p Parts) Hold(needed Parts) bool { return p&needed == needed }

// MayBeURL is the NeedsExtras of a parameter whose URL the module fetches. A variable in it may stand for one.
func MayBeURL(text string) bool { return strings.Contains(text, "://") || strings.HasPrefix(text, "$") }

// IsOtherEncoding is the NeedsExtras of a parameter that names an encoding.
func IsOtherEncoding(name string) bool {
	return !slices.Contains([]string{"", "utf-8", "utf8", "ascii", "latin-1", "latin1", "iso-8859-1"}, strings.ToLower(name))
}

// NeedsExtras reports whether a call needs PartExtras, by its arguments as the task gave them.
func (s *Spec) NeedsExtras(args *value.Dict) bool {
	for i := range s.Params {
		p := &s.Params[i]
		if p.NeedsExtras == nil {
			continue
		}
		for name, v := range args.Named() {
			if p.answersTo(name) && slices.ContainsFunc(value.Strings(v), p.NeedsExtras) {
				return true
			}
		}
	}
	return false
}
