package mysql

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
	"goplay/modules/databases/internal/sqltext"
)

func queryModule() *module.Module {
	return define(module.Spec{
		Name: "mysql_query", Summary: "Run SQL on a MySQL or MariaDB server.",
		Params: append([]module.Param{
			{Name: "query", Type: module.Raw, Required: true, Doc: "A query, or a list of them."},
			{Name: "login_db", Doc: "The database."},
			{Name: "single_transaction", Type: module.Bool, Default: false, Doc: "Commit all of the queries together, or none."},
			sessionVarsParam(),
		}, sqltext.Params()...),
		Rules: sqltext.Rules(),
	}, runQuery)
}

func runQuery(ctx context.Context, call *module.Call) (*value.Dict, error) {
	queries, err := queryList(call.Args.Raw("query"))
	if err != nil {
		return nil, err
	}
	s, err := open(ctx, call, call.Args.String("login_db"), true)
	if err != nil {
		return nil, loginFailure(call.Args, err)
	}
	defer s.close()
	together := call.Args.Bool("single_transaction")
	if err := s.exec(fmt.Sprintf("SET autocommit = %t", !together)); err != nil {
		return nil, err
	}
	if err := s.prepare(); err != nil {
		return nil, err
	}
	result, err := s.runQueries(queries, sqltext.Arguments(call.Args))
	if err == nil && together {
		err = s.exec("COMMIT")
	}
	if err != nil {
		return nil, err
	}
	return result, nil
}

func queryList(given value.Value) ([]string, error) {
	list, isList := given.(*value.List)
	if !isList && !value.IsStr(given) {
		return nil, fmt.Errorf("the query option value must be a string or list, passed <class '%s'>", value.TypeName(given))
	}
	if isList {
		for _, item := range list.Items {
			if !value.IsStr(item) {
				return nil, fmt.Errorf("the elements in query list must be strings, passed '%s' <class '%s'>", value.Str(item), value.TypeName(item))
			}
		}
	}
	return value.Strings(given), nil
}

func (s *session) runQueries(queries []string, arguments value.Value) (*value.Dict, error) {
	executed, results, counts, times := value.NewList(), value.NewList(), value.NewList(), value.NewList()
	changed := false
	for _, query := range queries {
		began := time.Now()
		sql, err := sqltext.Fill(query, arguments, s.argumentLiteral)
		var rows []*value.Dict
		var count int
		if err == nil {
			rows, count, err = s.runCounting(sql)
		}
		if err == nil && arguments != nil && mayChangeMode(query) {
			err = s.describeServer()
		}
		if err != nil {
			return nil, module.Failf(nil, "Cannot execute SQL '%s' args [%s]: %v", query, value.Repr(arguments), err)
		}
		times.Append(sqltext.Milliseconds(time.Since(began)))
		executed.Append(sql)
		results.Append(value.ListOf(rows))
		counts.Append(count)
		changed = changed || writesRows(sql) && count > 0 || startsWithAny(sql, "CREATE", "DROP", "ALTER", "RENAME", "TRUNCATE")
	}
	return value.DictOf("changed", changed, "executed_queries", executed, "query_result", results, "rowcount", counts, "execution_time_ms", times), nil
}

// mayChangeMode reports whether a query could change how text is escaped. Asking the server after every one would spoil
// the next query's ROW_COUNT() and FOUND_ROWS().
func mayChangeMode(query string) bool {
	query = strings.ToUpper(strings.Trim(query, "; \t\r\n"))
	firstWord := query[:len(query)-len(strings.TrimLeftFunc(query, unicode.IsLetter))]
	return strings.Contains(query, ";") || !slices.Contains([]string{"SELECT", "INSERT", "UPDATE", "DELETE", "REPLACE"}, firstWord)
}

// runCounting counts the rows that a query gave or changed. The driver tells only one of those for a call.
func (s *session) runCounting(sql string) (rows []*value.Dict, count int, err error) {
	if writesRows(sql) && !strings.Contains(strings.ToUpper(sql), "RETURNING") {
		outcome, err := s.conn.ExecContext(s.ctx, sql)
		if err != nil {
			return nil, 0, describeError(err)
		}
		affected, err := outcome.RowsAffected()
		return nil, int(affected), err
	}
	table, err := s.query(sql)
	if err != nil || table.hasColumns {
		return table.rows, len(table.rows), err
	}
	affected, err := s.row("SELECT ROW_COUNT() AS count")
	count, _ = affected.Value("count").(int)
	return nil, max(count, 0), err
}

func writesRows(sql string) bool { return startsWithAny(sql, "INSERT", "UPDATE", "DELETE", "REPLACE") }

// startsWithAny looks for a keyword as Ansible does: within the first eight characters.
func startsWithAny(sql string, keywords ...string) bool {
	sql = strings.TrimSpace(sql)
	start := strings.ToUpper(sql[:min(len(sql), 8)])
	return slices.ContainsFunc(keywords, func(keyword string) bool { return strings.Contains(start, keyword) })
}
