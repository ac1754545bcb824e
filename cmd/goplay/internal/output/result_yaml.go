package output

import (
	"strings"
	"unicode"

	"goplay/internal/base/value"
	"goplay/internal/format/yamlout"
)

// yamlResult renders a result under its status line. A readable one gives up exactness for block scalars.
func yamlResult(data *value.Dict, readable bool) string {
	if !readable {
		return "\n" + indentLines(yamlText(data, yamlout.Options{Indent: 2}, false), "    ", false)
	}
	return "\n" + indentLines(yamlText(omitLines(data), yamlout.Options{Indent: 4}, true), "    ", false)
}

func headlineResult(data *value.Dict) string {
	headline := ""
	for _, key := range [...]string{"changed", "skipped"} {
		if flag, ok := data.Get(key); ok {
			headline += key + "=" + strings.ToLower(value.Str(flag)) + " "
		}
	}
	if data = without(data, "changed", "skipped"); data.Len() == 0 {
		return headline
	}
	return headline + strings.TrimRightFunc(indentLines("\n"+wideYAML(omitLines(data)), "  ", true)[2:], unicode.IsSpace)
}

func wideYAML(data *value.Dict) string {
	return yamlText(data, yamlout.Options{Indent: 2, Width: 1000}, true)
}

// omitLines hides the second copy of a command's output.
func omitLines(data *value.Dict) *value.Dict {
	for _, stream := range [...]string{"stdout", "stderr"} {
		if data.Has(stream) && data.Has(stream+"_lines") {
			data = data.Copy().Set(stream+"_lines", "<omitted>")
		}
	}
	return data
}

func yamlText(data *value.Dict, options yamlout.Options, readable bool) string {
	v := value.Plain(value.MapSecrets(data, sealIfWrapped))
	options.AllowUnicode, options.SortKeys = true, true
	options.AsBlock = func(text string) (string, bool) {
		isBlock := strings.ContainsFunc(text, isLineBreak)
		if readable && strings.Contains(text, "\n") {
			text = fitForBlock(text)
		}
		return text, isBlock
	}
	text, err := yamlout.Dump(v, options)
	if err != nil {
		return jsonText(data, value.JSONOptions{}) + "\n" // JSON is YAML too
	}
	return text
}

func sealIfWrapped(secret value.Value) value.Value {
	if sealed := value.WrappedSecret(secret); sealed != nil {
		return sealed
	}
	return secret
}

// fitForBlock removes from text of several lines whatever would force it into quotes.
func fitForBlock(text string) string {
	lines := strings.Split(strings.TrimRightFunc(text, unicode.IsSpace), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(printableLine(line), " ")
	}
	return strings.Join(lines, "\n")
}

// printableLine expands tabs and drops control characters.
func printableLine(line string) string {
	var out []rune
	for _, r := range line {
		if r == '\t' {
			out = append(out, []rune(strings.Repeat(" ", 8-len(out)%8))...)
		} else if !unicode.IsControl(r) && r != '\ufeff' {
			out = append(out, r)
		}
	}
	return string(out)
}

func indentLines(text, prefix string, evenBlank bool) string {
	var out strings.Builder
	for _, line := range value.SplitLines(text, true) {
		if evenBlank || strings.TrimSpace(line) != "" {
			out.WriteString(prefix)
		}
		out.WriteString(line)
	}
	return out.String()
}
