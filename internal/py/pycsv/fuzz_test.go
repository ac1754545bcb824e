package pycsv

import (
	"encoding/csv"
	"reflect"
	"slices"
	"strings"
	"testing"

	"goplay/internal/testkit/fuzzing"
)

// FuzzRows holds the reader to agreeing with encoding/csv on all that the latter takes.
func FuzzRows(f *testing.F) {
	fuzzing.Run(f, []string{"a,\"b \"\"c\"\",\nd\",\n\n e,\"\"\n"}, func(t *testing.T, text string) {
		got := slices.Collect(Rows(text, ","))
		strict := csv.NewReader(strings.NewReader(text))
		strict.FieldsPerRecord = -1
		want, err := strict.ReadAll()
		// Only Python ends a line at a carriage return alone.
		if err == nil && !strings.Contains(text, "\r") && !reflect.DeepEqual(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
