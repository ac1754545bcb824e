package mysql

import (
	"context"
	"database/sql"
	"errors"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	driver "github.com/go-sql-driver/mysql"

	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
	"goplay/modules/databases/internal/sqltext"
)

// session is one task's connection. Closing it rolls back what was not committed.
type session struct {
	*module.Call
	ctx   context.Context
	login *login
	pool  *sql.DB
	conn  *sql.Conn
	// implicitAdmin says that it logged in as root without a password.
	implicitAdmin bool

	mariaDB bool
	version []int
	// mode is the session's sql_mode.
	mode string
}

// open logs in. With scripts, a query may hold several statements on the hosts where it could under Ansible.
func open(ctx context.Context, call *module.Call, database string, scripts bool) (*session, error) {
	l, err := newLogin(call, database)
	if err != nil {
		return nil, err
	}
	s := &session{Call: call, ctx: ctx, login: l}
	if call.Args.Bool("check_implicit_admin") {
		s.implicitAdmin = s.connect("root", l.filePassword, false) == nil
	}
	if !s.implicitAdmin {
		err = s.connect(l.user, l.password, scripts && l.likeLibrary)
	}
	return s, err
}

// loginFailure words an error of open.
func loginFailure(args module.Args, err error) error {
	return module.Failf(nil, "unable to connect to database, check login_user and login_password are correct or %s has the credentials. "+
		"Exception message: %v", args.String("config_file"), err)
}

func (s *session) connect(user, password string, scripts bool) error {
	config, timeout := driver.NewConfig(), time.Duration(s.Args.Int("connect_timeout"))*time.Second
	config.User, config.Passwd, config.DBName, config.TLS = user, password, s.login.database, s.login.tls
	config.Net, config.Addr = s.login.address()
	config.MultiStatements, config.Logger = scripts, &driver.NopLogger{}
	config.AllowCleartextPasswords = true // for PAM and cloud tokens, as Python's drivers allow
	config.MaxAllowedPacket = 1 << 30     // the server has its own limit
	config.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		return s.Host.Dial(ctx, network, address, timeout)
	}
	if err := config.Apply(driver.TinyInt1IsBool(false)); err != nil {
		return err
	}
	connector, err := driver.NewConnector(config)
	if err != nil {
		return err
	}
	s.pool = sql.OpenDB(connector)
	if s.conn, err = s.pool.Conn(s.ctx); err != nil {
		_ = s.pool.Close() // it holds nothing
		return s.login.explain(err)
	}
	return nil
}

func (s *session) close() {
	// There is nothing left to lose.
	_ = s.conn.Close()
	_ = s.pool.Close()
}

// prepare applies the task's `sql_log_bin` and `session_vars`, and learns about the server.
func (s *session) prepare() error {
	// An import is always logged, so a replica needs the statement that creates its database too.
	if s.Args.Given("sql_log_bin") && !s.Args.Bool("sql_log_bin") && !isTransfer(s.Args) {
		if err := s.exec("SET SQL_LOG_BIN=0"); err != nil {
			return err
		}
	}
	for name, v := range s.Args.Dict("session_vars").Named() {
		if err := s.describeServer(); err != nil {
			return err
		}
		assignment := "SET SESSION " + identifier(name) + " = "
		text, err := s.argumentLiteral(v)
		if err == nil {
			err = s.exec(assignment + text)
		}
		if err != nil {
			return module.Failf(nil, "Failed to execute %s%s: %v", assignment, value.Str(v), err)
		}
	}
	return s.describeServer()
}

func (s *session) describeServer() error {
	row, err := s.row("SELECT VERSION() AS version, @@sql_mode AS mode")
	s.mode, s.mariaDB = row.Text("mode"), strings.Contains(strings.ToLower(row.Text("version")), "mariadb")
	numbers, _, _ := strings.Cut(row.Text("version"), "-")
	s.version = nil
	for digits := range strings.SplitSeq(numbers, ".") {
		n, _ := strconv.Atoi(digits) // a vendor's suffix counts as 0
		s.version = append(s.version, n)
	}
	return err
}

// feature is the first release of each server that has something. Nil means none.
type feature struct{ mySQL, mariaDB []int }

var (
	alterUser      = feature{[]int{5, 7}, []int{10, 2}}
	passwordExpiry = feature{[]int{5, 7}, []int{10, 4, 3}}
	userAttributes = feature{mySQL: []int{8, 0, 21}}
	sourceWording  = feature{mySQL: []int{8, 2}}
	ownProgramName = feature{mariaDB: []int{10, 4, 6}}
)

func (s *session) has(f feature) bool {
	since := f.mySQL
	if s.mariaDB {
		since = f.mariaDB
	}
	return since != nil && slices.Compare(s.version, since) >= 0
}

func identifier(name string) string { return sqltext.Quote(name, "`") }

var backslashEscapes = strings.NewReplacer(`\`, `\\`, "'", `\'`, `"`, `\"`, "\x00", `\0`, "\n", `\n`, "\r", `\r`, "\x1a", `\Z`)

func (s *session) literal(text string) string {
	if strings.Contains(s.mode, "NO_BACKSLASH_ESCAPES") {
		return sqltext.Quote(text, "'")
	}
	return "'" + backslashEscapes.Replace(text) + "'"
}

func (s *session) exec(statement string) error {
	_, err := s.conn.ExecContext(s.ctx, statement)
	return describeError(err)
}

// change runs a statement unless this is check mode.
func (s *session) change(statement string) error {
	if s.Check {
		return nil
	}
	return s.exec(statement)
}

func (s *session) rows(query string) ([]*value.Dict, error) {
	table, err := s.query(query)
	return table.rows, err
}

// row gives the first of rows, or nil.
func (s *session) row(query string) (*value.Dict, error) {
	rows, err := s.rows(query)
	if len(rows) == 0 {
		return nil, err
	}
	return rows[0], err
}

// texts gives the first column.
func (s *session) texts(query string) (texts []string, err error) {
	rows, err := s.rows(query)
	for _, row := range rows {
		_, first := row.At(0)
		texts = append(texts, value.Str(first))
	}
	return texts, err
}

// serverError reads as Python's drivers print one, which playbooks search.
type serverError struct {
	number  int
	message string
}

func (e *serverError) Error() string { return value.Repr(value.Tuple{e.number, e.message}) }

func describeError(err error) error {
	if refusal, ok := errors.AsType[*driver.MySQLError](err); ok {
		return &serverError{int(refusal.Number), refusal.Message}
	}
	return err
}
