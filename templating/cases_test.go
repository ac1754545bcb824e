package templating_test

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var record = flag.Bool("record", false, "rewrite the outcomes in testdata/cases from real Ansible")

// A tableCase is a line of a file in testdata/cases, with ⏎ for a line feed. The indented lines after it give its
// outcome: "=> OUTCOME" on the first variant, and "VARIANT => OUTCOME" where another differs. "not VARIANT…: why"
// marks a deliberate difference.
type tableCase struct {
	line, except string
	outcomes     map[variant]string
}

func (c *tableCase) isComment() bool { return c.line == "" || strings.HasPrefix(c.line, "# ") }
func (c *tableCase) text() string {
	return strings.NewReplacer("⏎", "\n", "␍", "\r").Replace(c.line)
}

func (c *tableCase) appliesTo(v variant) bool {
	excepted, _, _ := strings.Cut(c.except, ":")
	return !c.isComment() && !slices.Contains(strings.Fields(excepted), string(v))
}

func (c *tableCase) expected(v variant) string {
	if outcome, ok := c.outcomes[v]; ok {
		return outcome
	}
	return c.outcomes[variants[0]]
}

func (c *tableCase) String() string {
	text := c.line + "\n"
	if c.except != "" {
		text += "\tnot " + c.except + "\n"
	}
	for i, v := range variants {
		if outcome := c.expected(v); i == 0 && !c.isComment() {
			text += "\t=> " + outcome + "\n"
		} else if c.appliesTo(v) && outcome != c.expected(variants[0]) {
			text += "\t" + string(v) + " => " + outcome + "\n"
		}
	}
	return text
}

type table struct {
	path  string
	cases []*tableCase
}

func readTables(t testing.TB) (tables []table) {
	t.Helper()
	paths, _ := filepath.Glob("testdata/cases/*.txt")
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		var cases []*tableCase
		for line := range strings.SplitSeq(strings.TrimSuffix(string(content), "\n"), "\n") {
			if except, ok := strings.CutPrefix(line, "\tnot "); ok {
				cases[len(cases)-1].except = except
			} else if outcome, ok := strings.CutPrefix(line, "\t=> "); ok {
				cases[len(cases)-1].outcomes[variants[0]] = outcome
			} else if v, outcome, _ := strings.Cut(line, " => "); strings.HasPrefix(line, "\t") {
				cases[len(cases)-1].outcomes[variant(v[1:])] = outcome
			} else {
				cases = append(cases, &tableCase{line: line, outcomes: map[variant]string{}})
			}
		}
		tables = append(tables, table{path, cases})
	}
	if len(tables) == 0 {
		t.Fatal("no tables of cases")
	}
	return tables
}

func casesFor(tables []table, v variant) (cases []*tableCase) {
	for _, table := range tables {
		for _, c := range table.cases {
			if c.appliesTo(v) {
				cases = append(cases, c)
			}
		}
	}
	return cases
}

func TestCases(t *testing.T) {
	tables := readTables(t)
	for _, v := range variants {
		templar := v.templar(t)
		for _, c := range casesFor(tables, v) {
			if got, err := outcome(templar, c.text()); got != c.expected(v) {
				t.Errorf("%s: %s\n got %s (%v)\nwant %s", v, c.line, got, err, c.expected(v))
			} else if err != nil && strings.Contains(err.Error(), "which is a bug") {
				t.Errorf("%s: %s: %v", v, c.line, err)
			}
		}
	}
}

func TestConformCases(t *testing.T) {
	if *ansibleDirs == "" {
		t.Skip("run by `make conform-templates`")
	}
	tables := readTables(t)
	for _, v := range variants {
		cases := casesFor(tables, v)
		texts := make([]string, len(cases))
		for i, c := range cases {
			texts[i] = c.text()
		}
		outcomes := v.askAnsible(t, texts)
		if outcomes == nil && *record {
			t.Fatalf("recording needs Ansible %s", v)
		}
		t.Logf("%s: %d cases asked", v, len(outcomes))
		for i, got := range outcomes {
			if *record {
				cases[i].outcomes[v] = got
			} else if got != cases[i].expected(v) {
				t.Errorf("Ansible %s: %s\n got %s\nwant %s", v, cases[i].line, got, cases[i].expected(v))
			}
		}
	}
	for i := 0; *record && i < len(tables); i++ {
		var content strings.Builder
		for _, c := range tables[i].cases {
			content.WriteString(c.String())
		}
		if err := os.WriteFile(tables[i].path, []byte(content.String()), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}
