package mysql

import (
	"database/sql"
	"errors"
	"math/big"
	"strconv"
	"strings"

	"goplay/internal/base/value"
)

// resultTable is a query's first result. Without columns, the query was a command.
type resultTable struct {
	hasColumns bool
	rows       []*value.Dict
}

func (s *session) query(query string) (table resultTable, err error) {
	rows, err := s.conn.QueryContext(s.ctx, query)
	if err != nil {
		return table, describeError(err)
	}
	defer rows.Close()
	columns, err := rows.ColumnTypes()
	table.hasColumns = len(columns) > 0
	for err == nil && rows.Next() {
		var row *value.Dict
		row, err = readRow(rows, columns)
		table.rows = append(table.rows, row)
	}
	for err == nil && rows.NextResultSet() { // a later statement may fail
		err = rows.Err()
	}
	return table, describeError(errors.Join(err, rows.Err(), rows.Close()))
}

func readRow(rows *sql.Rows, columns []*sql.ColumnType) (*value.Dict, error) {
	fields := make([]any, len(columns))
	for i := range fields {
		fields[i] = &sql.NullString{}
	}
	if err := rows.Scan(fields...); err != nil {
		return nil, err
	}
	row := value.NewDict(len(columns))
	for i, column := range columns {
		name := column.Name()
		if row.Has(name) {
			name = "." + name // PyMySQL puts the table's name first, which the driver doesn't tell
		}
		row.Put(name, fieldValue(fields[i].(*sql.NullString), column.DatabaseTypeName()))
	}
	return row, nil
}

// fieldValue is what PyMySQL and Ansible make of the server's text.
func fieldValue(field *sql.NullString, kind string) value.Value {
	text := field.String
	switch {
	case !field.Valid:
		return nil
	case kind == "YEAR" || strings.HasSuffix(kind, "INT"):
		if n, err := strconv.Atoi(text); err == nil {
			return n
		}
		if n, ok := new(big.Int).SetString(text, 10); ok {
			return n
		}
	case kind == "FLOAT" || kind == "DOUBLE":
		if f, err := strconv.ParseFloat(text, 64); err == nil {
			return f
		}
	case (kind == "DATETIME" || kind == "TIMESTAMP") && !strings.HasPrefix(text, "0000"):
		whole, fraction, _ := strings.Cut(strings.Replace(text, " ", "T", 1), ".")
		if strings.Trim(fraction, "0") == "" {
			return whole
		}
		return whole + "." + (fraction + "00000")[:6]
	}
	return text
}

func (s *session) argumentLiteral(v value.Value) (string, error) {
	switch v := v.(type) {
	case nil:
		return "NULL", nil
	case bool:
		if v {
			return "1", nil
		}
		return "0", nil
	case string:
		return s.literal(v), nil
	case float64:
		if text := value.Str(v); !strings.Contains(text, "e") {
			return text + "e0", nil // or it would be a decimal
		}
	case *value.Dict:
		return "", errors.New("dict can not be used as parameter")
	case *value.List:
		var items []string
		for _, item := range v.Items {
			text, err := s.argumentLiteral(item)
			if err != nil {
				return "", err
			}
			items = append(items, text)
		}
		return "(" + strings.Join(items, ",") + ")", nil
	}
	return value.Str(v), nil
}
