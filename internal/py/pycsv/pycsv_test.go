package pycsv

import (
	"reflect"
	"slices"
	"testing"
)

// The rows are what Python's csv.reader gives.
func TestRows(t *testing.T) {
	for text, want := range map[string][][]string{
		"a,b\n\nc,\r\n,":       {{"a", "b"}, {"c", ""}, {"", ""}},
		"\"a\"b,c\nd,e\n":      {{"ab", "c"}, {"d", "e"}},
		"\"a \"\"b\"\", c\",d": {{"a \"b\", c", "d"}},
		"a\"b,\"c\nd\",e\n":    {{"a\"b", "c\nd", "e"}},
		"\"open,a\nb":          {{"open,a\nb"}},
		"\"\"\n\"\",\"\"\"\"":  {{""}, {"", "\""}},
		" \"a\",b\rc":          {{" \"a\"", "b"}, {"c"}},
	} {
		if got := slices.Collect(Rows(text, ",")); !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
