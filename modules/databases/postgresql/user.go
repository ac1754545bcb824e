package postgresql

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
	"goplay/modules/databases/internal/planned"
)

func userModule() *module.Module {
	return define(module.Spec{
		Name: "postgresql_user", Summary: "Create, change or remove a PostgreSQL role.",
		Traits: planned.Traits(),
		Params: []module.Param{
			{Name: "user", Aliases: []string{"name"}, Required: true, Doc: "The role."},
			stateParam(),
			{Name: "password", Secret: true, Doc: "Its password, or a hash of it. Empty text removes it."},
			{Name: "encrypted", Type: module.Bool, Default: true, Doc: "Store only a hash. PostgreSQL 10 and later insist."},
			{Name: "no_password_changes", Type: module.Bool, Default: false, Doc: "Of an existing role, change neither the password, `expires` nor `conn_limit`."},
			{Name: "role_attr_flags", Default: "", Doc: "Attributes separated by commas, such as `CREATEDB,NOLOGIN`."},
			{Name: "expires", Doc: "When the password expires, or `infinity`."},
			{Name: "conn_limit", Type: module.Int, Doc: "The most connections that it may have at once."},
			{Name: "comment", Doc: "Its comment. Empty text removes it."},
			{Name: "configuration", Type: module.Dict, Default: value.NewDict(0), Doc: "Settings for its sessions."},
			{Name: "reset_unspecified_configuration", Type: module.Bool, Default: false, Doc: "Remove its other settings."},
			{Name: "quote_configuration_values", Type: module.Bool, Default: true, Doc: "When false, the values are SQL, as a `search_path` needs."},
			{Name: "fail_on_user", Type: module.Bool, Aliases: []string{"fail_on_role"}, Default: true, Doc: "Fail if it can't be removed."},
			{Name: "login_db", Aliases: []string{"db"}, Default: "", Doc: "The database to connect to."},
		},
	}, runUser)
}

// attributeColumns maps a role's attributes to their columns in pg_roles.
var attributeColumns = map[string]string{
	"SUPERUSER": "rolsuper", "CREATEROLE": "rolcreaterole", "CREATEDB": "rolcreatedb", "INHERIT": "rolinherit",
	"LOGIN": "rolcanlogin", "REPLICATION": "rolreplication", "BYPASSRLS": "rolbypassrls",
}

// role is the one that a task is about.
type role struct {
	*session
	name string
	// attributes are the wanted ones, such as NOLOGIN.
	attributes []string
}

func runUser(ctx context.Context, call *module.Call) (*value.Dict, error) {
	args := call.Args
	if err := checkTrust(args, "user", "password", "expires", "role_attr_flags", "comment", "session_role", "configuration"); err != nil {
		return nil, err
	}
	r := &role{name: args.String("user")}
	for key := range args.Dict("configuration").Named() {
		if strings.ContainsAny(key, `"'`) && args.Bool("quote_configuration_values") {
			return nil, errors.New("The key of a configuration may not contain single or double quotes")
		}
	}
	var err error
	if r.attributes, err = parseAttributes(args.String("role_attr_flags")); err != nil {
		return nil, err
	}
	if r.session, err = open(ctx, call, taskSettings(call, args.String("login_db"))); err != nil {
		return nil, err
	}
	defer r.close()
	if err := r.begin(); err != nil {
		return nil, err
	}
	current, err := r.row("SELECT *, shobj_description(oid, 'pg_authid') AS comment FROM pg_catalog.pg_roles WHERE rolname = $1", r.name)
	if err != nil {
		return nil, err
	}
	result, err := r.converge(current)
	if err != nil {
		return nil, err
	}
	planned.Object(call, r.name, current != nil, result.True("changed"), "role_attr_flags", "expires", "conn_limit", "comment")
	return result.Set("queries", r.statements).Update(deprecations(args, "db")), nil
}

func parseAttributes(text string) (attributes []string, err error) {
	var unknown []string
	for word := range strings.SplitSeq(strings.ToUpper(text), ",") {
		switch {
		case word == "" || slices.Contains(attributes, word):
		case attributeColumns[strings.TrimPrefix(word, "NO")] == "":
			unknown = append(unknown, word)
		default:
			attributes = append(attributes, word)
		}
	}
	if len(unknown) > 0 {
		return nil, module.Failf(nil, "Invalid role_attr_flags specified: %s", strings.Join(unknown, " "))
	}
	return attributes, nil
}

// converge is given the role's entry in pg_roles, or nil.
func (r *role) converge(current *value.Dict) (result *value.Dict, err error) {
	result = value.DictOf("user", r.name)
	switch absent := r.Args.String("state") == "absent"; {
	case r.name == "PUBLIC":
		err = errors.New("PUBLIC stands for every role, and can't be changed: use postgresql_privs for its privileges")
	case absent && current == nil:
		return result.Set("changed", false), nil
	case strings.Contains(r.name, `"`):
		err = errors.New("User escaped identifiers must escape extra quotes")
	case absent:
		removed, err := r.drop()
		return result.Set("user_removed", removed).Set("changed", removed), err
	case current == nil:
		err = r.create()
	default:
		err = r.alter(current)
	}
	if err != nil {
		return nil, err
	}
	if err := r.setComment("ROLE", r.name, current.Text("comment")); err != nil {
		return nil, module.Failf(nil, "Unable to add comment on role: %v", err)
	}
	if err := r.configure(value.Strings(current.Value("rolconfig"))); err != nil {
		return nil, module.Failf(nil, "Unable to update configuration for '%s' due to: %v", r.name, err)
	}
	return result.Set("changed", len(r.statements) > 0), r.commit()
}

func (r *role) drop() (removed bool, err error) {
	if r.Check {
		return true, nil
	}
	err = r.try("DROP USER " + identifier(r.name))
	if err == nil {
		return true, r.commit()
	}
	if _, refused := errors.AsType[*serverError](err); refused && !r.Args.Bool("fail_on_user") {
		return false, nil
	}
	return false, module.Failf(nil, "Unable to remove user: %v", err)
}

// clauses make up a statement. As in Ansible, the result shows placeholders for the password and the expiry.
type clauses struct{ sent, shown []string }

func (c *clauses) add(clause string) { c.addValue("", clause, clause) }

func (c *clauses) addValue(keywords, sent, shown string) {
	c.sent = append(c.sent, keywords+sent)
	c.shown = append(c.shown, keywords+shown)
}

func (r *role) run(c *clauses) error {
	r.statements = append(r.statements, strings.Join(c.shown, " "))
	_, err := r.send(strings.Join(c.sent, " "))
	return withoutStatement(err)
}

func (r *role) addPassword(c *clauses) error {
	keywords := "WITH ENCRYPTED PASSWORD "
	if !r.Args.Bool("encrypted") {
		keywords = "WITH UNENCRYPTED PASSWORD "
	}
	password, err := r.passwordToSend()
	c.addValue(keywords, literal(password), "%(password)s")
	return err
}

func (r *role) addLimits(c *clauses) {
	if r.Args.Given("expires") {
		c.addValue("VALID UNTIL ", literal(r.Args.String("expires")), "%(expires)s")
	}
	if r.Args.Given("conn_limit") {
		c.add("CONNECTION LIMIT " + value.Str(r.Args.Raw("conn_limit")))
	}
}

func (r *role) create() error {
	c := &clauses{}
	c.add("CREATE USER " + identifier(r.name))
	if r.Args.String("password") != "" {
		if err := r.addPassword(c); err != nil {
			return err
		}
	}
	r.addLimits(c)
	c.add(strings.Join(r.attributes, " "))
	if err := r.run(c); err != nil {
		return module.Failf(nil, "Unable to add user with given requirement due to : %v", err)
	}
	return nil
}

func (r *role) alter(current *value.Dict) (err error) {
	var newPassword, newLimits bool
	onlyAttributes := r.Args.Bool("no_password_changes")
	if !onlyAttributes {
		if newPassword, err = r.passwordDiffers(); err != nil {
			return err
		}
		if newLimits, err = r.limitsDiffer(current); err != nil {
			return err
		}
	}
	newAttributes := slices.ContainsFunc(r.attributes, func(attribute string) bool {
		name, denied := strings.CutPrefix(attribute, "NO")
		return current.True(attributeColumns[name]) == denied
	})
	if !newPassword && !newLimits && !newAttributes {
		return nil
	}
	c := &clauses{}
	c.add("ALTER USER " + identifier(r.name))
	switch {
	case newPassword && r.Args.String("password") == "":
		c.add("WITH PASSWORD NULL")
	case newPassword:
		if err := r.addPassword(c); err != nil {
			return err
		}
	case len(r.attributes) > 0:
		c.add("WITH")
	}
	if newPassword || len(r.attributes) > 0 {
		c.add(strings.Join(r.attributes, " "))
	}
	if !onlyAttributes {
		r.addLimits(c)
	}
	err = r.run(c)
	if refusal, ok := errors.AsType[*serverError](err); ok {
		return errors.New(refusal.Message)
	}
	return err
}

func (r *role) limitsDiffer(current *value.Dict) (bool, error) {
	if r.Args.Given("conn_limit") && !value.Equal(r.Args.Raw("conn_limit"), current.Value("rolconnlimit")) {
		return true, nil
	}
	if !r.Args.Given("expires") {
		return false, nil
	}
	same, err := r.row("SELECT 1 FROM pg_catalog.pg_roles WHERE rolname = $1 AND rolvaliduntil = $2::timestamptz", r.name, r.Args.String("expires"))
	return same == nil, err
}

// configure is given the role's settings as name=value.
func (r *role) configure(entries []string) error {
	wanted, alter := r.Args.Dict("configuration"), "ALTER ROLE "+identifier(r.name)
	current := map[string]string{}
	for _, entry := range entries {
		name, text, _ := strings.Cut(entry, "=")
		current[name] = text
	}
	for _, name := range slices.Sorted(maps.Keys(current)) {
		if !wanted.Has(name) && r.Args.Bool("reset_unspecified_configuration") {
			if err := r.try(alter + " RESET " + identifier(name) + ";"); err != nil {
				return err
			}
		}
	}
	for name, v := range wanted.Named() {
		text := value.Str(v)
		if old, isSet := current[name]; isSet && old == text {
			continue
		}
		if r.Args.Bool("quote_configuration_values") {
			text = literal(text)
		}
		if err := r.try(alter + " SET " + identifier(name) + " TO " + text + ";"); err != nil {
			return err
		}
	}
	return nil
}
