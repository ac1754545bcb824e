package sqltext

import (
	"testing"

	"goplay/internal/base/value"
)

func quoted(v value.Value) (string, error) { return Quote(value.Str(v), "'"), nil }

func TestFill(t *testing.T) {
	for _, c := range []struct {
		query     string
		arguments value.Value
		want      string
	}{
		{"LIKE 'a%' AND %s", nil, "LIKE 'a%' AND %s"},
		{"%s %% %s", value.NewList("%s", "it's"), "'%s' % 'it''s'"},
		{"%(b)s%(a)s%(b)s", value.DictOf("a", 1, "b", "%(a)s", "spare", 2), "'%(a)s''1''%(a)s'"},
	} {
		if got, err := Fill(c.query, c.arguments, quoted); got != c.want || err != nil {
			t.Errorf("%s: got %s, %v", c.query, got, err)
		}
	}
}

func TestFillRefusesWhatPythonRefuses(t *testing.T) {
	one := value.NewList(1)
	for query, arguments := range map[string]value.Value{
		"none": one, "%s %s": one, "%d": one, "%s 5%": one, "%(a)s": one, "%(b)s": value.DictOf("a", 1), "%(a": value.DictOf("a", 1),
	} {
		if got, err := Fill(query, arguments, quoted); err == nil {
			t.Errorf("%s gave %s", query, got)
		}
	}
}
