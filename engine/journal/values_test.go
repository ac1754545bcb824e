package journal

import (
	"encoding/json"
	"math"
	"math/big"
	"reflect"
	"testing"
	"time"

	"pgregory.net/rapid"

	"goplay/internal/base/diag"
	"goplay/internal/base/value"
)

func roundTrip(t interface{ Fatal(...any) }, v value.Value) value.Value {
	text, err := json.Marshal(encode(v))
	if err != nil {
		t.Fatal(err)
	}
	var stored any
	d := decoder{missing: withheld}
	d.err = decodeJSON(text, &stored)
	back := d.value(stored)
	if d.err != nil {
		t.Fatal(d.err)
	}
	return back
}

func anyValue(depth int) *rapid.Generator[value.Value] {
	text := rapid.OneOf(rapid.String(), rapid.Map(rapid.SliceOf(rapid.Byte()), func(raw []byte) string { return string(raw) }), rapid.Just("{{ 6 * 7 }}"))
	return rapid.Custom(func(t *rapid.T) value.Value {
		drawn := text.Draw(t, "text")
		moment := time.Unix(rapid.Int64Range(0, 1<<33).Draw(t, "seconds"), 123456000).UTC()
		choices := []value.Value{
			nil, true, rapid.Int().Draw(t, "int"), rapid.Float64().Draw(t, "float"), math.Inf(-1), 2.0, new(big.Int).Lsh(big.NewInt(-3), 80),
			drawn, value.Unsafe(drawn), value.Bytes(drawn), value.Omit,
			value.Trusted(drawn, diag.Pos{File: "a.yml", Line: 2, Column: 3}), &value.Literal{Text: drawn, Textual: true, Tainted: true},
			value.Date{Time: moment.Truncate(24 * time.Hour)}, value.DateTime{Time: moment},
			value.DateTime{Time: moment.In(time.FixedZone("", -5400)), Zoned: true},
		}
		if depth > 0 {
			items := rapid.SliceOfN(anyValue(depth-1), 1, 3).Draw(t, "items")
			fromHost := &value.Dict{}
			fromHost.Put(value.Unsafe(drawn), items[0])
			choices = append(choices, value.NewList(items...), value.Tuple(items), value.DictOf(drawn, items[0], 7, nil), fromHost)
		}
		return choices[rapid.IntRange(0, len(choices)-1).Draw(t, "kind")]
	})
}

// A host's text has to stay unsafe, and the user's has to stay a template.
func TestValuesComeBackWithTheirTypeAndTrust(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v := anyValue(2).Draw(t, "value")
		back := roundTrip(t, v)
		if value.Repr(back) != value.Repr(v) || reflect.TypeOf(back) != reflect.TypeOf(v) {
			t.Fatalf("got %T %s, want %T %s", back, value.Repr(back), v, value.Repr(v))
		}
		if value.Survey(back) != value.Survey(v) || value.PosOf(back) != value.PosOf(v) || digestOf(back) != digestOf(v) {
			t.Fatalf("%s has other marks, another place or another digest", value.Repr(v))
		}
	})
}

func TestDigestsTellValuesApart(t *testing.T) {
	seen := map[string]value.Value{}
	for _, v := range []value.Value{
		nil, "", "1", 1, 1.0, true, "true", value.NewList(), value.DictOf(), value.NewList("ab", "c"), value.NewList("a", "bc"),
		value.NewList(value.NewList(1), 2), value.NewList(value.NewList(1, 2)), value.DictOf("a", 1), value.NewList("a", 1), value.Omit,
	} {
		if other, taken := seen[digestOf(v)]; taken {
			t.Errorf("%s and %s have one digest", value.Repr(v), value.Repr(other))
		}
		seen[digestOf(v)] = v
	}
}
