package jmespath

import (
	"testing"

	"goplay/internal/base/value"
	"goplay/internal/testkit/fuzzing"
)

// FuzzSearch holds any expression to an answer or an error, and to leaving its data as it was.
func FuzzSearch(f *testing.F) {
	seeds := []string{
		"hosts[?port > `80`].name | [0]", "hosts[::-1].{n: name, t: tags[]}", "sort_by(hosts, &port)[*].tags[1:]",
		"merge(@, {a: 'b'}).*", `join(', ', keys(@)) || !"empty"`, "reverse(hosts)[-1] == max_by(hosts, &port)",
	}
	const document = `{"hosts": [{"name": "é", "port": 443, "tags": [["a"], "b"]}, {"name": "z", "port": 1.5}], "empty": null}`
	fuzzing.Run(f, seeds, func(t *testing.T, expression string) {
		data, err := value.ParseJSON([]byte(document))
		if err != nil {
			t.Fatal(err)
		}
		before := value.Repr(data)
		_, _ = Search(expression, data) // most are refused
		if after := value.Repr(data); after != before {
			t.Errorf("%q changed its data to %s", expression, after)
		}
	})
}
