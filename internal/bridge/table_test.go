package bridge

import (
	"strings"
	"testing"
)

func TestOnlyATableThatIsWrittenOutIsReadWithoutPython(t *testing.T) {
	const opening, computed = "class FilterModule:\n    def filters(self):\n        ", "computed"
	for body, want := range map[string]string{
		`return {"a": f, 'b': lambda v: {"c": (v, 1)},}`:     "a b",
		"'''The filters.'''\nreturn {\n# 'x': f,\n'a': f}":   "a",
		"return {'a': f}\ndef f(v): pass":                    "a",
		"return {}":                                          "",
		"return {'a': f, **more}":                            computed,
		"return {'a' + 'b': f}":                              computed,
		"return {name: f for name in names}":                 computed,
		"return {'a': f} | more":                             computed,
		"return dict(a=f)":                                   computed,
		"table = {'a': f}\nreturn table":                     computed,
		"return {'a': f}\ndef g(): FilterModule.filters = h": computed,
		"return {'a': f":                                     computed,
	} {
		names, written := writtenTable(opening+body, "filter")
		got := strings.Join(names, " ")
		if !written {
			got = computed
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", body, got, want)
		}
	}
}
