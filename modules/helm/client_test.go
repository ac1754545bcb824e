package helm

import (
	"slices"
	"testing"
)

func TestFindVersion(t *testing.T) {
	for text, want := range map[string]version{
		`version.BuildInfo{Version:"v3.16.4+conda-forge", GitTreeState:"clean", GoVersion:"go1.23.4"}`: {3, 16, 4},
		`version.BuildInfo{Version:"v3.15+unreleased", GitTreeState:"dirty", GoVersion:"go1.23.0"}`:    {3, 15, 0},
		"unknown": nil,
	} {
		if got := findVersion(text); !slices.Equal(got, want) {
			t.Errorf("%s: got %v", text, []int(got))
		}
	}
}
