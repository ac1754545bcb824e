package galaxy

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/semver"
)

// compareVersions follows semantic versioning. A role's tags often don't, and then their numbers decide.
func compareVersions(a, b string) int {
	x, y := "v"+strings.TrimPrefix(a, "v"), "v"+strings.TrimPrefix(b, "v")
	if semver.IsValid(x) && semver.IsValid(y) {
		return semver.Compare(x, y)
	}
	return cmp.Or(slices.Compare(numbersIn(a), numbersIn(b)), strings.Compare(a, b))
}

func numbersIn(version string) (numbers []int) {
	for digits := range strings.FieldsFuncSeq(version, func(r rune) bool { return r < '0' || r > '9' }) {
		n, _ := strconv.Atoi(digits)
		numbers = append(numbers, n)
	}
	return numbers
}

func isPrerelease(version string) bool { return semver.Prerelease("v"+version) != "" }

// isPinned reports whether a range names one version.
func isPinned(versions string) bool { return !strings.ContainsAny(versions, "*<>!,") }

// allows reads a range such as ">=1.0.0,!=1.2.0,<2.0.0". A collection without a version, "*", fits any.
func allows(versions, version string) bool {
	for clause := range strings.SplitSeq(versions, ",") {
		clause = strings.TrimSpace(clause)
		bound := strings.TrimLeft(clause, "<>=! ")
		if bound == "*" || version == "*" {
			continue
		}
		operator, order := strings.TrimSpace(clause[:len(clause)-len(bound)]), compareVersions(version, bound)
		switch {
		case order == 0 && slices.Contains([]string{"", "=", "==", "<=", ">="}, operator):
		case order < 0 && slices.Contains([]string{"<", "<=", "!="}, operator):
		case order > 0 && slices.Contains([]string{">", ">=", "!="}, operator):
		default:
			return false
		}
	}
	return true
}
