package lookups

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"strings"

	"goplay/internal/base/value"
)

func csvFile(c Context, term string, options *value.Dict) ([]Value, error) {
	key, options, err := splitTerm(term, options, "col", "keycol", "default", "delimiter", "encoding", "file")
	if err != nil || key == "" {
		return nil, cmp.Or(err, errors.New("Search key is required but was not found"))
	}
	column, columnErr := intOption(options, "col", 1)
	keyColumn, keyErr := intOption(options, "keycol", 0)
	text, err := readText(c, textOption(options, "file", "ansible.csv"), textOption(options, "encoding", "utf-8"))
	if err = cmp.Or(columnErr, keyErr, err); err != nil {
		return nil, fmt.Errorf("csvfile: %w", err)
	}
	delimiter := []rune(strings.Replace(textOption(options, "delimiter", "TAB"), "TAB", "\t", 1))
	if len(delimiter) != 1 {
		return nil, errors.New(`csvfile: "delimiter" must be a 1-character string`)
	}
	reader := csv.NewReader(strings.NewReader(strings.TrimPrefix(text, "\ufeff")))
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes = delimiter[0], -1, true
	rows, err := reader.ReadAll()
	if err != nil {
		return nil, fmt.Errorf("csvfile: %w", err)
	}
	for _, row := range rows {
		found, err := cell(row, keyColumn)
		if err != nil || found == key {
			found, cellErr := cell(row, column)
			return []Value{found}, cmp.Or(err, cellErr)
		}
	}
	return value.Listed(options.Value("default")), nil
}

func cell(row []string, column int) (string, error) {
	if column >= len(row) || column < -len(row) {
		return "", errors.New("csvfile: list index out of range")
	}
	return row[(column+len(row))%len(row)], nil
}
