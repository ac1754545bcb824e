package moduledocs

import (
	"fmt"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/format/yamlout"
	"goplay/internal/sdk/module"
)

const terminalWidth = 100

// Index lists every module with its summary, for a terminal.
func Index() string {
	var page strings.Builder
	for _, spec := range All() {
		fmt.Fprintf(&page, "%-24s %s\n", spec.ShortName(), spec.Summary)
	}
	return page.String()
}

// Text describes one module, for a terminal.
func Text(spec *module.Spec) string {
	var page strings.Builder
	page.WriteString(spec.ShortName() + "\n" + wrap(strings.Join(notes(spec), " "), "  "))
	for _, e := range entries(spec.Params, "") {
		fmt.Fprintf(&page, "\n  %s (%s)\n%s", e.name, e.kind, wrap(e.description(), "      "))
	}
	page.WriteString("\nExample\n\n")
	for line := range strings.Lines(exampleText(spec)) {
		page.WriteString("  " + line)
	}
	for i, e := range returnsOf(spec) {
		if i == 0 {
			page.WriteString("\nReturn values, besides `changed` and `failed`\n")
		}
		fmt.Fprintf(&page, "\n  %s (%s)\n%s", e.name, e.kind, wrap(e.doc, "      "))
	}
	return page.String()
}

// Snippet is a task with each of the module's parameters left to fill in.
func Snippet(spec *module.Spec) string {
	var page strings.Builder
	name, _ := yamlout.Dump(value.DictOf("name", strings.TrimSuffix(spec.Summary, ".")), yamlout.Options{Width: -1}) // text always fits
	fmt.Fprintf(&page, "- %s  %s:\n", name, spec.ShortName())
	for _, p := range spec.Params {
		if isInternal(&p) {
			continue
		}
		required := ""
		if p.Required {
			required = "(required) "
		}
		fmt.Fprintf(&page, "      %-22s # %s%s\n", p.Name+":", required, p.Doc)
	}
	return page.String()
}

// Table lists names with their summaries, in two columns.
func Table(summaries *value.Dict) string {
	width := 0
	for name := range summaries.Named() {
		width = max(width, len(name))
	}
	var lines []string
	for _, name := range slices.Sorted(slices.Values(summaries.Names())) {
		lines = append(lines, fmt.Sprintf("%-*s %s", width, name, summaries.Text(name)))
	}
	return strings.Join(lines, "\n")
}

func wrap(text, indent string) string {
	var wrapped strings.Builder
	line := indent
	for word := range strings.FieldsSeq(text) {
		if line != indent && len(line)+len(word) > terminalWidth {
			wrapped.WriteString(strings.TrimRight(line, " ") + "\n")
			line = indent
		}
		line += word + " "
	}
	return wrapped.String() + strings.TrimRight(line, " ") + "\n"
}

// Markdown is docs/modules.md.
func Markdown() string {
	var page strings.Builder
	page.WriteString("# Modules\n\n`make docs` generates this page from the modules' declarations, and `goplay doc MODULE` prints one of its sections,\nwith an example and the return values.\n\n")
	var links []string
	for _, spec := range All() {
		links = append(links, fmt.Sprintf("[%s](#%[1]s)", spec.ShortName()))
	}
	page.WriteString(wrap(strings.Join(links, ", "), ""))
	for _, spec := range All() {
		fmt.Fprintf(&page, "\n## %s\n\n%s\n", spec.ShortName(), strings.Join(notes(spec), " "))
		for i, e := range entries(spec.Params, "") {
			if i == 0 {
				page.WriteString("\n| parameter | type | meaning |\n| --- | --- | --- |\n")
			}
			fmt.Fprintf(&page, "| `%s` | %s | %s |\n", e.name, e.kind, strings.ReplaceAll(e.description(), "|", `\|`))
		}
	}
	return page.String()
}
