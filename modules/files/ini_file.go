package files

import (
	"context"
	"errors"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/pypath"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/fileattr"
	"goplay/modules/internal/hostfs"
)

func boolParam(name string, byDefault any, doc string) module.Param {
	return module.Param{Name: name, Type: module.Bool, Default: byDefault, Doc: doc}
}

func iniFileModule() *module.Module {
	one := module.Param{Name: "value", Doc: "The option's value."}
	several := module.Param{Name: "values", Type: module.List, Elements: module.Str, Doc: "Several values, each on a line of its own."}
	oneOrSeveral := module.Rules{MutuallyExclusive: [][]string{{"value", "values"}}}
	return &module.Module{Run: fileattr.Reporting(runIniFile), Spec: module.Spec{
		Name: "community.general.ini_file", Summary: "Set or remove an option or a section of an INI file.", CheckMode: true,
		Traits: module.Traits{Preview: module.PreviewEdit, Reach: module.ReachPaths, Batchable: true},
		Params: fileattr.Params(
			module.Param{Name: "path", Type: module.Path, Required: true, Aliases: []string{"dest"}, Doc: "The file to edit."},
			module.Param{Name: "section", Doc: "The section. Without one, the option goes before the first."},
			module.Param{Name: "section_has_values", Type: module.List, Elements: module.Dict, Rules: oneOrSeveral,
				Options: []module.Param{{Name: "option", Required: true, Doc: "An option that the section must have."}, one, several},
				Doc:     "Chooses among sections of the same name."},
			module.Param{Name: "option", Doc: "The option. Without one, the task is about the whole section."},
			one, several, presenceParam("Whether the option or section should be there."),
			boolParam("exclusive", true, "Also replace or remove the option's lines that have other values."),
			boolParam("allow_no_value", false, "Allow an option without `=` and a value."),
			boolParam("no_extra_spaces", false, "Write no spaces around `=`."),
			boolParam("ignore_spaces", false, "Leave a line that differs only in the spaces around `=`."),
			boolParam("modify_inactive_option", true, "Reuse a line on which the option is commented out."),
			boolParam("follow", false, "Write through a link at `path` rather than replace it."),
			createParam(true), backupParam(),
		),
		Rules: oneOrSeveral,
	}}
}

func runIniFile(ctx context.Context, call *module.Call) (*value.Dict, error) {
	args := call.Args
	ini := &iniEdit{args: args, option: args.String("option"), values: iniValues(args.Values)}
	if args.String("state") == "present" && !args.Bool("allow_no_value") && len(ini.values) == 0 {
		return nil, errors.New("Parameter 'value(s)' must be defined if state=present and allow_no_value=False.")
	}
	file, err := openText(call)
	if err != nil {
		return nil, err
	}
	if err := file.ensureCreatable("Destination %s does not exist!"); err != nil {
		return nil, err
	}
	before := strings.ReplaceAll(strings.TrimPrefix(file.text, "\ufeff"), "\r\n", "\n")
	after, message := ini.apply(splitLines(strings.TrimSuffix(before, "\n") + "\n"))
	changed := message != "OK" || before != "" && after != before
	result := value.DictOf("changed", changed, "diff", fileattr.ContentDiff(call, file.path, before, after), "msg", message, "path", file.path)
	if call.Check {
		return result, nil
	}
	target := file.path
	if args.Bool("follow") {
		target = pypath.Real(call.Host, target)
	}
	if changed {
		if err := saveIni(ctx, file, pypath.Abs(target), after, result); err != nil {
			return nil, err
		}
	}
	if !hostfs.Exists(call.Host, target) {
		return result, nil
	}
	adjusted, err := fileattr.From(args).Apply(ctx, call, target, nil)
	if err != nil {
		return nil, err
	}
	return result.Set("changed", changed || adjusted), nil
}

func saveIni(ctx context.Context, file *textFile, target, text string, result *value.Dict) error {
	if err := file.checkWasRead(target); err != nil {
		return err
	}
	if file.Args.Bool("backup") {
		backup, err := fileattr.Backup(file.Host, file.path)
		if err != nil {
			return err
		}
		result.Set("backup_file", backup)
	}
	return fileattr.Write(ctx, file.Call, target, strings.NewReader(text))
}

// iniValues gives `value` or `values`, without repeats.
func iniValues(holder *value.Dict) (values []string) {
	for _, item := range append(value.Strings(holder.Value("value")), value.Strings(holder.Value("values"))...) {
		if !slices.Contains(values, item) {
			values = append(values, item)
		}
	}
	return values
}
