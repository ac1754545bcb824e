package templating_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"goplay/internal/testkit/fuzzing"
	"goplay/templating"
)

// mayLookUp finds the names through which a template runs programs and reaches the network.
var mayLookUp = regexp.MustCompile(`\b(q|query|lookup)\b`)

// isSlowByDesign holds for the filters that stretch a password.
func isSlowByDesign(filter templating.Use) bool {
	return strings.HasSuffix(filter.Name, "password_hash") || strings.HasSuffix(filter.Name, "vault")
}

// FuzzTemplate holds any template to a value or an ordinary error. Through filters, tests and methods it reaches the
// parsers of formats, addresses, versions and sizes.
func FuzzTemplate(f *testing.F) {
	var seeds []string
	for _, c := range casesFor(readTables(f), variants[0]) {
		seeds = append(seeds, c.text())
	}
	options := variants[0].options(f)
	variables := loadVariables(f, variablesFile)
	fuzzing.Run(f, seeds, func(t *testing.T, text string) {
		engine := templating.New(options)
		usage, err := engine.Check(written(text), false)
		if err == nil && !mayLookUp.MatchString(text) && !slices.ContainsFunc(usage.Filters, isSlowByDesign) {
			_, err = engine.Bind(variables).Resolve(written(text))
		}
		if err != nil && strings.Contains(err.Error(), "which is a bug") {
			t.Fatal(err)
		}
	})
}
