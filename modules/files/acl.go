package files

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/hostfs"
)

func aclModule() *module.Module {
	return &module.Module{Run: runACL, Spec: module.Spec{
		Name: "ansible.posix.acl", Summary: "Set, remove or read an entry of a file's ACL.", CheckMode: true,
		Traits: module.Traits{Preview: module.PreviewSetting},
		Params: []module.Param{
			{Name: "path", Type: module.Path, Required: true, Aliases: []string{"name"}, Doc: "The file or folder."},
			{Name: "state", Default: "query", Choices: []any{"absent", "present", "query"}, Doc: "What to do with the entry."},
			{Name: "etype", Choices: []any{"group", "mask", "other", "user"}, Doc: "The kind of entry."},
			{Name: "entity", Default: "", Doc: "The user or group."},
			{Name: "permissions", Doc: "Such as `rwX`."},
			{Name: "entry", Doc: "The last three in one, as `user:joe:rw`."},
			boolParam("default", false, "The entry is for what will be made in the folder."),
			boolParam("follow", true, "Follow a link."),
			{Name: "recursive", Type: module.Bool, Default: false, Aliases: []string{"recurse"}, Doc: "Apply to everything in the folder."},
			{Name: "recalculate_mask", Default: "default", Choices: []any{"default", "mask", "no_mask"}, Doc: "Whether setfacl recomputes the mask."},
			boolParam("use_nfsv4_acls", false, "Not supported: Linux's setfacl has no NFSv4 ACLs."),
		},
	}}
}

func runACL(ctx context.Context, call *module.Call) (*value.Dict, error) {
	args, state := call.Args, call.Args.String("state")
	if !hostfs.Exists(call.Host, args.String("path")) {
		return nil, errors.New("Path not found or not accessible.")
	}
	entry, isDefault, err := aclEntry(args)
	if err != nil {
		return nil, err
	}
	tool := func(run func(context.Context, host.Command) (host.Output, error), name string, options ...string) ([]string, error) {
		program, err := module.Require(call.Host, name)
		if err != nil {
			return nil, err
		}
		argv := aclCommand(args, program, isDefault, options)
		output, err := run(ctx, host.Command{Argv: argv})
		if err == nil && output.Code != 0 {
			err = module.CommandFailed(argv, output)
		}
		return value.SplitLines(strings.TrimSuffix(output.Stdout, "\n\n"), false), err
	}
	result := value.DictOf("changed", false, "msg", "current acl")
	if state != "query" {
		operation := map[string]string{"present": "-m", "absent": "-x"}[state]
		effects, err := tool(call.Host.Query, "setfacl", "--test", operation, entry)
		changed := len(effects) == 0 || slices.ContainsFunc(effects, func(line string) bool { return !strings.HasSuffix(line, "*,*") })
		wanted := state == "present"
		host.Preview(call.Host, aclSetting(args.String("path"), entry, isDefault, wanted != changed, wanted))
		if err == nil && changed && !call.Check {
			_, err = tool(call.Host.Run, "setfacl", operation, entry)
		}
		if err != nil {
			return nil, err
		}
		result.Set("changed", changed).Set("msg", entry+" is "+state)
	}
	lines, err := tool(call.Host.Query, "getfacl", "--absolute-names", "--omit-header")
	return result.Set("acl", lines), err
}

func aclCommand(args module.Args, program string, isDefault bool, options []string) []string {
	argv := []string{program}
	if options[0] == "--test" { // Ansible has it first, and a failure shows the command
		argv, options = append(argv, options[0]), options[1:]
	}
	if isDefault {
		argv = append(argv, "-d")
	}
	argv = append(argv, options...)
	if args.Bool("recursive") {
		argv = append(argv, "--recursive")
	}
	if mask := args.String("recalculate_mask"); mask != "default" && strings.HasSuffix(program, "setfacl") {
		argv = append(argv, "--"+strings.ReplaceAll(mask, "_", "-"))
	}
	if !args.Bool("follow") {
		argv = append(argv, "--physical")
	}
	if path := args.String("path"); strings.HasPrefix(path, "-") {
		argv = append(argv, "--")
	}
	return append(argv, args.String("path"))
}

func aclEntry(args module.Args) (entry string, isDefault bool, err error) {
	if err := checkACLArgs(args); err != nil {
		return "", false, err
	}
	parts, isDefault := []string{args.String("etype"), args.String("entity"), args.String("permissions")}, args.Bool("default")
	if given := args.String("entry"); given != "" {
		if parts = strings.Split(given, ":"); strings.HasPrefix(strings.ToLower(given), "d") {
			parts, isDefault = parts[1:], true
		}
		parts = append(parts, "", "")[:3]
		for _, kind := range []string{"user", "group", "mask", "other"} {
			if strings.HasPrefix(strings.ToLower(parts[0]), kind[:1]) {
				parts[0] = kind
			}
		}
	}
	if parts[2] == "" || args.String("state") == "absent" {
		parts = parts[:2]
	}
	return strings.Join(parts, ":"), isDefault, nil
}

func checkACLArgs(args module.Args) error {
	state, entry := args.String("state"), args.String("entry")
	has := func(name string) bool { return args.String(name) != "" }
	switch colons := strings.Count(entry, ":"); {
	case args.Bool("use_nfsv4_acls"):
		return errors.New("goplay does not support use_nfsv4_acls")
	case state == "query" && args.Bool("recursive"):
		return errors.New("'recursive' MUST NOT be set when 'state=query'.")
	case state == "query" && args.String("recalculate_mask") != "default":
		return errors.New("'recalculate_mask' MUST NOT be set to 'mask' or 'no_mask' when 'state=query'.")
	case entry == "" && state == "absent" && has("permissions"):
		return errors.New("'permissions' MUST NOT be set when 'state=absent'.")
	case entry == "" && state == "absent" && !has("entity"):
		return errors.New("'entity' MUST be set when 'state=absent'.")
	case entry == "" && state != "query" && !has("etype"):
		return fmt.Errorf("'etype' MUST be set when 'state=%s'.", state)
	case entry == "":
	case has("etype") || has("entity") || has("permissions"):
		return errors.New("'entry' MUST NOT be set when 'entity', 'etype' or 'permissions' are set.")
	case state == "present" && colons != 2 && colons != 3:
		return errors.New("'entry' MUST have 3 or 4 sections divided by ':' when 'state=present'.")
	case state == "absent" && colons != 1 && colons != 2:
		return errors.New("'entry' MUST have 2 or 3 sections divided by ':' when 'state=absent'.")
	case state == "query":
		return errors.New("'entry' MUST NOT be set when 'state=query'.")
	}
	return nil
}

// aclSetting is an entry for a plan. Another entry for the same user or group replaces it.
func aclSetting(path, entry string, isDefault, exists, wanted bool) host.Setting {
	fields := strings.Split(entry, ":")
	holder := strings.Join(fields[:min(2, len(fields))], ":")
	if isDefault {
		holder = "default:" + holder
	}
	return host.Switch(path, holder, entry, exists, wanted)
}
