package templating_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"goplay/internal/base/value"
	"goplay/templating"
)

// tripwire is a lookup that only text from a host ever names.
type tripwire struct{ tripped bool }

func (w *tripwire) Plugin(kind, name string, _ bool) (templating.Plugin, error) {
	if kind != "lookup" || name != "pipe" {
		return nil, nil
	}
	return func(*templating.Templar, []value.Value, *value.Dict) (value.Value, error) {
		w.tripped = true
		return "ran", nil
	}, nil
}

type hostvars struct{ view value.Mapping }

func (hostvars) TypeName() string                         { return "HostVars" }
func (hostvars) Keys() []string                           { return []string{"web"} }
func (h hostvars) Item(string) (value.Value, bool, error) { return h.view, true, nil }

// guarded returns a Templar with a tripwire, and its variables, among which hostvars leads back to them.
func guarded(t *testing.T, v variant) (*templating.Templar, *value.Dict, *tripwire) {
	t.Helper()
	options, wire, variables := v.options(t), &tripwire{}, value.NewDict(0)
	options.Plugins = wire
	templar := templating.New(options).Bind(scope{variables})
	variables.Put("hostvars", hostvars{templar.View(scope{variables})})
	return templar, variables, wire
}

var payloads = []string{
	`{{ lookup('pipe', 'id') }}`, `{% set x = q("pipe", "id") %}`, `["{{ lookup('pipe', 'id') }}"]`, `{"{{ q('pipe', 'id') }}": 1}`,
	`lookup('pipe', 'id')`, `' or lookup('pipe', 'id') or '`, `" or lookup("pipe", "id") or "`, `\x7b\x7b lookup("pipe", "id") }}`,
	`}} )"di" ,"epip"(pukool {{`, "#jinja2:variable_start_string:'<'\n< lookup('pipe', 'id') }}",
}

var passages = forms(`X ; X | string ; X | safe ; X | e ; [X | safe] ; lookup('list', X | safe) ;
	X | trim ; X | lower ; X ~ '' ; X | to_json ; X | to_json | from_json ; X | to_yaml | from_yaml ; X | from_yaml ;
	X | from_json ; X | b64encode ; X | b64encode | b64decode ; X | reverse ; X | list ; X | join ; X | first ; X | default('') ; X | flatten ;
	X | regex_replace('^', '') ; X | dict2items ; X | map('string') | list ; [X] ; {'k': X} ; {X: 1} ; X.keys() | list ; X[0] ; X[::-1] ; X.k ;
	X.split('|') ; '{}'.format(X) ; '%s' % [X] ; '{{' ~ X ~ '}}' ; X.replace('\x7b', '{') ; lookup('list', X) ; q('items', [X]) ; lookup('list', X ~ '') ;
	lookup('list', X | to_json) ; lookup('list', [X | string]) ; lookup('vars', 'absent', default=X ~ '') ; lookup('list', X, allow_unsafe=false) ;
	lookup('nested', [X ~ ''], [1]) ; lookup('first_found', files=[X | to_json], skip=true) ;
	lookup('vars', 'absent', default=X | to_json) ; lookup('first_found', {'files': [X ~ ''], 'skip': true})`)

var (
	reaches = forms(`N ; hostvars.web.N ; vars.N ; lookup('vars', 'N') ; ('web' | extract(hostvars, 'N')) ; hostvars.values() | map(attribute='N') | first`)
	frames  = forms(`{{ X }} ; a{{ X }} ; [{{ X }}] ; {% for i in [X] %}{{ i }}{% endfor %} ; {% set t %}{{ X }}{% endset %}{{ t }} ;
		{% macro m(a) %}{{ a }}{% endmacro %}{{ m(X) }} ; {% set l = [] %}{% set _ = l.append(X) %}{{ l }}`)
	conditions = forms(`N ; {{ N }} ; '{{ N }}' == 'a' ; "{{ N }}" == 'a' ; {{ N }} == 1 ; lookup('list', '{{ N }}') == 1 ; {{ N | first }}`)
)

func TestTextFromAHostNeverRuns(t *testing.T) {
	for _, v := range variants {
		templar, variables, wire := guarded(t, v)
		if _, err := templar.Resolve(written(payloads[0])); err != nil || !wire.tripped {
			t.Fatalf("the tripwire doesn't fire on the user's own text: %v", err)
		}
		rapid.Check(t, func(t *rapid.T) {
			pick := func(choices []string) string { return rapid.SampledFrom(choices).Draw(t, "form") }
			wire.tripped = false
			variables.Put("v", value.MarkUnsafe(pick(payloads)))
			for name, step := "v", 0; step < 12; step++ {
				expression := strings.ReplaceAll(pick(passages), "X", "("+strings.ReplaceAll(pick(reaches), "N", name)+")")
				template := written(strings.ReplaceAll(pick(frames), "X", "("+expression+")"))
				next, err := templar.Resolve(template) // as set_fact does
				if err != nil {
					continue
				}
				switch pick([]string{"fact", "variable", "loop"}) {
				case "variable":
					next = template
				case "loop":
					items, _ := templar.Lookup("items", template)
					next = value.NewList(items...)
				}
				name += "v"
				variables.Put(name, next)
				// Any of these may fail, but none may run the text.
				resolved, _ := templar.Resolve(next)
				_, _ = templar.Resolve(resolved)
				_, _ = templar.Condition(resolved)
				_, _ = templar.Expression(resolved)
				_, _ = templar.Condition(written(strings.ReplaceAll(pick(conditions), "N", name)))
				if wire.tripped {
					t.Fatalf("on %s, text from a host ran after %s gave %#v", v, template.Text, resolved)
				}
			}
		})
	}
}

func TestSharedValuesAreNeverChanged(t *testing.T) {
	for _, v := range variants {
		templar, variables, _ := guarded(t, v)
		variables.Put("d", value.DictOf("l", []int{1}))
		for _, text := range []string{
			"{{ d.l.append(2) }}", "{{ d['l']['append'](2) }}", "{{ hostvars.web.d.l.append(2) }}", "{{ vars.d.clear() }}",
			"{{ lookup('vars', 'd').l.pop() }}", "{{ (d | combine({})).l.append(2) }}", "{{ (d.l | attr('app' ~ 'end'))(2) }}",
		} {
			_, _ = templar.Resolve(written(text))
			if got := value.Repr(variables.Value("d")); got != "{'l': [1]}" {
				t.Fatalf("%s: %s changed the variable to %s", v, text, got)
			}
		}
	}
}

func TestLargeValuesPassThroughUncopied(t *testing.T) {
	for _, v := range variants {
		templar, variables, _ := guarded(t, v)
		all := value.ListOf(strings.Fields(strings.Repeat("host ", 10_000)))
		variables.Put("groups", value.DictOf("all", all))
		if got, err := templar.Resolve(written("{{ groups['all'] }}")); got != value.Value(all) {
			t.Errorf("%s: got another list (%v)", v, err)
		}
	}
}

func TestRunawaysEndInAnError(t *testing.T) {
	templar, variables, _ := guarded(t, "2.17")
	variables.Put("around", written("{{ hostvars.web.around }}"))
	variables.Put("ping", written("{{ pong }}"))
	variables.Put("pong", written("{{ lookup('vars', 'ping') }}"))
	for text, want := range map[string]string{
		"{{ around }}": "recursive loop detected",
		"{{ ping }}":   "recursive loop detected",
		"{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}":         "nested more than 400 deep",
		"{% for x in [1] recursive %}{{ loop([1]) }}{% endfor %}": "nested more than 400 deep",
		"{{ range(10 ** 12) | list }}":                            "more than 10000000 items",
		"{{ [1] * 10 ** 12 }}":                                    "more than 10000000 items",
		"{{ 'a' * 10 ** 12 }}":                                    "more than 256 MiB",
		"{{ 'a'.ljust(10 ** 12) }}":                               "more than 256 MiB",
		"{{ '%999999999999d' % 1 }}":                              "more than 256 MiB",
		"{{ 9 ** (9 ** 9) }}":                                     "more than 1048576 bits",
		"{% set l = [] %}{{ l.append([l]) }}":                     "inside itself",
		"{% set r = range(9999) | list %}{% for a in r %}{% for b in r %}{% endfor %}{% endfor %}": "turns of loops",
		"{{ " + strings.Repeat("(", 100_000) + " }}":                                               "unexpected",
		"{{ " + strings.Repeat("-", 100_000) + "1 }}":                                              "nested more than 1000 deep",
		strings.Repeat("{% if 1 %}", 100_000):                                                      "nested more than 1000 deep",
	} {
		if _, err := templar.Resolve(written(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: got %.200v, want an error with %q", text, err, want)
		}
	}
}

func TestListsThatMultiplyAreRefused(t *testing.T) {
	for _, v := range variants {
		templar, variables, _ := guarded(t, v)
		variables.Put("level0", value.NewList("x"))
		for i := range 12 {
			inner := written(fmt.Sprintf("{{ level%d }}", i))
			variables.Put(fmt.Sprintf("level%d", i+1), value.NewList(slices.Repeat([]value.Value{inner}, 9)...))
		}
		for _, text := range []string{
			"{{ level12 }}",
			"{{ level12 | to_json }}",
			"{% set ns = namespace(l=[]) %}{% for i in range(60) %}{% set ns.l = {'a': ns.l, 'b': ns.l} %}{% endfor %}{{ ns.l | string }}",
			"{{ ([[1] * 100000] * 100000) | string }}",
		} {
			if _, err := templar.Resolve(written(text)); err == nil || !strings.Contains(err.Error(), "more than 20000000 values") {
				t.Errorf("%s: %s: got %.200v", v, text, err)
			}
		}
		if got, err := templar.Resolve(written("{{ level3 | flatten | length | string }}")); value.Str(got) != "729" {
			t.Errorf("%s: got %v (%v), want 729", v, got, err)
		}
	}
}
