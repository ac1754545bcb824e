package mysql

import (
	"context"
	"errors"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
	"goplay/modules/databases/internal/aliases"
	"goplay/modules/databases/internal/planned"
)

func userModule() *module.Module {
	return define(module.Spec{
		Name: "mysql_user", Summary: "Create, change or remove a MySQL or MariaDB account.", CheckMode: true,
		Traits: planned.Traits(),
		Params: []module.Param{
			{Name: "name", Aliases: []string{"user"}, Required: true, Doc: "The user."},
			{Name: "host", Default: "localhost", Doc: "Where the user connects from."},
			{Name: "host_all", Type: module.Bool, Default: false, Doc: "Act on all of the user's existing accounts."},
			{Name: "state", Default: "present", Choices: []any{"absent", "present"}, Doc: "Whether the account should exist."},
			{Name: "password", Secret: true, Doc: "Its password, for `mysql_native_password`."},
			{Name: "encrypted", Type: module.Bool, Default: false, Doc: "`password` is a hash."},
			{
				Name: "update_password", Default: "always", Choices: []any{"always", "on_create", "on_new_username"},
				Doc: "When to set it. `on_new_username` gives a new account the password of the user's others.",
			},
			{Name: "plugin", Doc: "The authentication plugin."},
			{Name: "plugin_hash_string", Unlogged: true, Doc: "What the plugin stores."},
			{Name: "plugin_auth_string", Unlogged: true, Doc: "What the plugin makes that from, usually a password."},
			{Name: "salt", Doc: "20 characters, with which a SHA-2 plugin's hash is the same each time."},
			{Name: "priv", Type: module.Raw, Doc: "Privileges, as `db.table:SELECT,INSERT/db2.*:ALL,GRANT` or as a mapping."},
			{Name: "append_privs", Type: module.Bool, Default: false, Doc: "Keep its other privileges."},
			{Name: "subtract_privs", Type: module.Bool, Default: false, Doc: "Revoke these, and keep the others."},
			{Name: "column_case_sensitive", Type: module.Bool, Default: true, Doc: "When false, put the columns in `priv` in upper case."},
			{Name: "tls_requires", Type: module.Dict, Doc: "`SSL`, `X509`, or any of `CIPHER`, `ISSUER` and `SUBJECT`. Without it, the account requires none."},
			{Name: "resource_limits", Type: module.Dict, Doc: "Limits such as `MAX_QUERIES_PER_HOUR`."},
			{Name: "attributes", Type: module.Dict, Doc: "MySQL's attributes of the account. A null removes one."},
			{Name: "password_expire", Secret: true, Choices: []any{"now", "never", "default", "interval"}, Doc: "When the password expires."},
			{Name: "password_expire_interval", Type: module.Int, Secret: true, Doc: "The days of `interval`."},
			{Name: "locked", Type: module.Bool, Doc: "Whether the account is locked."},
			{Name: "force_context", Type: module.Bool, Default: false, Doc: "Work in the database `mysql`, for the sake of replication filters."},
			implicitAdminParam(), binaryLogParam(), sessionVarsParam(),
		},
		Rules: module.Rules{MutuallyExclusive: [][]string{{"append_privs", "subtract_privs"}}},
	}, runUser)
}

// report is what a task did to its accounts.
type report struct {
	changed bool
	message string
	// passwordChanged and attributes may be nil.
	passwordChanged, attributes value.Value
}

func (r *report) note(message string) { r.changed, r.message = true, message }

// account is a user at one host.
type account struct {
	*session
	*report
	user, host string
	// row is its entry in mysql.user, or nil.
	row *value.Dict
}

// sql names it in a statement.
func (a *account) sql() string { return a.literal(a.user) + "@" + a.literal(a.host) }

func (a *account) where() string {
	return " WHERE User = " + a.literal(a.user) + " AND Host = " + a.literal(a.host)
}

func (a *account) alter(clause string) error { return a.change("ALTER USER " + a.sql() + " " + clause) }

// drop passes over a role, which MariaDB lists among the accounts of its name.
func (a *account) drop() error {
	if a.row.Text("is_role") == "Y" {
		return nil
	}
	return a.change("DROP USER " + a.sql())
}

func runUser(ctx context.Context, call *module.Call) (*value.Dict, error) {
	args := call.Args
	if err := checkUserArguments(args); err != nil {
		return nil, err
	}
	wanted, err := parsePrivileges(args)
	if err != nil {
		return nil, err
	}
	database := ""
	if args.Bool("force_context") {
		database = "mysql"
	}
	s, err := open(ctx, call, database, false)
	if err != nil {
		return nil, loginFailure(args, err)
	}
	defer s.close()
	if err := s.prepare(); err != nil {
		return nil, err
	}
	r := &report{passwordChanged: false}
	if err := s.convergeUser(r, wanted); err != nil {
		return nil, err
	}
	result := value.DictOf("changed", r.changed, "user", args.String("name"), "msg", r.message,
		"password_changed", r.passwordChanged, "attributes", r.attributes)
	return result.Update(aliases.Deprecations(args, collection, "user")), nil
}

func checkUserArguments(args module.Args) error {
	salt := args.String("salt")
	switch {
	case args.Int("password_expire_interval") < 0:
		return errors.New("password_expire_interval value should be positive number")
	case salt == "":
	case args.String("plugin_auth_string") == "":
		return errors.New("salt requires plugin_auth_string")
	case len([]rune(salt)) != saltLength:
		return errors.New("salt must be 20 characters long")
	case args.String("plugin") != "caching_sha2_password" && args.String("plugin") != "sha256_password":
		return errors.New("salt requires caching_sha2_password or sha256_password plugin")
	}
	return nil
}

// accounts lists the existing ones that the task is about.
func (s *session) accounts(r *report, named *account) (found []*account, err error) {
	where := named.where()
	if s.Args.Bool("host_all") {
		where = " WHERE User = " + s.literal(named.user)
	}
	rows, err := s.rows("SELECT * FROM mysql.user" + where)
	for _, row := range rows {
		found = append(found, &account{session: s, report: r, user: named.user, host: row.Text("Host"), row: row})
	}
	return found, err
}

func (s *session) convergeUser(r *report, wanted privileges) error {
	named := &account{session: s, report: r, user: s.Args.String("name"), host: strings.ToLower(s.Args.String("host"))}
	existing, err := s.accounts(r, named)
	if err != nil {
		return err
	}
	defer func() {
		// The user alone is the name, as host_all and on_new_username reach the accounts at other hosts.
		planned.Object(s.Call, named.user, len(existing) > 0, r.changed, "host", "priv", "plugin", "tls_requires", "resource_limits", "locked")
	}()
	switch {
	case s.Args.String("state") == "absent":
		r.message = "User doesn't exist"
		for _, a := range existing {
			r.note("User deleted")
			err = errors.Join(err, a.drop())
		}
		return err
	case s.Args.Bool("attributes") && !s.has(userAttributes):
		return errors.New("user attributes were specified but the server does not support user attributes")
	case s.Args.Given("password_expire") && !s.has(passwordExpiry):
		return errors.New("The server version does not match the requirements for password_expire parameter. See module's documentation.")
	case len(existing) == 0 && s.Args.Bool("host_all"):
		return errors.New("host_all parameter cannot be used when adding a user")
	case len(existing) == 0:
		return named.create(wanted)
	}
	r.message, r.attributes = "User unchanged", value.NewDict(0)
	for _, a := range existing {
		if err := a.update(wanted); err != nil {
			return err
		}
	}
	return nil
}

// inOrder stops at the first step that fails.
func inOrder(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (a *account) create(wanted privileges) error {
	defer a.note("User added")
	if a.Check {
		a.passwordChanged, a.attributes = nil, a.Args.Raw("attributes")
		return a.limitResources()
	}
	identification, err := a.firstIdentification()
	if err != nil {
		return err
	}
	// An account that requires TLS must never exist without that.
	requirement, err := a.wantedTLS()
	if err != nil {
		return err
	}
	statement := "CREATE USER " + a.sql() + identification
	if requirement != noTLS && a.has(alterUser) {
		statement += " REQUIRE " + requirement
	}
	if err := a.change(statement); err != nil {
		return err
	}
	if a.Args.Bool("subtract_privs") {
		wanted = nil
	}
	found, err := a.session.row("SELECT * FROM mysql.user" + a.where())
	if a.row = found; err != nil {
		return err
	}
	reused := a.passwordChanged == false
	err = inOrder(a.setExpiry, func() error { return a.grantAll(wanted) }, a.setAttributes, a.setLock, a.requireTLS, a.limitResources)
	a.passwordChanged = !reused
	return err
}

func (a *account) update(wanted privileges) error {
	return inOrder(a.setPassword, a.setExpiry, a.setPlugin, func() error { return a.setPrivileges(wanted) },
		a.setAttributes, a.setLock, a.requireTLS, a.limitResources)
}
