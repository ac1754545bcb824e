package mysql

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"os"
	"path"
	"strconv"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/oserror"
	"goplay/internal/py/pypath"
	"goplay/internal/py/pyssl"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/hostfs"
)

func loginParams() []module.Param {
	return []module.Param{
		{Name: "login_user", Doc: "The account to log in as. The default is from `config_file`, or the system's user."},
		{Name: "login_password", Secret: true, Doc: "Its password. The default is from `config_file`."},
		{Name: "login_host", Default: "localhost", Doc: "The server."},
		{Name: "login_port", Type: module.Int, Default: 3306, Doc: "The server's port."},
		{Name: "login_unix_socket", Doc: "The socket of a local server."},
		{Name: "config_file", Type: module.Path, Default: "~/.my.cnf", Doc: "An option file, whose `[client]` group is read."},
		{Name: "connect_timeout", Type: module.Int, Default: 30, Doc: "Seconds to wait for the server."},
		{Name: "ca_cert", Type: module.Path, Aliases: []string{"ssl_ca"}, Doc: "The file of the authorities to trust."},
		{Name: "client_cert", Type: module.Path, Aliases: []string{"ssl_cert"}, Doc: "The client's certificate."},
		{Name: "client_key", Type: module.Path, Aliases: []string{"ssl_key"}, Doc: "The client's key."},
		{Name: "check_hostname", Type: module.Bool, Doc: "With `ca_cert`, whether the certificate must name the server."},
	}
}

// login is how to reach a server, and who to be.
type login struct {
	user, password, database string
	host, socket             string
	port                     int
	// filePassword is that of the option file.
	filePassword string
	// tls is nil for a plain connection.
	tls *tls.Config
	// likeLibrary says that Ansible would use MySQL's C library on this host, and not PyMySQL.
	likeLibrary bool
}

// newLogin combines the task's parameters with its option file.
func newLogin(call *module.Call, database string) (*login, error) {
	args, h := call.Args, call.Host
	l := &login{host: cmp.Or(args.String("login_host"), "localhost"), port: args.Int("login_port")}
	l.likeLibrary = hasPythonPackage(call, "MySQLdb") && !hasPythonPackage(call, "pymysql")
	options, err := readOptions(h, args.String("config_file"), l.likeLibrary)
	if err != nil {
		return nil, err
	}
	l.filePassword = options["password"]
	if args.Bool("config_overrides_defaults") {
		l.host = cmp.Or(options["host"], l.host)
		if l.port, err = strconv.Atoi(cmp.Or(options["port"], strconv.Itoa(l.port))); err != nil {
			return nil, fmt.Errorf("the port in %s is not a number", args.String("config_file"))
		}
	}
	l.user = cmp.Or(args.String("login_user"), options["user"], systemUser(h))
	l.password = cmp.Or(args.String("login_password"), l.filePassword)
	l.database = cmp.Or(database, options["database"])
	switch {
	case args.String("login_unix_socket") != "":
		l.socket, l.host = args.String("login_unix_socket"), cmp.Or(options["host"], "localhost")
	case !l.likeLibrary:
		l.socket = options["socket"]
	case l.host == "localhost":
		l.socket = cmp.Or(options["socket"], h.Getenv("MYSQL_UNIX_PORT"), usualSocket(h))
	}
	l.tls, err = l.secured(call, options)
	return l, err
}

// hasPythonPackage looks where the host's Python and its distribution keep packages.
func hasPythonPackage(call *module.Call, name string) bool {
	prefixes := []string{"/usr", "/usr/local", pypath.ExpandUser(call.Host, "~/.local")}
	if prefix := path.Dir(path.Dir(call.Python)); path.IsAbs(prefix) && hostfs.Exists(call.Host, path.Join(prefix, "pyvenv.cfg")) {
		prefixes = []string{prefix}
	}
	for _, prefix := range prefixes {
		if len(pypath.Glob(call.Host, prefix+"/lib*/python3*/*-packages/"+name)) > 0 {
			return true
		}
	}
	return false
}

func usualSocket(h host.Host) string {
	for _, socket := range []string{"/var/lib/mysql/mysql.sock", "/run/mysql/mysql.sock"} {
		if hostfs.Exists(h, socket) {
			return socket
		}
	}
	return "/run/mysqld/mysqld.sock"
}

// systemUser is Python's getpass.getuser.
func systemUser(h host.Host) string {
	if name := cmp.Or(h.Getenv("LOGNAME"), h.Getenv("USER")); name != "" {
		return name
	}
	if user, _ := h.User(strconv.Itoa(os.Getuid())); user != nil {
		return user.Name
	}
	return ""
}

// secured uses TLS only where something about it is set, and verifies the server only against given authorities.
func (l *login) secured(call *module.Call, options map[string]string) (*tls.Config, error) {
	args := call.Args
	var secure pyssl.Settings
	wanted := args.Given("check_hostname") || options["ssl-cipher"] != ""
	for _, file := range []struct {
		path    string
		content *[]byte
	}{
		{cmp.Or(args.String("ca_cert"), options["ssl-ca"]), &secure.Roots},
		{cmp.Or(args.String("client_cert"), options["ssl-cert"]), &secure.Certificate},
		{cmp.Or(args.String("client_key"), options["ssl-key"]), &secure.Key},
	} {
		if file.path == "" {
			continue
		}
		content, err := call.Host.ReadFile(file.path)
		if err != nil {
			return nil, errors.New(oserror.Describe(err))
		}
		*file.content, wanted = content, true
	}
	if options["ssl-capath"] != "" {
		return nil, errors.New("goplay does not support the option ssl-capath: name a file with ssl-ca")
	}
	if !wanted {
		return nil, nil
	}
	secure.Insecure = secure.Roots == nil
	secure.AnyName = !args.Bool("check_hostname") && (args.Given("check_hostname") || l.likeLibrary)
	secure.Ciphers = strings.Fields(options["ssl-cipher"])
	configFor, err := secure.Load(call.Host)
	if err != nil {
		return nil, err
	}
	return configFor(l.host), nil
}

func (l *login) address() (network, address string) {
	if l.socket != "" {
		return "unix", l.socket
	}
	return "tcp", net.JoinHostPort(l.host, strconv.Itoa(l.port))
}

// explain has PyMySQL's words for a server that can't be reached.
func (l *login) explain(err error) error {
	if dial, ok := errors.AsType[*net.OpError](err); ok && dial.Op == "dial" {
		return &serverError{2003, fmt.Sprintf("Can't connect to MySQL server on %s (%s)", value.Repr(l.host), oserror.Describe(dial))}
	}
	return describeError(err)
}
