package system

import (
	"context"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/fileattr"
	"goplay/modules/internal/hostfs"
)

func pamLimitsModule() *module.Module {
	return &module.Module{Run: runPAMLimits, Spec: module.Spec{
		Name: "community.general.pam_limits", Summary: "Set a resource limit in limits.conf", CheckMode: true,
		Traits: module.Traits{Preview: module.PreviewEdit, Reach: module.ReachPaths},
		Params: []module.Param{
			{Name: "domain", Required: true, Doc: "Whom the limit binds: a user, @group, a range or *."},
			{Name: "limit_type", Required: true, Choices: []any{"soft", "hard", "-"}, Doc: "Which limit; - is both."},
			{Name: "limit_item", Required: true, Doc: "The resource.", Choices: []any{
				"core", "data", "fsize", "memlock", "nofile", "rss", "stack", "cpu", "nproc", "as", "maxlogins", "maxsyslogins",
				"priority", "locks", "sigpending", "msgqueue", "nice", "rtprio", "chroot",
			}},
			{Name: "value", Required: true, Doc: "A number, or `unlimited`."},
			{Name: "use_max", Type: module.Bool, Default: false, Doc: "Keep the file's value if it is higher."},
			{Name: "use_min", Type: module.Bool, Default: false, Doc: "Keep the file's value if it is lower."},
			{Name: "backup", Type: module.Bool, Default: false, Doc: "Keep a dated copy of the file."},
			{Name: "dest", Default: "/etc/security/limits.conf", Doc: "The file."},
			{Name: "comment", Default: "", Doc: "A comment for the line."},
		},
	}}
}

func runPAMLimits(_ context.Context, call *module.Call) (*value.Dict, error) {
	args, file := call.Args, call.Args.String("dest")
	exists := hostfs.IsFile(call.Host, file)
	switch dir := path.Dir(file); {
	case exists && !call.Host.Access(file, hostfs.Writable):
		return nil, module.Failf(nil, "%s is not writable. Use sudo", file)
	case !exists && !call.Host.Access(dir, hostfs.Writable):
		return nil, module.Failf(nil, "directory %s is not writable (check presence, access rights, use sudo)", dir)
	case args.Bool("use_max") && args.Bool("use_min"):
		return nil, module.Failf(nil, "Cannot use use_min and use_max at the same time.")
	}
	if _, err := limitAmount(args.String("limit_item"), args.String("value"), ""); err != nil {
		return nil, err
	}
	before, err := readIfExists(call.Host, file)
	if err != nil {
		return nil, err
	}
	after, line, err := editLimits(args, before)
	if err != nil {
		return nil, err
	}
	result := value.DictOf("changed", after != before, "msg", line, "diff", value.DictOf("before", before, "after", after))
	if call.Check {
		return result, nil
	}
	if err := fileattr.BackupIfAsked(call, file, result); err != nil || after == before {
		return result, err
	}
	return result, writeThrough(call.Host, file, after)
}

// limitAmount makes limits comparable, with no limit as the highest.
func limitAmount(item, text, where string) (int, error) {
	const manual = "Refer to the limits.conf(5) manual pages for more details."
	amount, err := strconv.Atoi(text)
	switch {
	case item == "nice" || item == "priority":
		if err != nil || amount < -20 || amount > 19 {
			return 0, module.Failf(nil, "%s Value of '%s' for item '%s' is invalid. "+
				"Value must be a number in the range -20 to 19 inclusive. %s", where, text, item, manual)
		}
	case slices.Contains([]string{"unlimited", "infinity", "-1"}, text):
		return math.MaxInt, nil
	case text == "" || strings.Trim(text, "0123456789") != "":
		return 0, module.Failf(nil, "%s Value of '%s' for item '%s' is invalid. Value must either be 'unlimited', 'infinity' or -1, "+
			"all of which indicate no limit, or a limit of 0 or larger. %s", where, text, item, manual)
	}
	return amount, nil
}

// editLimits returns the new text, and the line that holds the limit.
func editLimits(args module.Args, text string) (edited, holder string, err error) {
	item, wanted := args.String("limit_item"), args.String("value")
	key := []string{args.String("domain"), args.String("limit_type"), item}
	// As in Ansible, a line that is written takes over the first comment of any limit so far, with its line break.
	oldComment := ""
	write := func() string {
		line := strings.Join(key, "\t") + "\t" + wanted
		if comment := args.String("comment"); comment != "" {
			return line + "\t#" + strings.ReplaceAll(comment, "\n", " ") + "\n"
		} else if oldComment != "" {
			return line + "\t#" + oldComment + "\n"
		}
		return line + "\n"
	}
	for line := range strings.Lines(text) {
		entry, comment, _ := strings.Cut(line, "#")
		if oldComment == "" && entry != "" {
			oldComment = comment
		}
		if fields := strings.Fields(entry); len(fields) == 4 && slices.Equal(fields[:3], key) {
			old, err := limitAmount(item, fields[3], "Invalid configuration found in '"+args.String("dest")+"'.")
			if err != nil {
				return "", "", err
			}
			amount, _ := limitAmount(item, wanted, "")
			if keep := args.Bool("use_max") && old >= amount || args.Bool("use_min") && old <= amount; !keep && fields[3] != wanted {
				line = write()
			}
			holder = line
		}
		edited += line
	}
	if holder == "" {
		holder = write()
		edited = endLine(edited) + holder
	}
	return edited, holder, nil
}
