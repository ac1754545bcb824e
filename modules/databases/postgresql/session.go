package postgresql

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"goplay/internal/base/value"
	"goplay/internal/py/pycodec"
	"goplay/internal/sdk/module"
	"goplay/modules/databases/internal/sqltext"
)

// session is one task's connection. Closing it rolls back what was not committed.
type session struct {
	*module.Call
	ctx  context.Context
	conn *pgconn.PgConn
	// version is the server's, as a number such as 150004.
	version int
	// codec is nil unless the server leaves the conversion of text to its client.
	codec *pycodec.Codec
	// statements are the changes so far, as the result lists them.
	statements []string
}

func open(ctx context.Context, call *module.Call, given settings) (*session, error) {
	s := &session{Call: call, ctx: ctx, statements: []string{}}
	all, err := given.completed(call.Host)
	if err == nil {
		s.conn, err = connect(ctx, call.Host, all)
	}
	if err != nil {
		return nil, module.Failf(nil, "unable to connect to database: %v", err)
	}
	if err := s.prepare(all["client_encoding"]); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *session) prepare(encoding string) error {
	row, err := s.row("SELECT current_setting('server_version_num')::int AS version")
	if err != nil {
		return err
	}
	s.version, _ = row.Value("version").(int)
	if !strings.HasPrefix(s.conn.ParameterStatus("DateStyle"), "ISO") {
		if _, err := s.send("SET datestyle TO ISO"); err != nil {
			return err
		}
	}
	if role := s.Args.String("session_role"); role != "" {
		if _, err := s.send("SET ROLE " + identifier(role)); err != nil {
			return module.Failf(nil, "Could not switch role: %v", err)
		}
	}
	if encoding == "" || encoding == "auto" {
		return nil
	}
	return s.useEncoding(encoding)
}

// useEncoding has the server check the name. Only one that converts nothing then needs the client to speak it.
func (s *session) useEncoding(encoding string) (err error) {
	if _, err := s.send("SET client_encoding TO " + literal(encoding)); err != nil {
		return module.Failf(nil, "unable to connect to database: %v", err)
	}
	if s.conn.ParameterStatus("server_encoding") != "SQL_ASCII" {
		_, err = s.send("RESET client_encoding")
		return err
	}
	pythonNames := strings.NewReplacer("WIN", "cp", "KOI8", "koi8_", "SQL_ASCII", "utf8")
	s.codec, err = pycodec.Lookup(pythonNames.Replace(s.conn.ParameterStatus("client_encoding")))
	return err
}

func (s *session) close() { _ = s.conn.Close(s.ctx) }

func identifier(name string) string { return sqltext.Quote(name, `"`) }

// literal reads the same whatever standard_conforming_strings is.
func literal(text string) string {
	if !strings.Contains(text, `\`) {
		return sqltext.Quote(text, "'")
	}
	return " E" + sqltext.Quote(strings.ReplaceAll(text, `\`, `\\`), "'")
}

// answer is the outcome of the last statement that was sent.
type answer struct {
	rows []*value.Dict
	tag  pgconn.CommandTag
}

var errCopy = errors.New("COPY can't use STDIN or STDOUT here")

// send runs one or more statements, in the simple protocol.
func (s *session) send(sql string) (last answer, err error) {
	query := &pgproto3.Query{String: sql}
	if s.codec != nil {
		if query.String, err = s.codec.Encode(sql, pycodec.Handler{}); err != nil {
			return last, err
		}
	}
	s.conn.Frontend().Send(query)
	if err := s.conn.Frontend().Flush(); err != nil {
		return last, err
	}
	var table resultTable
	var failure error
	for {
		message, err := s.conn.ReceiveMessage(s.ctx)
		if err != nil {
			return last, describeError(err, sql)
		}
		switch message := message.(type) {
		case *pgproto3.RowDescription:
			table = newResultTable(message, s.codec)
		case *pgproto3.DataRow:
			failure = cmp.Or(failure, table.add(message.Values))
		case *pgproto3.CommandComplete:
			last = answer{table.rows, pgconn.NewCommandTag(string(message.CommandTag))}
			table = resultTable{}
		case *pgproto3.EmptyQueryResponse:
			failure = errors.New("can't execute an empty query")
		case *pgproto3.CopyInResponse, *pgproto3.CopyOutResponse:
			return last, errCopy
		case *pgproto3.ErrorResponse:
			failure = describeError(pgconn.ErrorResponseToPgError(message), sql)
		case *pgproto3.ReadyForQuery:
			return last, failure
		}
	}
}

// rows runs a query of our own, with a text for each of $1, $2 and so on.
func (s *session) rows(query string, texts ...string) ([]*value.Dict, error) {
	var pairs []string
	for i, text := range texts {
		pairs = append(pairs, "$"+strconv.Itoa(i+1), literal(text))
	}
	found, err := s.send(strings.NewReplacer(pairs...).Replace(query))
	return found.rows, err
}

// row gives the first of rows, or nil.
func (s *session) row(query string, texts ...string) (*value.Dict, error) {
	rows, err := s.rows(query, texts...)
	if len(rows) == 0 {
		return nil, err
	}
	return rows[0], err
}

// change lists a statement in the result, and runs it unless this is check mode.
func (s *session) change(statement string) error {
	s.statements = append(s.statements, statement)
	if s.Check {
		return nil
	}
	_, err := s.send(statement)
	return err
}

// try is change for a transaction. It runs in check mode too, which commit then leaves out.
func (s *session) try(statement string) error {
	s.statements = append(s.statements, statement)
	_, err := s.send(statement)
	return err
}

func (s *session) begin() error {
	_, err := s.send("BEGIN")
	return err
}

func (s *session) commit() error {
	if s.Check {
		return nil
	}
	_, err := s.send("COMMIT")
	return err
}

// setComment gives an object the task's `comment`, if there is one and it differs.
func (s *session) setComment(kind, name, current string) error {
	comment := s.Args.String("comment")
	if !s.Args.Given("comment") || comment == current {
		return nil
	}
	return s.change("COMMENT ON " + kind + " " + identifier(name) + " IS " + literal(comment))
}
