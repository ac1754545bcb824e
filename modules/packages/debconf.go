package packages

import (
	"context"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
)

func debconfModule() *module.Module {
	return &module.Module{
		Spec: module.Spec{
			Name: "ansible.builtin.debconf", Summary: "Answer a Debian package's configuration question, or read its answers.", CheckMode: true,
			Traits: module.Traits{Preview: module.PreviewSetting, SettingFiles: module.FixedFiles("/var/cache/debconf")},
			Params: []module.Param{
				{Name: "name", Required: true, Aliases: []string{"pkg"}, Doc: "The package."},
				{Name: "question", Aliases: []string{"selection", "setting"}, Doc: "The question to answer."},
				{Name: "vtype", Doc: "The question's type.",
					Choices: []any{"boolean", "error", "multiselect", "note", "password", "seen", "select", "string", "text", "title"}},
				{Name: "value", Type: module.Raw, Aliases: []string{"answer"}, Unlogged: true, Doc: "The answer. A list for `multiselect`."},
				flag("unseen", "Leave the question marked as not yet asked."),
			},
			Rules:           module.Rules{RequiredTogether: [][]string{{"question", "vtype", "value"}}},
			Uninterruptible: true,
		},
		Run: runDebconf,
	}
}

func runDebconf(ctx context.Context, call *module.Call) (*value.Dict, error) {
	name, question, kind := call.Args.String("name"), call.Args.String("question"), call.Args.String("vtype")
	previous, err := debconfAnswers(ctx, call, name)
	if err != nil {
		return nil, err
	}
	unchanged := value.DictOf("changed", false, "msg", "", "current", previous)
	if !call.Args.Given("question") {
		return unchanged, nil
	}
	if kind == "" || !call.Args.Given("value") {
		return nil, module.Failf(nil, "when supplying a question you must supply a valid vtype and value")
	}
	answer, same, err := debconfCompare(ctx, call, previous)
	if err != nil {
		return nil, err
	}
	previewAnswer(call, previous.Text(question), answer, same)
	if same {
		return unchanged, nil
	}
	if !call.Check {
		command, err := tool(call.Host, "debconf-set-selections", arguments(when(call.Args.Bool("unseen"), "-u"))...)
		if err != nil {
			return nil, err
		}
		command.Stdin = strings.NewReader(strings.Join([]string{name, question, kind, answer}, " ") + "\n")
		if err := mustRun(ctx, call.Host, command); err != nil {
			return nil, err
		}
	}
	current := value.DictOf(question, call.Args.Raw("value"))
	if kind == "boolean" || kind == "multiselect" {
		current.Set(question, answer)
	}
	if previous.Has(question) {
		previous = value.NewDict(1).Set(question, previous.Text(question))
	} else {
		previous.Set(question, "")
	}
	diff := value.NewDict(2)
	if call.Diff {
		diff.Set("before", previous).Set("after", previous.Copy().Update(current))
	}
	return value.DictOf("changed", true, "msg", "", "current", current, "previous", previous, "diff", diff), nil
}

func previewAnswer(call *module.Call, previous, answer string, same bool) {
	setting := host.Setting{Name: call.Args.String("question"), Before: previous, After: answer}
	if call.Args.String("vtype") == "password" {
		setting.Before, setting.After = "", "a password"
	}
	if same {
		setting.Before = setting.After
	}
	host.Preview(call.Host, setting)
}

func debconfAnswers(ctx context.Context, call *module.Call, name string) (*value.Dict, error) {
	if err := refuseOptions([]string{name}); err != nil {
		return nil, err
	}
	text, err := read(ctx, call.Host, "debconf-show", name)
	answers := value.NewDict(0)
	for _, line := range lines(text) {
		question, answer, _ := strings.Cut(line, ":")
		answers.Set(strings.TrimSpace(strings.Trim(question, "*")), strings.TrimSpace(answer))
	}
	return answers, err
}

// debconfCompare returns the wanted answer as debconf writes it, and whether the question has it already.
func debconfCompare(ctx context.Context, call *module.Call, answers *value.Dict) (answer string, same bool, err error) {
	question, wanted := call.Args.String("question"), call.Args.Raw("value")
	answer, current := value.Str(wanted), answers.Text(question)
	_, isList := value.AsItems(wanted)
	switch kind := call.Args.String("vtype"); {
	case kind == "boolean":
		answer, current = strings.ToLower(answer), strings.ToLower(current)
	case kind == "multiselect" && isList:
		for i, item := range value.Listed(wanted) {
			if _, isText := item.(string); !isText {
				return "", false, module.Failf(nil, "Invalid value provided for 'multiselect': sequence item %d: expected str instance, %s found", i, value.TypeName(item))
			}
		}
		answer = strings.Join(value.Strings(wanted), ", ")
		sorted := func(list string) []string { return slices.Sorted(slices.Values(commaSeparated([]string{list}))) }
		if slices.Equal(sorted(answer), sorted(current)) {
			current = answer
		}
	case kind == "password" && answers.Has(question):
		// debconf-show hides passwords.
		var text string
		text, err = read(ctx, call.Host, "debconf-get-selections")
		for _, line := range lines(text) {
			if fields := strings.SplitN(line, "\t", 4); len(fields) == 4 && fields[1] == question {
				current = fields[3]
			}
		}
	}
	if strings.ContainsAny(question+answer, "\n") {
		return "", false, module.Failf(nil, "debconf can't store a question or an answer that holds a line break")
	}
	return answer, answers.Has(question) && answer == current, err
}
