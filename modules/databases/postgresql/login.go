package postgresql

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/jackc/pgservicefile"

	"goplay/internal/base/value"
	"goplay/internal/py/pypath"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/databases/internal/aliases"
)

func loginParams() []module.Param {
	return []module.Param{
		{Name: "login_user", Aliases: []string{"login"}, Default: "postgres", FromEnv: "PGUSER", Doc: "The role to log in as."},
		{Name: "login_password", Default: "", Secret: true, Doc: "Its password. The default is from `PGPASSWORD` or `~/.pgpass`."},
		{Name: "login_host", Aliases: []string{"host"}, Default: "", Doc: "The server. The default is the local socket."},
		{Name: "login_unix_socket", Aliases: []string{"unix_socket"}, Default: "", Doc: "The folder of a local server's socket."},
		{Name: "login_port", Type: module.Int, Aliases: []string{"port"}, Default: 5432, FromEnv: "PGPORT", Doc: "The server's port."},
		{Name: "session_role", Doc: "A role to switch to after logging in."},
		{
			Name: "ssl_mode", Default: "prefer", Choices: []any{"allow", "disable", "prefer", "require", "verify-ca", "verify-full"},
			Doc: "Whether to use TLS, and what to verify.",
		},
		{Name: "ca_cert", Aliases: []string{"ssl_rootcert"}, Doc: "The file of the authorities to trust."},
		{Name: "ssl_cert", Type: module.Path, Doc: "The client's certificate."},
		{Name: "ssl_key", Type: module.Path, Doc: "The client's key."},
		{Name: "connect_params", Type: module.Dict, Default: value.NewDict(0), Unlogged: true, Doc: "Further connection options, under libpq's names."},
	}
}

// settings are a connection's options, under libpq's names.
type settings map[string]string

// variables maps each option that is supported to the variable that libpq reads for it, if there is one.
var variables = map[string]string{
	"host": "PGHOST", "hostaddr": "PGHOSTADDR", "port": "PGPORT", "dbname": "PGDATABASE", "user": "PGUSER",
	"password": "PGPASSWORD", "passfile": "PGPASSFILE", "service": "PGSERVICE",
	"options": "PGOPTIONS", "application_name": "PGAPPNAME", "client_encoding": "PGCLIENTENCODING",
	"connect_timeout": "PGCONNECT_TIMEOUT", "target_session_attrs": "PGTARGETSESSIONATTRS",
	"channel_binding": "PGCHANNELBINDING", "require_auth": "PGREQUIREAUTH", "gssencmode": "PGGSSENCMODE",
	"sslmode": "PGSSLMODE", "sslrootcert": "PGSSLROOTCERT", "sslcert": "PGSSLCERT", "sslkey": "PGSSLKEY",
	"sslnegotiation": "PGSSLNEGOTIATION", "sslcrl": "PGSSLCRL", "requirepeer": "PGREQUIREPEER",
	// These only tune a connection that lasts, or name it.
	"keepalives": "", "keepalives_idle": "", "keepalives_interval": "", "keepalives_count": "", "tcp_user_timeout": "",
	"sslcompression": "", "fallback_application_name": "",
}

// taskSettings are the options that the task itself gives.
func taskSettings(call *module.Call, database string) settings {
	args := call.Args
	given := settings{
		"dbname": database, "host": args.String("login_host"), "port": value.Str(args.Raw("login_port")),
		"user": args.String("login_user"), "password": args.String("login_password"),
		"sslmode": args.String("ssl_mode"), "sslrootcert": args.String("ca_cert"),
		"sslcert": args.String("ssl_cert"), "sslkey": args.String("ssl_key"),
	}
	if given["host"] == "" || given["host"] == "localhost" {
		given["host"] = cmp.Or(args.String("login_unix_socket"), given["host"])
	}
	for name, v := range args.Dict("connect_params").Named() {
		if name == "database" {
			name = "dbname"
		}
		if v != nil {
			given[name] = value.Str(v)
		}
	}
	maps.DeleteFunc(given, func(_, text string) bool { return text == "" })
	call.Hide(given["password"])
	return given
}

// completed adds what libpq would: the service's options, then the environment's, then the user's own files.
func (s settings) completed(h host.Host) (settings, error) {
	all := settings{}
	for name, variable := range variables {
		if text := h.Getenv(variable); variable != "" && text != "" {
			all[name] = text
		}
	}
	if name := cmp.Or(s["service"], all["service"]); name != "" {
		service, err := readService(h, name)
		if err != nil {
			return nil, err
		}
		maps.Copy(all, service)
	}
	maps.Copy(all, s)
	all["dbname"] = cmp.Or(all["dbname"], all["user"])
	for name, file := range map[string]string{
		"passfile": "~/.pgpass", "sslrootcert": "~/.postgresql/root.crt",
		"sslcert": "~/.postgresql/postgresql.crt", "sslkey": "~/.postgresql/postgresql.key",
	} {
		all[name] = cmp.Or(all[name], pypath.ExpandUser(h, file))
	}
	if info, err := h.Stat(all["passfile"]); err != nil || info.Perm&0o077 != 0 {
		all["passfile"] = os.DevNull // libpq passes over one that others may read
	}
	return all, all.checkSupported()
}

func readService(h host.Host, name string) (settings, error) {
	for _, file := range []string{
		cmp.Or(h.Getenv("PGSERVICEFILE"), pypath.ExpandUser(h, "~/.pg_service.conf")),
		path.Join(cmp.Or(h.Getenv("PGSYSCONFDIR"), "/etc/postgresql-common"), "pg_service.conf"),
	} {
		content, err := h.ReadFile(file)
		if err != nil {
			continue
		}
		services, err := pgservicefile.ParseServicefile(strings.NewReader(string(content)))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		if service, err := services.GetService(name); err == nil {
			return service.Settings, nil
		}
	}
	return nil, fmt.Errorf("definition of service %q not found", name)
}

func (s settings) checkSupported() error {
	for _, name := range slices.Sorted(maps.Keys(s)) {
		_, known := variables[name]
		unmet := name == "sslcrl" || name == "requirepeer" || name == "gssencmode" && s[name] == "require"
		if !known || unmet {
			return fmt.Errorf("goplay does not support the connection option %q", name)
		}
	}
	return nil
}

// forDriver writes the options that pgconn takes. TLS is set up apart from it.
func (s settings) forDriver() string {
	escape := strings.NewReplacer(`\`, `\\`, `'`, `\'`)
	line := "sslrootcert='' sslcert='' sslkey='' client_encoding=UTF8"
	for _, name := range []string{
		"host", "port", "dbname", "user", "password", "passfile", "options", "application_name", "connect_timeout",
		"target_session_attrs", "channel_binding", "require_auth", "sslmode", "sslnegotiation",
	} {
		if text, given := s[name]; given {
			line += " " + name + "='" + escape.Replace(text) + "'"
		}
	}
	return line
}

// deprecations warns of the login's old names, and of those of the module's own.
func deprecations(args module.Args, own ...string) *value.Dict {
	return aliases.Deprecations(args, collection, append([]string{"login", "host", "unix_socket", "port"}, own...)...)
}
