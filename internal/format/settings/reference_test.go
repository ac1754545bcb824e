package settings

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the tables of docs/settings.md")

const (
	referencePage   = "../../../docs/settings.md"
	generatedMarker = "<!-- The rest is generated: go test ./internal/format/settings -update -->\n"
)

func TestReferenceIsCurrent(t *testing.T) {
	page, err := os.ReadFile(referencePage)
	if err != nil {
		t.Fatal(err)
	}
	introduction, _, _ := strings.Cut(string(page), generatedMarker)
	current := introduction + generatedMarker + referenceTables()
	if *update {
		if err := os.WriteFile(referencePage, []byte(current), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if string(page) != current {
		t.Error("docs/settings.md doesn't match the table; run: go test ./internal/format/settings -update")
	}
}

func referenceTables() string {
	var page strings.Builder
	for _, group := range Defaults().table() {
		fmt.Fprintf(&page, "\n## %s\n\n| setting | environment | ansible.cfg | variable | default | notes |\n| --- | --- | --- | --- | --- | --- |\n", group.title)
		for _, r := range group.rows {
			fmt.Fprintf(&page, "| %s | %s | %s | %s | %s | %s |\n", r.name, code(r.variableNames()...), code(r.keyNames()...), code(r.hostVariables...),
				code(strings.ReplaceAll(r.fallback, "{home}", "$ANSIBLE_HOME")), r.notes())
		}
	}
	return page.String()
}

func code(words ...string) string {
	if cmp.Or(words...) == "" {
		return ""
	}
	return "`" + strings.Join(words, "`, `") + "`"
}

func (r row) variableNames() (names []string) {
	for short := range strings.FieldsSeq(r.variables) {
		name, _ := variableName(short)
		names = append(names, name)
	}
	return names
}

func (r row) keyNames() (names []string) {
	for short := range strings.FieldsSeq(r.keys) {
		section, key, _ := keyName(short)
		names = append(names, "["+section+"] "+key)
	}
	return names
}

func (r row) notes() string {
	notes := code(r.flag)
	if r.choices != nil {
		notes += " one of " + code(r.choices...)
	}
	if r.unsupported != "" && r.choices != nil {
		notes += ";"
	}
	return strings.TrimSpace(notes + " " + r.unsupported + r.inert)
}
