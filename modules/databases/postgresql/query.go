package postgresql

import (
	"context"
	"errors"
	"math"
	"strings"
	"time"

	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
	"goplay/modules/databases/internal/sqltext"
)

func queryModule() *module.Module {
	return define(module.Spec{
		Name: "postgresql_query", Summary: "Run SQL on a PostgreSQL server.",
		Params: append([]module.Param{
			{Name: "query", Type: module.Raw, Doc: "A query, or a list of them. They share one transaction, which check mode rolls back."},
			{Name: "login_db", Aliases: []string{"db"}, Doc: "The database."},
			{Name: "autocommit", Type: module.Bool, Default: false, Doc: "Use no transaction, as `VACUUM` and `CREATE DATABASE` require."},
			{Name: "encoding", Doc: "The encoding of the text in an `SQL_ASCII` database."},
			{Name: "search_path", Type: module.List, Elements: module.Str, Doc: "The schemas in which names are looked up."},
		}, sqltext.Params()...),
		Rules: sqltext.Rules(),
	}, runQuery)
}

func runQuery(ctx context.Context, call *module.Call) (*value.Dict, error) {
	args := call.Args
	queries := value.Listed(args.Raw("query"))
	if len(queries) == 0 || !allText(queries) {
		return nil, errors.New("query argument must be of type string or list")
	}
	if err := checkTrust(args, "session_role"); err != nil {
		return nil, err
	}
	autocommit := args.Bool("autocommit")
	if autocommit && call.Check {
		return nil, errors.New("Using autocommit is mutually exclusive with check_mode")
	}
	if args.String("login_db") == "" {
		call.Warnf("Database name has not been passed, used default database to connect to.")
	}
	given := taskSettings(call, args.String("login_db"))
	if args.Given("encoding") {
		given["client_encoding"] = args.String("encoding")
	}
	s, err := open(ctx, call, given)
	if err != nil {
		return nil, err
	}
	defer s.close()
	if err := s.setSearchPath(args.Strings("search_path")); err != nil {
		return nil, err
	}
	if !autocommit {
		if err := s.begin(); err != nil {
			return nil, err
		}
	}
	result, err := s.runQueries(value.NewList(queries...), withArrays(sqltext.Arguments(args)))
	if err == nil && !autocommit {
		err = s.commit()
	}
	if err != nil {
		return nil, err
	}
	return result.Update(deprecations(args, "db")), nil
}

func allText(items []value.Value) bool {
	for _, item := range items {
		if !value.IsStr(item) {
			return false
		}
	}
	return true
}

// setSearchPath has the server read the names as SQL would: in lower case, unless they are quoted.
func (s *session) setSearchPath(schemas []string) error {
	if len(schemas) == 0 {
		return nil
	}
	for i, schema := range schemas {
		if inner, quoted := strings.CutPrefix(strings.TrimSpace(schema), "'"); quoted {
			schemas[i] = identifier(strings.TrimSuffix(inner, "'"))
		}
	}
	_, err := s.rows("SELECT set_config('search_path', $1, false)", strings.Join(schemas, ", "))
	return err
}

func (s *session) runQueries(queries *value.List, arguments value.Value) (*value.Dict, error) {
	results, times := value.NewList(), value.NewList()
	var changed bool
	var rowCount int
	var sql, status string
	var rows value.Value
	for _, query := range value.Strings(queries) {
		began := time.Now()
		var outcome answer
		var err error
		if sql, err = sqltext.Fill(query, arguments, argumentLiteral); err == nil {
			outcome, err = s.send(sql)
		}
		if err != nil {
			return nil, module.Failf(nil, "Cannot execute SQL '%s' %s: %v, query list: %s", query, value.Repr(arguments), err, value.Repr(queries))
		}
		times.Append(sqltext.Milliseconds(time.Since(began)))
		rows = value.NewDict(0)
		if len(outcome.rows) > 0 {
			rows = value.ListOf(outcome.rows)
		}
		results.Append(rows)
		rowCount += max(len(outcome.rows), int(outcome.tag.RowsAffected()))
		changed = changed || outcome.isChange()
		status = outcome.tag.String()
	}
	return value.DictOf("changed", changed, "query", sql, "query_list", queries, "statusmessage", status,
		"query_result", rows, "query_all_results", results, "rowcount", rowCount, "execution_time_ms", times), nil
}

// isChange counts any command as one, but for reading, and for writing no row.
func (a answer) isChange() bool {
	if a.tag.Insert() || a.tag.Update() || a.tag.Delete() {
		return a.tag.RowsAffected() > 0
	}
	return !a.tag.Select() && a.tag.String() != "SHOW"
}

// withArrays turns each argument that is a list into the text that Ansible sends for it: Python's, in braces.
func withArrays(arguments value.Value) value.Value {
	array := func(v value.Value) value.Value {
		if list, isList := v.(*value.List); isList {
			return "{" + strings.Trim(value.Repr(list), "[]") + "}"
		}
		return v
	}
	switch arguments := arguments.(type) {
	case *value.Dict:
		return arguments.Map(array)
	case *value.List:
		converted := value.NewList()
		for _, item := range arguments.Items {
			converted.Append(array(item))
		}
		return converted
	}
	return nil
}

func argumentLiteral(v value.Value) (string, error) {
	switch v := v.(type) {
	case nil:
		return "NULL", nil
	case bool:
		return strings.ToLower(value.Str(v)), nil
	case string:
		return literal(v), nil
	case *value.Dict:
		return "", errors.New("can't adapt type 'dict'")
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return literal(value.Str(v)) + "::float", nil
		}
	}
	number := value.Str(v)
	if strings.HasPrefix(number, "-") {
		return " " + number, nil // after a minus it would start a comment
	}
	return number, nil
}
