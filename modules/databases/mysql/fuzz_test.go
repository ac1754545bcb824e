package mysql

import (
	"regexp"
	"strings"
	"testing"

	"goplay/internal/testkit/fuzzing"
)

var quotedName = regexp.MustCompile("`(?:[^`]|``)*`")

// FuzzPrivileges holds any `priv` to SQL in which nothing but words and punctuation stands outside quoted names.
func FuzzPrivileges(f *testing.F) {
	seeds := []string{"shop.*:select (b, `a`), INSERT,grant", "PROCEDURE `a``b`.c:EXECUTE"}
	plain := regexp.MustCompile(`^[A-Z0-9_ ,.*()]*$`)
	fuzzing.Run(f, seeds, func(t *testing.T, entry string) {
		object, list, _ := strings.Cut(entry, ":")
		names, err := namesSQL(splitNames(list))
		if sql := names + " ON " + objectSQL(object); err == nil && !plain.MatchString(quotedName.ReplaceAllString(sql, "")) {
			t.Errorf("it became %q", sql)
		}
	})
}
