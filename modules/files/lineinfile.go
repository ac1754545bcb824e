package files

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/pyregex"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/fileattr"
)

func lineinfileModule() *module.Module {
	return &module.Module{Run: fileattr.Reporting(runLineinfile), Spec: module.Spec{
		Name: "ansible.builtin.lineinfile", Summary: "Add, replace or remove a line of a file.", CheckMode: true,
		Traits: module.Traits{Preview: module.PreviewEdit, Reach: module.ReachPaths, Batchable: true},
		Params: editParams(
			presenceParam("Whether the line should be there."),
			module.Param{Name: "line", Aliases: []string{"value"}, Doc: "The line."},
			module.Param{Name: "regexp", Aliases: []string{"regex"}, Doc: "Finds the line to replace (the last that matches), or the lines to remove."},
			module.Param{Name: "search_string", Doc: "Like `regexp`, but plain text that the line contains."},
			module.Param{Name: "backrefs", Type: module.Bool, Default: false, Doc: "`line` may use the groups of `regexp`, and is never added."},
			module.Param{Name: "insertafter", Doc: "A new line goes after the last line that matches this, or at `EOF`, the default."},
			module.Param{Name: "insertbefore", Doc: "A new line goes before the last line that matches this, or at `BOF`."},
			module.Param{Name: "firstmatch", Type: module.Bool, Default: false, Doc: "Take the first line that matches, not the last."},
			createParam(false),
		),
		Rules: module.Rules{MutuallyExclusive: [][]string{{"insertbefore", "insertafter"}, {"regexp", "search_string"}, {"backrefs", "search_string"}}},
	}}
}

func runLineinfile(ctx context.Context, call *module.Call) (*value.Dict, error) {
	const matchesAll = "The %s is an empty string, which will match every line in the file. This may have unintended " +
		"consequences, such as replacing the last line in the file rather than appending.%s"
	args := call.Args
	if args.Raw("regexp") == "" {
		call.Warnf(matchesAll, "regular expression", " If this is desired, use '^' to match every line in the file and avoid this warning.")
	} else if args.Raw("search_string") == "" {
		call.Warnf(matchesAll, "search string", "")
	}
	file, err := openText(call)
	if err != nil {
		return nil, err
	}
	if args.String("state") == "absent" {
		return removeLines(ctx, file)
	}
	if args.Bool("backrefs") && !args.Given("regexp") {
		return nil, errors.New("regexp is required with backrefs=true")
	}
	if !args.Given("line") {
		return nil, errors.New("line is required with state=present")
	}
	if err := file.ensureCreatable("Destination %s does not exist !"); err != nil {
		return nil, err
	}
	lines, message, err := ensureLine(splitLines(file.text), args)
	if err != nil {
		return nil, err
	}
	return saveLines(ctx, file, lines, value.DictOf("changed", message != "", "msg", message))
}

func saveLines(ctx context.Context, file *textFile, lines []string, result *value.Dict) (*value.Dict, error) {
	text, backup := strings.Join(lines, ""), ""
	if result.True("changed") {
		var err error
		if backup, err = file.save(ctx, text); err != nil {
			return nil, err
		}
	}
	return file.finish(ctx, text, result.Set("backup", backup))
}

// lineSelector is the task's `regexp` or `search_string`, or nil. Ansible matches bytes, so \w and \s are ASCII.
func lineSelector(args module.Args) (*pyregex.Regexp, error) {
	switch {
	case args.Given("regexp"):
		return compilePattern("regexp", args.String("regexp"), pyregex.ASCII)
	case args.Given("search_string"):
		return compilePattern("search_string", pyregex.Escape(args.String("search_string")), pyregex.ASCII)
	}
	return nil, nil
}

// ensureLine returns the new lines and Ansible's message, which is empty if nothing changed.
func ensureLine(lines []string, args module.Args) ([]string, string, error) {
	line, at := args.String("line"), -1
	selector, err := lineSelector(args)
	if selector != nil {
		var match *pyregex.Match
		if at, match, err = findLine(lines, selector, args.Bool("firstmatch")); match != nil && args.Bool("backrefs") {
			line, err = match.Expand(line)
		}
	}
	if err != nil {
		return nil, "", err
	}
	anchor := -1
	if at < 0 {
		if anchor, err = findAnchor(lines, args); err != nil {
			return nil, "", err
		}
		at = findEqual(lines, line, anchor, args.Bool("firstmatch"))
	}
	if at >= 0 {
		if line = strings.TrimSuffix(line, "\n") + "\n"; lines[at] == line {
			return lines, "", nil
		}
		lines[at] = line
		return lines, "line replaced", nil
	}
	if args.Bool("backrefs") {
		return lines, "", nil
	}
	switch {
	case args.String("insertbefore") == "BOF" || args.String("insertafter") == "BOF":
		at = 0
	case anchor < 0:
		if at = len(lines); at > 0 && withoutEnding(lines[at-1]) == lines[at-1] {
			lines[at-1] += "\n"
		}
	case args.Given("insertafter"):
		if at = anchor + 1; at < len(lines) && withoutEnding(lines[at]) == line {
			return lines, "", nil
		}
	default:
		at = anchor
	}
	return slices.Insert(lines, at, line+"\n"), "line added", nil
}

// findAnchor gives the line that `insertafter` or `insertbefore` matches, or -1.
func findAnchor(lines []string, args module.Args) (int, error) {
	param := "insertafter"
	if args.Given("insertbefore") {
		param = "insertbefore"
	}
	pattern := args.String(param)
	if !args.Given(param) || pattern == "BOF" || pattern == "EOF" && param == "insertafter" {
		return -1, nil
	}
	re, err := compilePattern(param, pattern, pyregex.ASCII)
	if err != nil {
		return -1, err
	}
	at, _, err := findLine(lines, re, args.Bool("firstmatch"))
	return at, err
}

// findEqual gives the last line that is the wanted one already, or -1. With firstmatch, Ansible looks no further than
// the anchor.
func findEqual(lines []string, line string, anchor int, first bool) int {
	if first && anchor >= 0 {
		lines = lines[:anchor+1]
	}
	for i, candidate := range slices.Backward(lines) {
		if withoutEnding(candidate) == line {
			return i
		}
	}
	return -1
}

func removeLines(ctx context.Context, file *textFile) (*value.Dict, error) {
	selector, err := lineSelector(file.Args)
	if err != nil {
		return nil, err
	}
	if selector == nil && !file.Args.Given("line") {
		return nil, errors.New("one of line, search_string, or regexp is required with state=absent")
	}
	if !file.exists {
		return value.DictOf("changed", false, "msg", "file not present"), nil
	}
	var kept []string
	found := 0
	for line := range strings.Lines(file.text) {
		unwanted := withoutEnding(line) == file.Args.String("line")
		if selector != nil {
			match, err := selector.Search(line)
			if err != nil {
				return nil, err
			}
			unwanted = match != nil
		}
		if unwanted {
			found++
		} else {
			kept = append(kept, line)
		}
	}
	message := ""
	if found > 0 {
		message = fmt.Sprintf("%d line(s) removed", found)
	}
	return saveLines(ctx, file, kept, value.DictOf("changed", found > 0, "found", found, "msg", message))
}
