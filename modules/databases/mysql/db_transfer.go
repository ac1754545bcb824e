package mysql

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/pypath"
	"goplay/internal/py/shlex"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/databases/internal/dumpfile"
	"goplay/modules/databases/internal/planned"
	"goplay/modules/internal/hostfs"
)

// transfer dumps or imports with the server's own programs.
func (d *databases) transfer(result *value.Dict) error {
	isDump := d.Args.String("state") == "dump"
	if isDump && len(d.missing) > 0 {
		return module.Failf(nil, "Cannot dump database(s) %s - not found", value.Repr(strings.Join(d.missing, ", ")))
	}
	if d.Check {
		planned.Unknown(d.Call)
		return nil
	}
	build := d.dumping
	if !isDump {
		build = d.importing
		if err := d.create(); err != nil {
			return err
		}
	}
	// The result shows Ansible's command, with the password as an argument. Any user of the host could read that.
	shown, err := build(false)
	if err != nil {
		return err
	}
	d.commands = append(d.commands, shown.String())
	pipeline, setting := shown, host.Command{Dir: d.Args.String("chdir")}
	if password := d.Args.String("login_password"); password != "" && !d.implicitAdmin {
		setting.Stdin = strings.NewReader(passwordOptions(d.optionFiles(), password))
		if pipeline, err = build(true); err != nil {
			return err
		}
	}
	output, err := pipeline.Run(d.ctx, d.Host, setting)
	if err == nil && output.Code != 0 {
		return module.Failf(nil, "%s", output.Stderr)
	}
	result.Set("msg", output.Stdout)
	return err
}

// optionFiles lists those that the program would read by itself, in order.
func (d *databases) optionFiles() []string {
	files := []string{d.Args.String("config_file")}
	if !d.Args.Bool("restrict_config_file") || !hostfs.Exists(d.Host, files[0]) {
		files = []string{"/etc/my.cnf", "/etc/mysql/my.cnf", "/usr/etc/my.cnf", files[0], pypath.ExpandUser(d.Host, "~/.my.cnf")}
	}
	return slices.DeleteFunc(files, func(file string) bool { return !d.Host.Access(file, hostfs.Readable) })
}

// commandLine is shell text that grows by options.
type commandLine []string

func (c *commandLine) flag(wanted bool, flag string) {
	if wanted {
		*c = append(*c, flag)
	}
}

func (c *commandLine) option(prefix, text string) { c.flag(text != "", prefix+shlex.Quote(text)) }

func (c *commandLine) String() string { return strings.Join(*c, " ") }

// client starts a line with the program and the way to the server. With private, the password comes on a pipe.
func (d *databases) client(mySQLName, mariaDBName string, private bool) (*commandLine, error) {
	name, args := mySQLName, d.Args
	if d.has(ownProgramName) {
		name = mariaDBName
	}
	program, err := module.Require(d.Host, name)
	line := &commandLine{shlex.Quote(program)}
	file := args.String("config_file")
	switch {
	case private:
		line.option("--defaults-file=", dumpfile.PrivateInput)
	case !hostfs.Exists(d.Host, file):
	case args.Bool("restrict_config_file"):
		line.option("--defaults-file=", file)
	default:
		line.option("--defaults-extra-file=", file)
	}
	if d.implicitAdmin {
		line.flag(true, "--user=root --password=''")
	} else {
		line.option("--user=", args.String("login_user"))
		line.flag(!private && args.Bool("login_password"), "--password=********")
	}
	line.option("--ssl-cert=", args.String("client_cert"))
	line.option("--ssl-key=", args.String("client_key"))
	line.option("--ssl-ca=", args.String("ca_cert"))
	line.flag(args.Bool("force"), "--force")
	if socket := args.String("login_unix_socket"); socket != "" {
		line.option("--socket=", socket)
	} else {
		line.option("--host=", d.login.host)
		line.option("--port=", strconv.Itoa(d.login.port))
	}
	if slices.ContainsFunc(d.names, func(name string) bool { return strings.HasPrefix(name, "-") }) {
		return nil, fmt.Errorf("%s would take a database's name that begins with a dash for an option", name)
	}
	return line, err
}

func (d *databases) dumping(private bool) (dumpfile.Pipeline, error) {
	args := d.Args
	line, err := d.client("mysqldump", "mariadb-dump", private)
	if err != nil {
		return dumpfile.Pipeline{}, err
	}
	line.flag(d.isAll(), "--all-databases")
	line.flag(len(d.names) > 1, "--databases")
	line.flag(!d.isAll(), shlex.Join(d.names))
	line.flag(args.Bool("skip_lock_tables"), "--skip-lock-tables")
	line.option("--default-character-set=", args.String("encoding"))
	line.flag(args.Bool("single_transaction"), "--single-transaction=true")
	line.flag(args.Bool("quick"), "--quick")
	for _, table := range args.Strings("ignore_tables") {
		line.option("--ignore-table=", table)
	}
	line.flag(args.Bool("hex_blob"), "--hex-blob")
	position := "--master-data="
	if d.has(sourceWording) {
		position = "--source-data="
	}
	line.flag(args.Int("master_data") != 0, position+strconv.Itoa(args.Int("master_data")))
	line.flag(args.String("dump_extra_args") != "", strings.TrimSpace(args.String("dump_extra_args")))
	file := args.String("target")
	pipeline, err := dumpfile.Writing(d.Host, line.String(), dumpfile.Compressor(file), file)
	pipeline.OverlookSource = !args.Bool("pipefail")
	return pipeline, err
}

func (d *databases) importing(private bool) (dumpfile.Pipeline, error) {
	file := d.Args.String("target")
	if !hostfs.Exists(d.Host, pypath.Join(d.Args.String("chdir"), file)) {
		return dumpfile.Pipeline{}, fmt.Errorf("target %s does not exist on the host", file)
	}
	line, err := d.client("mysql", "mariadb", private)
	if err != nil {
		return dumpfile.Pipeline{}, err
	}
	line.option("--default-character-set=", d.Args.String("encoding"))
	line.flag(!d.isAll(), "--one-database "+shlex.Quote(d.names[0]))
	return dumpfile.Reading(d.Host, line.String(), dumpfile.Compressor(file), file)
}
