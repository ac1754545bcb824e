package files

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/pyregex"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/fileattr"
)

func blockinfileModule() *module.Module {
	return &module.Module{Run: fileattr.Reporting(runBlockinfile), Spec: module.Spec{
		Name: "ansible.builtin.blockinfile", Summary: "Keep a block of text between two marker lines of a file.", CheckMode: true,
		Traits: module.Traits{Preview: module.PreviewEdit, Reach: module.ReachPaths, Batchable: true},
		Params: editParams(
			presenceParam("Whether the block should be there."),
			module.Param{Name: "block", Default: "", Aliases: []string{"content"}, Doc: "The text. An empty one removes the block."},
			module.Param{Name: "marker", Default: "# {mark} ANSIBLE MANAGED BLOCK", Doc: "The line around the block."},
			module.Param{Name: "marker_begin", Default: "BEGIN", Doc: "Stands for `{mark}` in the opening marker."},
			module.Param{Name: "marker_end", Default: "END", Doc: "Stands for `{mark}` in the closing marker."},
			module.Param{Name: "insertafter", Doc: "A new block goes after the last line that matches this, or at `EOF`, the default."},
			module.Param{Name: "insertbefore", Doc: "A new block goes before the last line that matches this, or at `BOF`."},
			module.Param{Name: "prepend_newline", Type: module.Bool, Default: false, Doc: "Keep a blank line before the block."},
			module.Param{Name: "append_newline", Type: module.Bool, Default: false, Doc: "Keep a blank line after the block."},
			createParam(false),
		),
		Rules: module.Rules{MutuallyExclusive: [][]string{{"insertbefore", "insertafter"}}},
	}}
}

func runBlockinfile(ctx context.Context, call *module.Call) (*value.Dict, error) {
	file, err := openText(call)
	if err != nil {
		return nil, err
	}
	if err := file.ensureCreatable("Path %s does not exist !"); err != nil {
		return nil, err
	}
	present := call.Args.String("state") == "present"
	if !present && !file.exists {
		return value.DictOf("changed", false, "msg", "File "+file.path+" not present"), nil
	}
	text, err := placeBlock(file.text, call.Args, present)
	if err != nil {
		return nil, err
	}
	result := value.DictOf("changed", true, "msg", "Block inserted")
	switch {
	case !file.exists:
		result.Set("msg", "File created")
	case text == file.text:
		return file.finish(ctx, text, result.Set("changed", false).Set("msg", ""))
	case !present || call.Args.String("block") == "":
		result.Set("msg", "Block removed")
	}
	backup, err := file.save(ctx, text)
	if err != nil {
		return nil, err
	}
	if backup != "" {
		result.Set("backup_file", backup)
	}
	return file.finish(ctx, text, result)
}

// anyLine ends at a lone carriage return too, unlike a line of lineinfile.
var anyLine = regexp.MustCompile(`[^\r\n]*(\r\n|\r|\n)|[^\r\n]+`)

// markerLine reads the backslashes of a mark as those of a replacement, as Ansible does.
func markerLine(args module.Args, param string) (string, error) {
	placeholder, err := pyregex.Compile(`\{mark\}`, 0)
	if err != nil {
		return "", err
	}
	line, _, err := placeholder.Sub(args.String(param), args.String("marker"), 0)
	if err != nil {
		return "", fmt.Errorf("%s is not a valid replacement: %w", param, err)
	}
	return line + "\n", nil
}

func placeBlock(text string, args module.Args, present bool) (string, error) {
	opening, err := markerLine(args, "marker_begin")
	if err != nil {
		return "", err
	}
	closing, err := markerLine(args, "marker_end")
	if err != nil {
		return "", err
	}
	lines := anyLine.FindAllString(text, -1)
	start, end := lastIndex(lines, opening), lastIndex(lines, closing)
	at := min(start, end)
	if at >= 0 {
		lines = slices.Delete(lines, at, max(start, end)+1)
	} else if at, err = blockPosition(text, lines, args); err != nil {
		return "", err
	}
	before, after := strings.Join(lines[:at], ""), strings.Join(lines[at:], "")
	if before != "" && !strings.HasSuffix(before, "\n") {
		before += "\n"
	}
	if !present {
		return before + after, nil
	}
	if args.Bool("prepend_newline") && at > 0 && lines[at-1] != "\n" {
		before += "\n"
	}
	if args.Bool("append_newline") && after != "" && after[0] != '\n' {
		after = "\n" + after
	}
	if block := args.String("block"); block != "" {
		before += opening + strings.TrimSuffix(block, "\n") + "\n" + closing
	}
	return before + after, nil
}

func lastIndex(lines []string, wanted string) int {
	for i, line := range slices.Backward(lines) {
		if line == wanted {
			return i
		}
	}
	return -1
}

// blockPosition gives the index of the line before which a new block goes.
func blockPosition(text string, lines []string, args module.Args) (int, error) {
	param, offset := "insertafter", 1
	if args.Given("insertbefore") {
		param, offset = "insertbefore", 0
	}
	pattern := args.String(param)
	if param == "insertbefore" && pattern == "BOF" {
		return 0, nil
	} else if !args.Given(param) || param == "insertafter" && pattern == "EOF" {
		return len(lines), nil
	}
	re, err := compilePattern(param, pattern, pyregex.ASCII)
	if err != nil {
		return 0, err
	}
	at := -1
	if !setsMultiline(pattern) {
		at, _, err = findLine(lines, re, false)
	} else if match, failure := re.Search(text); match == nil {
		err = failure
	} else if param == "insertafter" {
		at = strings.Count(text[:match.End(0)], "\n")
	} else {
		at = strings.Count(text[:match.Start(0)], "\n")
	}
	if at < 0 {
		return len(lines), err
	}
	return min(at+offset, len(lines)), err
}

// setsMultiline reports whether a pattern starts with flags such as (?m), which make it search the whole file.
func setsMultiline(pattern string) bool {
	rest, found := strings.CutPrefix(pattern, "(?")
	flags, _, _ := strings.Cut(rest, ")")
	return found && strings.Trim(flags, "aiLmsux") == "" && strings.Contains(flags, "m")
}
