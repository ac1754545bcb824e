package postgresql

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
	"goplay/modules/databases/internal/planned"
)

func extModule() *module.Module {
	return define(module.Spec{
		Name: "postgresql_ext", Summary: "Add, update or remove an extension in a PostgreSQL database.",
		Traits: planned.Traits(),
		Params: []module.Param{
			{Name: "ext", Aliases: []string{"name"}, Required: true, Doc: "The extension."},
			{Name: "login_db", Aliases: []string{"db"}, Required: true, Doc: "The database."},
			stateParam(),
			{Name: "version", Doc: "The version to install or update to, or `latest`. Without it, any version will do."},
			{Name: "schema", Doc: "The schema of a new extension's objects."},
			{Name: "cascade", Type: module.Bool, Default: false, Doc: "Also add what it needs, or remove what needs it."},
			{Name: "comment", Doc: "Its comment. Empty text removes it."},
		},
	}, runExt)
}

const latest = "latest"

// extension is what a database has and could have of one.
type extension struct {
	name, installed, preferred, comment string
	available                           []string
}

func runExt(ctx context.Context, call *module.Call) (*value.Dict, error) {
	args := call.Args
	if err := checkTrust(args, "ext", "schema", "version", "session_role", "comment"); err != nil {
		return nil, err
	}
	if args.String("version") != "" && args.String("state") == "absent" {
		call.Warnf("Parameter version is ignored when state=absent")
	}
	s, err := open(ctx, call, taskSettings(call, args.String("login_db")))
	if err != nil {
		return nil, err
	}
	defer s.close()
	before, after, err := s.convergeExtension(args.String("ext"))
	if _, refused := errors.AsType[*serverError](err); refused {
		return nil, module.Failf(nil, "Management of PostgreSQL extension failed: %v", err)
	} else if err != nil {
		return nil, err
	}
	planned.Object(call, args.String("ext")+" in "+args.String("login_db"), before != "", len(s.statements) > 0, "version", "comment")
	result := value.DictOf("changed", len(s.statements) > 0, "db", args.String("login_db"), "ext", args.String("ext"),
		"prev_version", before, "version", after, "queries", s.statements)
	return result.Update(deprecations(args, "db")), nil
}

func (s *session) extension(name string) (extension, error) {
	row, err := s.row(`SELECT e.extversion, obj_description(e.oid, 'pg_extension') AS comment,
			(SELECT default_version FROM pg_catalog.pg_available_extensions WHERE name = $1),
			ARRAY(SELECT version FROM pg_catalog.pg_available_extension_versions WHERE name = $1) AS versions
		FROM (SELECT 1) always LEFT JOIN pg_catalog.pg_extension e ON e.extname = $1`, name)
	return extension{
		name: name, installed: row.Text("extversion"), preferred: row.Text("default_version"), comment: row.Text("comment"),
		available: value.Strings(row.Value("versions")),
	}, err
}

// resolve gives the version that the task's `version` stands for.
func (e extension) resolve(version string) (string, error) {
	switch {
	case version != "" && version != latest:
		return version, nil
	case len(e.available) == 0:
		return "", module.Failf(nil, "Extension %s is not available", e.name)
	case e.preferred == "":
		return "", errors.New("Passed version 'latest' but no default_version available in extension control file")
	}
	return e.preferred, nil
}

// convergeExtension returns the installed versions, which are "" for none.
func (s *session) convergeExtension(name string) (before, after string, err error) {
	e, err := s.extension(name)
	if err != nil {
		return "", "", err
	}
	wanted, err := e.resolve(s.Args.String("version"))
	switch {
	case err != nil:
	case s.Args.String("state") == "absent" && e.installed == "":
		return "", "", nil
	case s.Args.String("state") == "absent":
		return e.installed, "", s.change("DROP EXTENSION " + identifier(name) + s.cascade())
	case e.installed == "":
		err = s.createExtension(e, wanted)
	case s.Args.String("version") == "" || e.installed == wanted:
		return e.installed, e.installed, s.setComment("EXTENSION", name, e.comment)
	default:
		err = s.updateExtension(e, wanted)
	}
	if err != nil || !s.Args.Given("comment") {
		return e.installed, wanted, err
	}
	now, err := s.extension(name) // a new one brings a comment of its own
	if err != nil {
		return "", "", err
	}
	return e.installed, wanted, s.setComment("EXTENSION", name, now.comment)
}

func (s *session) cascade() string {
	if s.Args.Bool("cascade") {
		return " CASCADE"
	}
	return ""
}

func (s *session) createExtension(e extension, wanted string) error {
	version := cmp.Or(s.Args.String("version"), latest)
	statement := "CREATE EXTENSION " + identifier(e.name)
	if schema := s.Args.String("schema"); schema != "" {
		statement += " WITH SCHEMA " + identifier(schema)
	}
	switch known := slices.Contains(e.available, wanted); {
	case !known && s.Args.String("version") == latest:
		return module.Failf(nil, "Latest version '%s' is not available", wanted)
	case !known && version != latest:
		return module.Failf(nil, "Passed version '%s' is not available", wanted)
	case version != latest:
		statement += " VERSION " + literal(version)
	}
	return s.change(statement + s.cascade())
}

func (s *session) updateExtension(e extension, wanted string) error {
	route, err := s.row("SELECT path FROM pg_extension_update_paths($1) WHERE source = $2 AND target = $3", e.name, e.installed, wanted)
	statement := "ALTER EXTENSION " + identifier(e.name) + " UPDATE"
	switch isLatest := s.Args.String("version") == latest; {
	case err != nil:
		return err
	case route == nil && isLatest:
		return module.Failf(nil, "Latest version '%s' has no valid update path from the currently installed version '%s'", wanted, e.installed)
	case route == nil:
		return module.Failf(nil, "Passed version '%s' has no valid update path from the currently installed version '%s' "+
			"or the passed version is not available", wanted, e.installed)
	case !isLatest:
		statement += " TO " + literal(wanted)
	}
	// Some extensions, such as TimescaleDB, can be updated only by a session's first statement.
	fresh, err := open(s.ctx, s.Call, taskSettings(s.Call, s.Args.String("login_db")))
	if err != nil {
		return err
	}
	s.close()
	*s = *fresh
	return s.change(statement)
}
