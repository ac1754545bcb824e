package output

import (
	"strings"

	"github.com/pmezard/go-difflib/difflib"

	"goplay/internal/base/value"
)

// diffLines renders a result's diffs as the pieces of a unified diff, each with its line ending.
// structured renders a side that is a dict.
func diffLines(diffs []*value.Dict, context int, structured func(*value.Dict) string) (lines []diffLine) {
	note := func(text string) { lines = append(lines, diffLine{plain, text}) }
	for _, diff := range diffs {
		for _, side := range [...][2]string{{"dst", "destination"}, {"src", "source"}} {
			if diff.Has(side[0] + "_binary") {
				note("diff skipped: " + side[1] + " file appears to be binary\n")
			}
		}
		for _, side := range [...][2]string{{"dst", "destination"}, {"src", "source"}} {
			if limit, ok := diff.Get(side[0] + "_larger"); ok {
				note("diff skipped: " + side[1] + " file size is greater than " + value.Str(limit) + "\n")
			}
		}
		if diff.Has("before") && diff.Has("after") {
			lines = append(lines, unifiedDiff(diff, context, structured)...)
		}
		if prepared, ok := diff.Get("prepared"); ok {
			note(value.Str(prepared))
		}
	}
	return lines
}

// DiffText renders diffs as --diff shows them, without colour.
func DiffText(diffs []*value.Dict, context int) string {
	var text strings.Builder
	for _, line := range diffLines(diffs, context, resultText{}.diffSide) {
		text.WriteString(line.text)
	}
	return text.String()
}

type diffLine struct {
	tone tone
	text string
}

func unifiedDiff(diff *value.Dict, context int, structured func(*value.Dict) string) []diffLine {
	side := func(name string) (header string, lines []string) {
		header = name
		if given, ok := diff.Get(name + "_header"); ok {
			header += ": " + value.Str(given)
		}
		switch content := diff.Value(name).(type) {
		case nil:
		case *value.Dict:
			lines = value.SplitLines(structured(content), true)
		case value.Bytes:
			lines = value.SplitLines(string(content), true)
		default:
			lines = value.SplitLines(value.Str(content), true)
		}
		if last := len(lines) - 1; last >= 0 && !strings.HasSuffix(lines[last], "\n") {
			lines[last] += "\n\\ No newline at end of file\n"
		}
		return header, lines
	}
	request := difflib.UnifiedDiff{Context: context}
	request.FromFile, request.A = side("before")
	request.ToFile, request.B = side("after")
	return unifiedLines(request)
}

func unifiedLines(d difflib.UnifiedDiff) (lines []diffLine) {
	add := func(t tone, mark string, texts ...string) {
		for _, text := range texts {
			lines = append(lines, diffLine{t, mark + text})
		}
	}
	for _, hunk := range difflib.NewMatcher(d.A, d.B).GetGroupedOpCodes(d.Context) {
		if lines == nil {
			add(removedTone, "--- ", d.FromFile+"\n")
			add(addedTone, "+++ ", d.ToFile+"\n")
		}
		first, last := hunk[0], hunk[len(hunk)-1]
		add(hunkTone, "@@ ", "-"+hunkRange(first.I1, last.I2)+" +"+hunkRange(first.J1, last.J2)+" @@\n")
		for _, op := range hunk {
			if op.Tag == 'e' {
				add(plain, " ", d.A[op.I1:op.I2]...)
			} else {
				add(removedTone, "-", d.A[op.I1:op.I2]...)
				add(addedTone, "+", d.B[op.J1:op.J2]...)
			}
		}
	}
	if lines != nil {
		add(plain, "", "\n")
	}
	return lines
}

func hunkRange(start, end int) string {
	switch end - start {
	case 0:
		return value.Str(start) + ",0"
	case 1:
		return value.Str(end)
	}
	return value.Str(start+1) + "," + value.Str(end-start)
}

func isLineBreak(r rune) bool {
	return r >= '\n' && r <= '\r' || r >= 0x1c && r <= 0x1e || r == 0x85 || r == 0x2028 || r == 0x2029
}

// printDiff calls before if there is anything to print.
func (c *Console) printDiff(lines []diffLine, before func()) {
	var painted, logged strings.Builder
	for _, line := range lines {
		painted.WriteString(c.paint(false, line.tone, line.text))
		logged.WriteString(line.text)
	}
	if logged.Len() > 0 {
		before()
		c.printPainted(painted.String(), logged.String())
	}
}
