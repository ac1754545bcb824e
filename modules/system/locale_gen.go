package system

import (
	"context"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/inspect"
	"goplay/modules/internal/tool"
)

func localeGenModule() *module.Module {
	return &module.Module{Run: runLocaleGen, Spec: module.Spec{
		Name: "community.general.locale_gen", Summary: "Generate or remove locales", CheckMode: true,
		Traits: module.Traits{Preview: module.PreviewSetting, SettingFiles: module.FixedFiles(localeList, "/usr/lib/locale")},
		Params: []module.Param{
			{Name: "name", Type: module.List, Elements: module.Str, Required: true, Doc: "The locales, such as en_GB.UTF-8."},
			{Name: "state", Default: "present", Choices: []any{"absent", "present"}, Doc: "Whether they should exist."},
		},
		Uninterruptible: true,
	}}
}

const localeList, oldUbuntuLocales = "/etc/locale.gen", "/var/lib/locales/supported.d"

func runLocaleGen(ctx context.Context, call *module.Call) (*value.Dict, error) {
	files := inspect.Files{Host: call.Host}
	oldUbuntu := !files.Exists(localeList)
	if oldUbuntu && !files.Exists(oldUbuntuLocales) {
		return nil, module.Failf(nil, "%s and %s are missing. Is the package \"locales\" installed?", oldUbuntuLocales, localeList)
	}
	names, present := call.Args.Strings("name"), call.Args.String("state") == "present"
	result := value.DictOf("changed", false, "diff", value.NewDict(0), "name", names, "ubuntu_mode", oldUbuntu,
		"mechanism", map[bool]string{true: "ubuntu_legacy", false: "glibc"}[oldUbuntu])
	locale, err := tool.Require(ctx, call, "locale")
	if err != nil {
		return result, err
	}
	generated := strings.Fields(locale.Ask("-a").Stdout)
	supported := files.Text("/usr/share/i18n/SUPPORTED") + "\n" + files.Text("/usr/local/share/i18n/SUPPORTED")
	var unknown []string
	for _, name := range names {
		exists := slices.ContainsFunc(generated, func(other string) bool { return normalLocale(other) == normalLocale(name) })
		host.Preview(call.Host, host.Switch(name, "", "generated", exists, present))
		if _, known := inspect.After(supported, name+" "); !known && !exists {
			unknown = append(unknown, name)
		} else if exists != present {
			result.Set("changed", true)
		}
	}
	if len(unknown) > 0 {
		return result.Set("changed", false),
			module.Failf(nil, "The following locales you have entered are not available on your system: %s", strings.Join(unknown, ", "))
	} else if !result.True("changed") || call.Check {
		return result, nil
	}
	generate, err := tool.Require(ctx, call, "locale-gen")
	switch {
	case err != nil:
	case !oldUbuntu:
		err = listLocales(call, localeList, names, present, supported)
	case present:
		generate = generate.With(names...)
	default:
		generate, err = generate.With("--purge"), listLocales(call, oldUbuntuLocales+"/local", names, false, "")
	}
	if err != nil {
		return result, err
	}
	return result, generate.Must(nil)
}

// normalLocale spells the character set as `locale -a` does.
func normalLocale(name string) string {
	language, charset, _ := strings.Cut(name, ".")
	return language + "." + strings.ToLower(strings.ReplaceAll(charset, "-", ""))
}

// listLocales comments the locales' lines in or out, and adds those that the file lacks.
func listLocales(call *module.Call, file string, names []string, present bool, supported string) error {
	text, err := readIfExists(call.Host, file)
	if err != nil {
		return err
	}
	edited, missing := "", names
	for line := range strings.Lines(endLine(text)) {
		if fields := strings.Fields(strings.TrimLeft(line, "#")); len(fields) == 2 && slices.Contains(names, fields[0]) {
			if line, missing = strings.Join(fields, " ")+"\n", without(missing, fields[:1]); !present {
				line = "# " + line
			}
		}
		edited += line
	}
	for _, name := range missing {
		if charset, known := inspect.After(supported, name+" "); known && present {
			edited += name + " " + charset + "\n"
		}
	}
	return writeThrough(call.Host, file, edited)
}
