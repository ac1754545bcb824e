package commands

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strconv"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/pypath"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
)

func cronModule() *module.Module {
	return &module.Module{
		Spec: module.Spec{
			Name: "ansible.builtin.cron", Summary: "Manage a job or a variable in a crontab.", CheckMode: true,
			Traits: module.Traits{
				Preview:      module.PreviewSetting,
				SettingFiles: cronFiles,
			},
			Params: []module.Param{
				{Name: "name", Required: true, Doc: "The job's name, kept in a comment above it, or the variable's name."},
				{Name: "job", Aliases: []string{"value"}, Doc: "The command, or the variable's value."},
				{Name: "state", Default: "present", Choices: []any{"present", "absent"}, Doc: "Whether the crontab should have it."},
				{Name: "user", Doc: "Whose crontab it is, or who runs a job in `cron_file`."},
				{Name: "cron_file", Type: module.Path, Doc: "A file in /etc/cron.d, or an absolute path, to use instead of a user's crontab."},
				{Name: "minute", Default: "*", Doc: "The minute field."},
				{Name: "hour", Default: "*", Doc: "The hour field."},
				{Name: "day", Default: "*", Aliases: []string{"dom"}, Doc: "The day-of-month field."},
				{Name: "month", Default: "*", Doc: "The month field."},
				{Name: "weekday", Default: "*", Aliases: []string{"dow"}, Doc: "The day-of-week field."},
				{Name: "special_time", Choices: []any{"reboot", "yearly", "annually", "monthly", "weekly", "daily", "hourly"},
					Doc: "A nickname to use instead of the five fields."},
				{Name: "disabled", Type: module.Bool, Default: false, Doc: "Keep the job commented out."},
				{Name: "env", Type: module.Bool, Default: false, Doc: "Manage a variable instead of a job."},
				{Name: "insertafter", Doc: "Put a new variable after this one, instead of at the top."},
				{Name: "insertbefore", Doc: "Put a new variable before this one, instead of at the top."},
				{Name: "backup", Type: module.Bool, Default: false, Doc: "Keep the old crontab in a temporary file, named in `backup_file`."},
			},
			Rules: module.Rules{MutuallyExclusive: [][]string{{"insertafter", "insertbefore"}}},
		},
		Run: runCron,
	}
}

func cronFiles(args module.Args) []string {
	if file := args.String("cron_file"); file != "" {
		return []string{pypath.Join("/etc/cron.d", file)}
	}
	return []string{"/var/spool/cron"}
}

func runCron(ctx context.Context, call *module.Call) (*value.Dict, error) {
	if err := checkCronArguments(call.Args); err != nil {
		return nil, err
	}
	result, err := editCrontab(ctx, call)
	if err == nil {
		warnOfCronArguments(call)
	}
	return result, err
}

func editCrontab(ctx context.Context, call *module.Call) (*value.Dict, error) {
	args := call.Args
	table, err := readCrontab(ctx, call.Host, args.String("user"), args.String("cron_file"))
	if err != nil {
		return nil, err
	}
	before, entry := slices.Clone(table.lines), cronEntry(args, table)
	oldText := table.text()
	if args.Bool("env") {
		err = editVariable(args, table)
	} else {
		editJob(args, table)
	}
	if err != nil {
		return nil, err
	}
	if call.Check {
		previewCron(call, table, entry)
	}
	edited := !slices.Equal(before, table.lines)
	if edited && table.file != "" && !args.Bool("env") && strings.TrimSpace(table.text()) == "" {
		return removeCronFile(call, table)
	}
	// cron ignores a last line that has no line break.
	changed := edited || table.original != "" && !strings.HasSuffix(table.original, "\n") && !strings.HasSuffix(table.original, "\r")
	result := value.DictOf("jobs", table.jobNames(), "envs", table.variableNames(), "changed", changed)
	if changed && call.Diff {
		result.Set("diff", table.diff(table.text(), table.title()))
	}
	if table.file != "" {
		result.Set("cron_file", args.Raw("cron_file"))
	}
	if !changed || call.Check {
		return result, nil
	}
	if args.Bool("backup") {
		backup, err := table.backUp(call.Host, oldText)
		if err != nil {
			return nil, err
		}
		result.Set("backup_file", backup)
	}
	if err := table.save(ctx, call); err != nil {
		return nil, err
	}
	return result, nil
}

// cronEntry is the line that the task is about, or "".
func cronEntry(args module.Args, table *crontab) string {
	for i, line := range table.lines {
		switch name := args.String("name"); {
		case args.Bool("env") && strings.HasPrefix(line, name+"="):
			return line
		case !args.Bool("env") && line == jobLabel+name && i+1 < len(table.lines):
			return table.lines[i+1]
		}
	}
	return ""
}

func previewCron(call *module.Call, table *crontab, before string) {
	owner := cmp.Or(table.file, table.user)
	if account, _ := call.Host.User(strconv.Itoa(call.Host.Process().UID)); owner == "" && account != nil {
		owner = account.Name
	}
	setting := host.Setting{Name: call.Args.String("name"), Aspect: "job in " + owner, Before: before, After: cronEntry(call.Args, table)}
	if call.Args.Bool("env") {
		setting.Aspect = "variable in " + owner
	}
	info, err := call.Host.Stat(table.file)
	setting.Private = err != nil || info.Perm&0o004 == 0
	setting.AnyUser = table.file == "" && len(table.command) == 1
	host.Preview(call.Host, setting)
}

func warnOfCronArguments(call *module.Call) {
	args, file := call.Args, call.Args.String("cron_file")
	plain := func(r rune) bool {
		return r == '_' || r == '-' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
	}
	if file != "" && strings.TrimFunc(path.Base(file), plain) != "" {
		call.Warnf(`Filename portion of cron_file ("%s") should consist solely of upper- and lower-case letters, digits, underscores, and hyphens`, path.Base(file))
	}
	isJob := args.String("state") == "present" && !args.Bool("env")
	if isJob && strings.ContainsAny(cronCommand(args), "\r\n") {
		call.Warnf("Job should not contain line breaks")
	}
}

func cronCommand(args module.Args) string { return strings.Trim(args.String("job"), "\r\n") }

func checkCronArguments(args module.Args) error {
	file := args.String("cron_file")
	switch present := args.String("state") == "present"; {
	case file == "/etc/crontab":
		return module.Failf(nil, "Will not manage /etc/crontab via cron_file, see documentation.")
	case args.String("special_time") != "" && timeFields(args) != "* * * * *":
		return module.Failf(nil, "You must specify time and date fields or special time.")
	case present && file != "" && args.String("user") == "":
		return module.Failf(nil, "To use cron_file=... parameter you must specify user=... as well")
	case present && !args.Given("job"):
		return module.Failf(nil, "You must specify 'job' to install a new cron job or variable")
	case present && !args.Bool("env") && args.String("insertafter")+args.String("insertbefore") != "":
		return module.Failf(nil, "Insertafter and insertbefore parameters are valid only with env=yes")
	case args.Bool("env") && strings.Contains(args.String("name"), " "):
		return module.Failf(nil, "Invalid name for environment variable")
	}
	return nil
}

func timeFields(args module.Args) string {
	return strings.Join([]string{args.String("minute"), args.String("hour"), args.String("day"), args.String("month"), args.String("weekday")}, " ")
}

func editJob(args module.Args, table *crontab) {
	label := jobLabel + args.String("name")
	if args.String("state") == "absent" {
		table.replaceJobs(label)
		return
	}
	job := timeFields(args)
	if nickname := args.String("special_time"); nickname != "" {
		job = "@" + nickname
	}
	if args.Bool("disabled") {
		job = "#" + job
	}
	if table.file != "" {
		job += " " + args.String("user")
	}
	job += " " + cronCommand(args)
	if !table.replaceJobs(label, label, job) && !table.adopt(label, job) {
		table.lines = append(table.lines, label, job)
	}
}

func editVariable(args module.Args, table *crontab) error {
	declares := func(name string) func(string) bool {
		return func(line string) bool { return strings.HasPrefix(line, name+"=") }
	}
	name, after, before := args.String("name"), args.String("insertafter"), args.String("insertbefore")
	declaration := name + `="` + args.String("job") + `"`
	switch first := slices.IndexFunc(table.lines, declares(name)); {
	case args.String("state") == "absent":
		table.lines = slices.DeleteFunc(table.lines, declares(name))
	case first >= 0 && table.lines[first] != declaration:
		for i, line := range table.lines {
			if declares(name)(line) {
				table.lines[i] = declaration
			}
		}
	case first < 0:
		place := 0
		if neighbour := after + before; neighbour != "" {
			if place = slices.IndexFunc(table.lines, declares(neighbour)); place < 0 {
				return module.Failf(nil, "Variable named '%s' not found.", neighbour)
			}
		}
		if after != "" {
			place++
		}
		table.lines = slices.Insert(table.lines, place, declaration)
	}
	return nil
}

func removeCronFile(call *module.Call, table *crontab) (*value.Dict, error) {
	diff := value.NewDict(0)
	if call.Diff {
		diff = table.diff("", "/dev/null")
	}
	if !call.Check {
		if err := call.Host.Remove(table.file); err != nil {
			return nil, err
		}
	}
	return value.DictOf("changed", true, "cron_file", call.Args.Raw("cron_file"), "state", "absent", "diff", diff), nil
}
