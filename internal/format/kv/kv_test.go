package kv

import (
	"strings"
	"testing"

	"goplay/internal/base/value"
	"goplay/internal/testkit/fuzzing"
)

// The results are those of ansible-core 2.17.
func TestParse(t *testing.T) {
	for _, c := range []struct {
		text     string
		freeForm bool
		want     string
	}{
		{`a=b c="d e" f='g'`, false, `{'a': 'b', 'c': 'd e', 'f': 'g'}`},
		{`a={{ x | y("a b") }} b={% if a %} c {% endif %}`, false, `{'a': '{{ x | y("a b") }}', 'b': '{% if a %}', '_raw_params': 'c {% endif %}'}`},
		{`a=x\ny c=\x41\u00e9 d=\101 e=\q f=\\n`, false, `{'a': 'x\ny', 'c': 'Aé', 'd': '\\101', 'e': '\\q', 'f': '\\n'}`},
		{`a\=b a\=b=c =x y= =`, false, `{'a\\=b': 'c', 'y': '', '_raw_params': 'a=b =x ='}`},
		{`a="b\" c" d=e`, false, `{'a': 'b" c', 'd': 'e'}`},
		{"echo  a   b creates=x  c", true, `{'creates': 'x', '_raw_params': 'echo  a   b c'}`},
		{"echo a\n  b \n\nc\n", true, `{'_raw_params': 'echo a\n  b \n\nc\n'}`},
		{"echo a \\\n b", true, `{'_raw_params': 'echo a b'}`},
		{"echo a\\\n b", true, `{'_raw_params': 'echo a\\\nb'}`},
		{"{{ a==b }} x", true, `{'_raw_params': '{{ a==b }} x'}`},
		{`echo "a`, true, ""},
		{`echo ${#a} b`, true, ""},
	} {
		args, err := Parse(&value.Literal{Text: c.text}, c.freeForm)
		if (err != nil) != (c.want == "") || err == nil && value.Repr(args) != c.want {
			t.Errorf("%q: got %s, %v; want %s", c.text, value.Repr(args), err, c.want)
		}
	}
}

// Splitting moves only white space and line continuations.
func FuzzParse(f *testing.F) {
	seeds := []string{"a=b c=\"d e\" {{ f }} \\\n g\\x4", `echo 'a=b' {% if c %}d{% endif %} {# e #} chdir=/f\=g creates="\u00e9\N{DASH}\101"`}
	fuzzing.Run(f, seeds, func(t *testing.T, text string) {
		visible := strings.NewReplacer(" ", "", "\n", "", `\`, "").Replace
		words, balanced := Split(text)
		if visible(join(words)) != visible(text) {
			t.Errorf("split into %q", words)
		}
		for _, freeForm := range []bool{false, true} {
			if _, err := Parse(&value.Literal{Text: text}, freeForm); (err == nil) != balanced {
				t.Errorf("balanced is %t, but the error is %v", balanced, err)
			}
		}
	})
}
