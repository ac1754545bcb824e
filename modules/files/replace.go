package files

import (
	"context"
	"fmt"

	"goplay/internal/base/value"
	"goplay/internal/py/pyregex"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/fileattr"
)

func replaceModule() *module.Module {
	return &module.Module{Run: fileattr.Reporting(runReplace), Spec: module.Spec{
		Name: "ansible.builtin.replace", Summary: "Replace every match of a pattern in a file.", CheckMode: true,
		Traits: module.Traits{Preview: module.PreviewEdit, Reach: module.ReachPaths, Batchable: true},
		Params: editParams(
			module.Param{Name: "regexp", Required: true, Doc: "What to replace. `^` and `$` match at each line."},
			module.Param{Name: "replace", Default: "", Doc: "The replacement, which may use groups as `\\1` or `\\g<name>`."},
			module.Param{Name: "after", Doc: "Only replace after the first match of this. Its `.` matches a newline."},
			module.Param{Name: "before", Doc: "Only replace before a match of this. Its `.` matches a newline."},
		),
	}}
}

func runReplace(ctx context.Context, call *module.Call) (*value.Dict, error) {
	file, err := openText(call)
	if err != nil {
		return nil, err
	}
	if err := file.ensureCreatable("Path %s does not exist !"); err != nil {
		return nil, err
	}
	result := value.DictOf("rc", 0, "changed", false, "msg", "")
	start, end := 0, len(file.text)
	if pattern := sectionPattern(call.Args.String("after"), call.Args.String("before")); pattern != "" {
		re, err := compilePattern("after or before", pattern, pyregex.DotAll)
		if err != nil {
			return nil, err
		}
		match, err := re.Search(file.text)
		if match == nil {
			return result.Set("msg", "Pattern for before/after params did not match the given file: "+pattern), err
		}
		section := re.GroupIndex("subsection")
		start, end = match.Start(section), match.End(section)
	}
	re, err := compilePattern("regexp", call.Args.String("regexp"), pyregex.Multiline)
	if err != nil {
		return nil, err
	}
	replaced, count, err := re.Sub(call.Args.String("replace"), file.text[start:end], 0)
	if err != nil {
		return nil, fmt.Errorf("Unable to process replace due to error: %w", err)
	}
	if text := file.text[:start] + replaced + file.text[end:]; text != file.text {
		result.Set("changed", true).Set("msg", fmt.Sprintf("%d replacements made", count))
		if call.Diff {
			result.Set("diff", value.DictOf("before_header", file.path, "before", file.text, "after_header", file.path, "after", text))
		}
		backup, err := file.save(ctx, text)
		if err != nil {
			return nil, err
		}
		if backup != "" {
			result.Set("backup_file", backup)
		}
	}
	if err := file.applyAttributes(ctx, result, nil); err != nil {
		return nil, err
	}
	return result, nil
}

// sectionPattern shows in a message, so its shape is Ansible's.
func sectionPattern(after, before string) string {
	switch {
	case after != "" && before != "":
		return after + "(?P<subsection>.*?)" + before
	case after != "" || before != "":
		return after + "(?P<subsection>.*)" + before
	}
	return ""
}
