package system

import (
	"context"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/tool"
)

func getentModule() *module.Module {
	return &module.Module{Run: runGetent, Spec: module.Spec{
		Name: "ansible.builtin.getent", Summary: "Read a system database into the fact getent_DATABASE", CheckMode: true,
		Traits: module.Traits{Preview: module.PreviewList, Reach: module.ReachNothing, Facts: getentFacts},
		Params: []module.Param{
			{Name: "database", Required: true, Doc: "The database, such as passwd, group or hosts."},
			{Name: "key", Doc: "The entry to look up. By default, all of them."},
			{Name: "service", Doc: "The one source to ask, such as files or ldap."},
			{Name: "split", Doc: "What separates an entry's fields. By default, a colon for accounts and space for the rest."},
			{Name: "fail_key", Type: module.Bool, Default: true, Doc: "Fail if the key is missing."},
		},
	}}
}

func getentFacts(argument func(name string) value.Value) []string {
	return []string{"getent_" + value.Str(argument("database"))}
}

func runGetent(ctx context.Context, call *module.Call) (*value.Dict, error) {
	getent, err := tool.Require(ctx, call, "getent")
	if err != nil {
		return nil, err
	}
	args := call.Args
	database, separator := args.String("database"), args.String("split")
	call.Private = database == "shadow" || database == "gshadow"
	if !args.Given("split") && slices.Contains([]string{"passwd", "shadow", "group", "gshadow"}, database) {
		separator = ":"
	}
	out := getent.WithIf(args.Given("service"), "-s", args.String("service")).With("--", database).
		WithIf(args.Given("key"), args.String("key")).Ask()
	const missing = "One or more supplied key could not be found in the database."
	facts := func(entries *value.Dict) *value.Dict {
		return value.DictOf("ansible_facts", value.DictOf("getent_"+database, entries))
	}
	switch {
	case out.Code == 0:
		return facts(getentEntries(out.Stdout, separator)), nil
	case out.Code == 1:
		return nil, module.Failf(nil, "Missing arguments, or database unknown.")
	case out.Code == 2 && args.Bool("fail_key"):
		return nil, module.Failf(nil, missing)
	case out.Code == 2:
		return facts(value.DictOf(args.String("key"), nil)).Set("msg", missing), nil
	case out.Code == 3:
		return nil, module.Failf(nil, "Enumeration not supported on this database.")
	}
	return nil, module.Failf(nil, "Unexpected failure!")
}

// getentEntries maps each key to its fields, or to a list of such lists where the key comes more than once.
func getentEntries(text, separator string) *value.Dict {
	entries, records := value.NewDict(0), map[string][]value.Value{}
	for line := range strings.Lines(text) {
		fields := strings.Fields(line)
		if separator != "" {
			fields = strings.Split(strings.TrimRight(line, "\r\n"), separator)
		}
		if len(fields) == 0 {
			continue
		}
		key := fields[0]
		if records[key] = append(records[key], value.ListOf(fields[1:])); len(records[key]) == 1 {
			entries.Set(key, records[key][0])
		} else {
			entries.Set(key, value.NewList(records[key]...))
		}
	}
	return entries
}
