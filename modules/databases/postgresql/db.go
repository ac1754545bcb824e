package postgresql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
	"goplay/modules/databases/internal/planned"
)

func dbModule() *module.Module {
	return define(module.Spec{
		Name: "postgresql_db", Summary: "Create, change, remove, dump or restore a PostgreSQL database.",
		Traits: planned.Traits(),
		Params: []module.Param{
			{Name: "db", Aliases: []string{"name"}, Required: true, Doc: "The database."},
			{Name: "state", Default: "present", Choices: []any{"absent", "dump", "present", "rename", "restore"}, Doc: "What to do."},
			{Name: "owner", Default: "", Doc: "The role that owns it."},
			{Name: "template", Default: "", Doc: "The database that a new one is copied from."},
			{Name: "encoding", Default: "", Doc: "Its encoding. This and the next four can't be changed later."},
			{Name: "lc_collate", Default: "", Doc: "The locale that sorts its text."},
			{Name: "lc_ctype", Default: "", Doc: "The locale that classifies its characters."},
			{Name: "icu_locale", Default: "", Doc: "Its ICU locale, from PostgreSQL 15 on."},
			{Name: "locale_provider", Default: "", Doc: "`libc` or `icu`, from PostgreSQL 15 on."},
			{Name: "conn_limit", Default: "", Doc: "The most connections that it takes at once."},
			{Name: "tablespace", Type: module.Path, Default: "", Doc: "Its default tablespace."},
			{Name: "comment", Doc: "Its comment. Empty text removes it."},
			{Name: "force", Type: module.Bool, Default: false, Doc: "End its sessions in order to remove it."},
			{Name: "maintenance_db", Default: "postgres", Doc: "The database to connect to."},
			{Name: "target", Type: module.Path, Default: "", Doc: "The new name, or the dump's file, whose extension gives its format."},
			{Name: "target_opts", Default: "", Doc: "Further arguments of the program that dumps or restores, as shell text."},
			{Name: "dump_extra_args", Doc: "Further arguments of `pg_dump`, as shell text."},
		},
	}, runDB)
}

func runDB(ctx context.Context, call *module.Call) (*value.Dict, error) {
	args := call.Args
	name, state := args.String("db"), args.String("state")
	if state == "rename" {
		if err := checkRename(call); err != nil {
			return nil, err
		}
	}
	if err := checkTrust(args, "owner", "conn_limit", "encoding", "db", "template", "tablespace", "session_role", "comment"); err != nil {
		return nil, err
	}
	if limit := args.String("conn_limit"); limit != "" {
		if _, err := strconv.Atoi(strings.TrimSpace(limit)); err != nil {
			return nil, fmt.Errorf("conn_limit must be a whole number, not %s", value.Repr(limit))
		}
	}
	if isTransfer(args) {
		return transfer(ctx, call)
	}
	s, err := open(ctx, call, taskSettings(call, args.String("maintenance_db")))
	if err != nil {
		return nil, err
	}
	defer s.close()
	if err := s.convergeDatabase(name, state); err != nil {
		if _, refused := errors.AsType[*serverError](err); refused {
			err = module.Failf(nil, "Database query failed: %v", err)
		}
		return nil, err
	}
	result := value.DictOf("changed", len(s.statements) > 0, "db", name, "executed_commands", s.statements)
	if call.Check {
		result.Set("executed_commands", value.NewList())
	}
	return result.Update(deprecations(args)), nil
}

func checkRename(call *module.Call) error {
	call.Warnf("The rename choice of the state option is deprecated and will be removed in version 5.0.0. " +
		"Use the community.postgresql.postgresql_query module instead.")
	switch name, target := call.Args.String("db"), call.Args.String("target"); {
	case target == "":
		return errors.New(`The "target" option must be defined when the "rename" option is used.`)
	case name == target:
		return errors.New(`The "name/db" option and the "target" option cannot be the same.`)
	case name == call.Args.String("maintenance_db"):
		return errors.New(`The "maintenance_db" option and the "name/db" option cannot be the same.`)
	}
	return nil
}

// database gives nil for one that doesn't exist. The catalog's columns differ from release to release.
func (s *session) database(name string) (*value.Dict, error) {
	return s.row(`SELECT d.*, pg_get_userbyid(datdba) AS owner, pg_encoding_to_char(encoding) AS encoding_name,
			encoding = pg_char_to_encoding($2) AS has_encoding, shobj_description(d.oid, 'pg_database') AS comment,
			(SELECT spcname FROM pg_catalog.pg_tablespace t WHERE t.oid = dattablespace) AS tablespace
		FROM pg_catalog.pg_database d WHERE datname = $1`, name, s.Args.String("encoding"))
}

func (s *session) convergeDatabase(name, state string) error {
	current, err := s.database(name)
	if err != nil {
		return err
	}
	defer func() {
		planned.Object(s.Call, name, current != nil, len(s.statements) > 0, "owner", "encoding", "conn_limit", "tablespace", "comment")
	}()
	switch {
	case state == "rename":
		return s.renameDatabase(name, current != nil)
	case state == "present" && current == nil:
		return s.createDatabase(name)
	case state == "present":
		return s.alterDatabase(name, current)
	case current != nil:
		return s.dropDatabase(name)
	}
	return nil
}

func (s *session) createDatabase(name string) error {
	statement := "CREATE DATABASE " + identifier(name)
	for _, clause := range []struct {
		param, keyword string
		write          func(string) string
		since          int
	}{
		{"owner", "OWNER", identifier, 0},
		{"template", "TEMPLATE", identifier, 0},
		{"encoding", "ENCODING", literal, 0},
		{"lc_collate", "LC_COLLATE", literal, 0},
		{"lc_ctype", "LC_CTYPE", literal, 0},
		{"icu_locale", "ICU_LOCALE", literal, 150000},
		{"locale_provider", "LOCALE_PROVIDER", literal, 150000},
		{"tablespace", "TABLESPACE", identifier, 0},
		{"conn_limit", "CONNECTION LIMIT", strings.TrimSpace, 0},
	} {
		if text := s.Args.String(clause.param); text != "" && s.version >= clause.since {
			statement += " " + clause.keyword + " " + clause.write(text)
		}
	}
	if err := s.change(statement); err != nil {
		return err
	}
	return s.setComment("DATABASE", name, "")
}

var localeProviders = map[string]string{"b": "builtin", "c": "libc", "i": "icu"}

// checkFixedSettings refuses a difference in what only CREATE DATABASE can set.
func checkFixedSettings(args module.Args, current *value.Dict) error {
	if args.String("encoding") != "" && !current.True("has_encoding") {
		return module.Failf(nil, "Changing database encoding is not supported. Current encoding: %s", current.Text("encoding_name"))
	}
	for _, setting := range []struct{ param, current, gap string }{
		{"lc_collate", current.Text("datcollate"), " "},
		{"lc_ctype", current.Text("datctype"), ""},
		{"icu_locale", cmp.Or(current.Text("datlocale"), current.Text("daticulocale")), ""},
		{"locale_provider", localeProviders[current.Text("datlocprovider")], ""},
	} {
		if wanted := args.String(setting.param); wanted != "" && wanted != setting.current {
			return module.Failf(nil, "Changing %[1]s is not supported.%[2]sCurrent %[1]s: %[3]s",
				strings.ToUpper(setting.param), setting.gap, cmp.Or(setting.current, "None"))
		}
	}
	return nil
}

func (s *session) alterDatabase(name string, current *value.Dict) error {
	alter := "ALTER DATABASE " + identifier(name)
	if err := checkFixedSettings(s.Args, current); err != nil {
		if s.Check {
			return s.change(alter) // Ansible's check mode reports a change, and only the real run fails
		}
		return err
	}
	for _, clause := range []struct {
		param, current, keywords string
		write                    func(string) string
	}{
		{"owner", current.Text("owner"), " OWNER TO ", identifier},
		{"conn_limit", value.Str(current.Value("datconnlimit")), " CONNECTION LIMIT ", strings.TrimSpace},
		{"tablespace", current.Text("tablespace"), " SET TABLESPACE ", identifier},
	} {
		if wanted := s.Args.String(clause.param); wanted != "" && wanted != clause.current {
			if err := s.change(alter + clause.keywords + clause.write(wanted)); err != nil {
				return err
			}
		}
	}
	return s.setComment("DATABASE", name, current.Text("comment"))
}

func (s *session) dropDatabase(name string) error {
	statement := "DROP DATABASE " + identifier(name)
	switch {
	case !s.Args.Bool("force") || s.Check:
	case s.version >= 130000:
		statement += " WITH (FORCE)"
	default:
		if _, err := s.send("ALTER DATABASE " + identifier(name) + " ALLOW_CONNECTIONS false"); err != nil {
			return err
		}
		const evict = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = $1 AND pid <> pg_backend_pid()"
		if _, err := s.rows(evict, name); err != nil {
			return err
		}
	}
	return s.change(statement)
}

func (s *session) renameDatabase(name string, exists bool) error {
	target := s.Args.String("target")
	renamed, err := s.database(target)
	switch {
	case err != nil:
		return err
	case exists && renamed != nil:
		return errors.New("Both the source and the target databases exist.")
	case exists:
		planned.Unknown(s.Call)
		return s.change("ALTER DATABASE " + identifier(name) + " RENAME TO " + identifier(target))
	case renamed == nil:
		return errors.New("The source and the target databases do not exist.")
	}
	return nil
}
