package postgresql

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/databases/internal/planned"
)

func privsModule() *module.Module {
	return define(module.Spec{
		Name: "postgresql_privs", Summary: "Grant or revoke privileges on PostgreSQL objects, or membership of a role.",
		Traits: planned.Traits(),
		Params: []module.Param{
			{Name: "login_db", Aliases: []string{"db", "database"}, Required: true, Doc: "The database."},
			{Name: "state", Default: "present", Choices: []any{"present", "absent"}, Doc: "Whether to grant or to revoke."},
			{Name: "privs", Aliases: []string{"priv"}, Doc: "The privileges, separated by commas."},
			{Name: "type", Default: "table", Doc: "The objects' kind.", Choices: []any{
				"table", "sequence", "function", "procedure", "database", "schema", "language", "tablespace", "group",
				"default_privs", "foreign_data_wrapper", "foreign_server", "type", "parameter",
			}},
			{
				Name: "objs", Aliases: []string{"obj"},
				Doc: "The objects, separated by commas, or `ALL_IN_SCHEMA` or `ALL_DEFAULT`. A function's argument types are separated by colons.",
			},
			{Name: "schema", Doc: "Their schema. The default is `public`; `not-specified` stands for none."},
			{Name: "roles", Aliases: []string{"role"}, Required: true, Doc: "Who gains or loses the privileges, separated by commas."},
			{Name: "target_roles", Doc: "With `default_privs`, the roles whose new objects are meant."},
			{Name: "grant_option", Type: module.Bool, Aliases: []string{"admin_option"}, Doc: "Whether they may pass the privileges on."},
			{Name: "fail_on_role", Type: module.Bool, Default: true, Doc: "Fail for a role that doesn't exist, instead of warning."},
		},
	}, runPrivs)
}

const (
	allInSchema  = "ALL_IN_SCHEMA"
	groupKind    = "group"
	defaultsKind = "default_privs"
)

var privilegeNames = []string{
	"ALL", "ALTER_SYSTEM", "CONNECT", "CREATE", "DELETE", "EXECUTE", "INSERT", "MAINTAIN", "REFERENCES", "SELECT", "SET",
	"TEMP", "TEMPORARY", "TRIGGER", "TRUNCATE", "UPDATE", "USAGE",
}

// grant is what a task asks for.
type grant struct {
	kindName string
	kind     objectKind
	// schema is "" for none.
	schema, objects string
	privileges      []string
	// grantees is SQL.
	grantees string
	revoke   bool
	// passOn is the grant option: true, false or nil.
	passOn value.Value
}

// String describes it for a plan.
func (g *grant) String() string {
	words := slices.Concat(g.privileges, []string{g.kindName, strings.TrimPrefix(g.schema+"."+g.objects, ".")})
	return strings.Join(words, " ") + g.withOption()
}

func runPrivs(ctx context.Context, call *module.Call) (*value.Dict, error) {
	args := call.Args
	g, err := readGrant(args)
	if err != nil {
		return nil, err
	}
	if err := checkTrust(args, "roles", "target_roles", "session_role", "schema"); err != nil {
		return nil, err
	}
	s, err := open(ctx, call, taskSettings(call, args.String("login_db")))
	if err != nil {
		return nil, err
	}
	defer s.close()
	changed, err := s.applyGrant(g)
	if err != nil {
		return nil, err
	}
	name := "of " + args.String("roles") + " in " + args.String("login_db") + planned.Server(args)
	host.Preview(call.Host, host.RuleSetting(name, g.String(), changed == g.revoke, !g.revoke))
	return value.DictOf("changed", changed, "queries", s.statements).Update(deprecations(args, "db", "database")), nil
}

func readGrant(args module.Args) (*grant, error) {
	g := &grant{
		kindName: args.String("type"), kind: objectKinds[args.String("type")], schema: args.String("schema"), objects: args.String("objs"),
		revoke: args.String("state") == "absent", passOn: args.Raw("grant_option"),
	}
	if g.kindName == "database" {
		g.objects = cmp.Or(g.objects, args.String("login_db"))
	}
	privileges := args.String("privs")
	switch {
	case g.schema != "" && g.kind.schemaColumn == "":
		return nil, module.Failf(nil, `Argument "schema" is not allowed for type "%s".`, g.kindName)
	case g.objects == allInSchema && g.kind.plural == "":
		return nil, module.Failf(nil, `Argument "objs": ALL_IN_SCHEMA can be used only for type: table, sequence, function or procedure, `+
			"%s was passed.", g.kindName)
	case g.objects == "":
		return nil, module.Failf(nil, `Argument "objs" is required for type "%s".`, g.kindName)
	case g.kindName == groupKind && privileges != "":
		return nil, errors.New(`Argument "privs" is not allowed for type "group".`)
	case g.kindName != groupKind && privileges == "":
		return nil, module.Failf(nil, `Argument "privs" is required for type "%s".`, g.kindName)
	}
	if g.schema == "not-specified" || g.objects == "schemas" {
		g.schema = ""
	} else if g.kind.schemaColumn != "" {
		g.schema = cmp.Or(g.schema, "public")
	}
	if privileges != "" {
		g.privileges = upperWords(privileges)
	}
	if unknown := outside(g.privileges, privilegeNames); len(unknown) > 0 {
		return nil, module.Failf(nil, "Invalid privileges specified: %s", setText(unknown))
	}
	return g, nil
}

// upperWords splits at commas, and drops repeats.
func upperWords(text string) (words []string) {
	for word := range strings.SplitSeq(strings.ToUpper(text), ",") {
		if !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return words
}

func outside(words, allowed []string) []string {
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return slices.Contains(allowed, word) })
}

// setText is how Ansible's messages show a set.
func setText(words []string) string {
	if len(words) == 0 {
		return "frozenset()"
	}
	return "frozenset({'" + strings.Join(words, "', '") + "'})"
}

// applyGrant learns whether the statements change anything by running them, and comparing the catalog.
func (s *session) applyGrant(g *grant) (changed bool, err error) {
	if err := s.begin(); err != nil {
		return false, err
	}
	if g.kindName == "parameter" && s.version < 150000 {
		return false, errors.New("PostgreSQL version must be >= 15 for type=parameter. Exit")
	}
	if err := s.checkSchema(g); err != nil {
		return false, err
	}
	if g.grantees, err = s.grantees(); err != nil || g.grantees == "" {
		return false, err
	}
	owners := s.Args.String("target_roles")
	if owners != "" && g.kindName != defaultsKind {
		s.Warnf(`"target_roles" will be ignored Argument "type: default_privs" is required for usage of "target_roles".`)
	}
	statements, err := g.statements(owners)
	if err != nil {
		return false, err
	}
	before, err := s.rows(g.accessQuery(s.version))
	if err != nil || len(before) == 0 && g.objects == allInSchema {
		return false, err
	}
	script := strings.Join(statements, ";\n") + ";"
	if err := s.try(script); err != nil {
		return false, module.Failf(nil, "Cannot execute SQL '%s': %v", script, err)
	}
	after, err := s.rows(g.accessQuery(s.version))
	if err != nil || value.Equal(value.ListOf(before), value.ListOf(after)) {
		return false, err
	}
	return true, s.commit()
}

func (s *session) checkSchema(g *grant) error {
	if g.objects != allInSchema || g.schema == "" {
		return nil
	}
	found, err := s.row("SELECT 1 FROM pg_catalog.pg_namespace WHERE nspname = $1", g.schema)
	if err == nil && found == nil {
		return module.Failf(nil, `Schema "%s" does not exist.`, g.schema)
	}
	return err
}

// grantees writes those of the task's roles that exist.
func (s *session) grantees() (string, error) {
	var written []string
	for name := range strings.SplitSeq(s.Args.String("roles"), ",") {
		if keyword := strings.ToUpper(name); slices.Contains([]string{"PUBLIC", "CURRENT_USER", "SESSION_USER", "CURRENT_ROLE"}, keyword) {
			written = append(written, keyword)
			continue
		}
		found, err := s.row("SELECT 1 FROM pg_catalog.pg_roles WHERE rolname = $1", name)
		switch {
		case err != nil:
			return "", err
		case found != nil:
			written = append(written, identifier(name))
		case s.Args.Bool("fail_on_role"):
			return "", module.Failf(nil, "Role '%s' does not exist", name)
		default:
			s.Warnf("Role '%s' does not exist, pass it", name)
		}
	}
	if len(written) == 0 {
		s.Warnf("No valid roles provided, nothing to do")
	}
	return strings.Join(written, ","), nil
}
