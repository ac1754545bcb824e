//go:build noextras

package pycodec

import (
	"slices"
	"strings"

	"golang.org/x/text/encoding"
)

// The smaller parts of the agent leave out the multibyte tables, and keep these families of single-byte pages.
var singleByteFamilies = []string{"ascii", "latin_1", "iso8859_", "cp125", "cp866", "cp874", "koi8_"}

func isLinked(name string) bool {
	return slices.ContainsFunc(singleByteFamilies, func(family string) bool { return strings.HasPrefix(name, family) })
}

func baseOf(string) (base encoding.Encoding, width func(string) int) { return nil, nil }
