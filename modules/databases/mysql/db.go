package mysql

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/oserror"
	"goplay/internal/sdk/module"
	"goplay/modules/databases/internal/planned"
	"goplay/modules/internal/hostfs"
)

func dbModule() *module.Module {
	flag := func(name string, usual bool, doc string) module.Param {
		return module.Param{Name: name, Type: module.Bool, Default: usual, Doc: doc}
	}
	return define(module.Spec{
		Name: "mysql_db", Summary: "Create, remove, dump or import MySQL or MariaDB databases.", CheckMode: true,
		Traits: planned.Traits(),
		Params: []module.Param{
			{Name: "name", Type: module.List, Elements: module.Str, Aliases: []string{"db"}, Required: true, Doc: "The databases. A dump or an import takes `all` too."},
			{Name: "state", Default: "present", Choices: []any{"absent", "dump", "import", "present"}, Doc: "What to do."},
			{Name: "encoding", Default: "", Doc: "The character set of a new database, or of a dump."},
			{Name: "collation", Default: "", Doc: "The collation of a new database."},
			{Name: "target", Type: module.Path, Doc: "The dump's file. `.gz`, `.bz2`, `.xz` and `.zst` are compressed."},
			{Name: "chdir", Type: module.Path, Doc: "The folder in which to dump or import."},
			flag("single_transaction", false, "Dump in one transaction."),
			flag("quick", true, "Dump row by row."),
			{Name: "ignore_tables", Type: module.List, Elements: module.Str, Default: value.NewList(), Doc: "Tables to leave out of a dump, as `database.table`."},
			flag("hex_blob", false, "Dump binary columns in hexadecimal."),
			flag("force", false, "Go on with a dump or an import after an error."),
			{Name: "master_data", Type: module.Int, Default: 0, Choices: []any{0, 1, 2}, Doc: "Write the binary log's position in the dump; with 2, as a comment."},
			flag("skip_lock_tables", false, "Dump without locking."),
			{Name: "dump_extra_args", Doc: "Further arguments of `mysqldump`, as shell text."},
			flag("pipefail", true, "When false, a compressed dump succeeds although `mysqldump` failed."),
			flag("restrict_config_file", false, "Let a dump or an import read no option file but `config_file`."),
			flag("config_overrides_defaults", false, "Take the host and the port from `config_file`."),
			flag("use_shell", false, "Has no effect: an import always uses a shell."),
			flag("unsafe_login_password", false, "Has no effect: the password never passes through a shell."),
			implicitAdminParam(), binaryLogParam(),
		},
	}, runDB)
}

func isTransfer(args module.Args) bool {
	return args.String("state") == "dump" || args.String("state") == "import"
}

// databases are those that a task names.
type databases struct {
	*session
	names, existing, missing []string
	// commands are the changes so far, as the result lists them.
	commands []string
}

func (d *databases) isAll() bool { return slices.Equal(d.names, []string{"all"}) }

func runDB(ctx context.Context, call *module.Call) (*value.Dict, error) {
	d := &databases{commands: []string{}}
	for _, name := range call.Args.Strings("name") {
		d.names = append(d.names, strings.TrimSpace(name))
	}
	if len(d.names) == 0 {
		return value.DictOf("changed", false, "db", value.NewList(), "db_list", value.NewList()), nil
	}
	err := d.checkArguments(call)
	if err != nil {
		return nil, err
	}
	if d.session, err = open(ctx, call, "", false); err != nil {
		if file := call.Args.String("config_file"); !hostfs.Exists(call.Host, file) {
			return nil, fmt.Errorf("unable to find %s. Exception message: %w", file, err)
		}
		return nil, loginFailure(call.Args, err)
	}
	defer d.close()
	if err := errors.Join(d.prepare(), d.sort()); err != nil {
		return nil, err
	}
	result := value.DictOf("changed", true, "db", strings.Join(d.names, " "), "db_list", d.names)
	switch call.Args.String("state") {
	case "present":
		err = d.create()
		result.Set("changed", len(d.missing) > 0)
	case "absent":
		err = d.drop()
		result.Set("changed", len(d.existing) > 0)
	default:
		err = d.transfer(result)
	}
	if err != nil {
		return nil, err
	}
	if !call.Check {
		result.Set("executed_commands", d.commands)
	}
	return result, nil
}

func (d *databases) checkArguments(call *module.Call) error {
	args, state := call.Args, call.Args.String("state")
	if folder := args.String("chdir"); folder != "" {
		if _, err := call.Host.ReadDir(folder); err != nil {
			return module.Failf(nil, "Cannot change the current directory to %s: %s", folder, oserror.Describe(err))
		}
	}
	switch {
	case args.Int("login_port") < 0 || args.Int("login_port") > 65535:
		return errors.New("login_port must be a valid unix port number (0-65535)")
	case slices.Contains(args.Strings("ignore_tables"), ""):
		return errors.New("Name of ignored table cannot be empty")
	case len(d.names) > 1 && state == "import":
		return errors.New("Multiple databases are not supported with state=import")
	case isTransfer(args) && !args.Given("target"):
		return fmt.Errorf("with state=%s target is required", state)
	case d.isAll() && !isTransfer(args):
		return errors.New("name is not allowed to equal 'all' unless state equals import, or dump.")
	}
	return nil
}

// sort divides the names into existing and missing.
func (d *databases) sort() error {
	if d.isAll() {
		return nil
	}
	for _, name := range d.names {
		found, err := d.row("SELECT 1 FROM information_schema.SCHEMATA WHERE SCHEMA_NAME = " + d.literal(name))
		planned.Object(d.Call, name, found != nil, d.Args.String("state") == "absent")
		switch {
		case err != nil:
			return err
		case found == nil:
			d.missing = append(d.missing, name)
		default:
			d.existing = append(d.existing, name)
		}
	}
	return nil
}

// databaseName takes a name that is in backticks already as it is. Playbooks write one with a dot that way.
func databaseName(name string) string {
	if len(name) > 2 && name[0] == '`' && name[len(name)-1] == '`' {
		name = strings.ReplaceAll(name[1:len(name)-1], "``", "`")
	}
	return identifier(name)
}

func (d *databases) create() error {
	options := ""
	if encoding := d.Args.String("encoding"); encoding != "" {
		options += " CHARACTER SET " + d.literal(encoding)
	}
	if collation := d.Args.String("collation"); collation != "" {
		options += " COLLATE " + d.literal(collation)
	}
	for _, name := range d.missing {
		if err := d.record("CREATE DATABASE " + databaseName(name) + options); err != nil {
			return fmt.Errorf("error creating database: %w", err)
		}
	}
	return nil
}

func (d *databases) drop() error {
	for _, name := range d.existing {
		if err := d.record("DROP DATABASE " + identifier(name)); err != nil {
			return fmt.Errorf("error deleting database: %w", err)
		}
	}
	return nil
}

func (d *databases) record(statement string) error {
	d.commands = append(d.commands, statement)
	return d.change(statement)
}
