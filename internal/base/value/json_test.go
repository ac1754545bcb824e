package value

import "testing"

// The results are those of Python's json.dumps(json.loads(text)).
func TestJSONRoundTrip(t *testing.T) {
	for _, c := range [][2]string{
		{`{"b": 1, "a": [1.0, 1e3, -0, NaN, -Infinity], "b": null}`, `{"b": null, "a": [1.0, 1000.0, 0, NaN, -Infinity]}`},
		{`123456789012345678901234567890`, `123456789012345678901234567890`},
		{`"é\ud83d\ude00\udcff\/\u007f\n"`, `"\u00e9\ud83d\ude00\udcff/\u007f\n"`},
		{`[{}, []]`, `[{}, []]`},
		{`[1,]`, `Expecting value: line 1 column 4 (char 3)`},
		{`{"a" 1}`, `Expecting ':' delimiter: line 1 column 6 (char 5)`},
		{`01`, `Extra data: line 1 column 2 (char 1)`},
		{`"a`, `Unterminated string starting at: line 1 column 1 (char 0)`},
		{`{"é": x}`, `Expecting value: line 1 column 7 (char 6)`},
	} {
		v, err := ParseJSON([]byte(c[0]))
		got, _ := JSON(v, JSONOptions{ASCII: true})
		if err != nil {
			got = err.Error()
		}
		if got != c[1] {
			t.Errorf("%s: got %s, want %s", c[0], got, c[1])
		}
	}
}
