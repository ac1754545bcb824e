package lookups

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"unicode/utf8"

	"goplay/internal/base/value"
	"goplay/internal/py/pycodec"
	"goplay/internal/py/pycsv"
)

var errNoSearchKey = errors.New("Search key is required but was not found")

func csvFiles(c Context, terms []Value, options *value.Dict) ([]Value, error) {
	if len(terms) == 0 && c.Settings().Dialect.CSVNeedsKey {
		return nil, errNoSearchKey
	}
	return eachTerm(csvFile)(c, terms, options)
}

func csvFile(c Context, term string, options *value.Dict) ([]Value, error) {
	key, options, err := splitTerm(term, options, "col", "keycol", "default", "delimiter", "encoding", "file")
	if err != nil || key == "" {
		return nil, cmp.Or(err, errNoSearchKey)
	}
	column, columnErr := intOption(options, "col", 1)
	if columnErr != nil && c.Settings().Dialect.CSVColumnIsTyped {
		return nil, fmt.Errorf("csvfile: %w", columnErr)
	}
	keyColumn, keyErr := intOption(options, "keycol", 0)
	text, err := readText(c, textOption(options, "file", "ansible.csv"), textOption(options, "encoding", "utf-8"))
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("No such file or directory. %w", err)
	}
	if err = cmp.Or(keyErr, err); err != nil {
		return nil, fmt.Errorf("csvfile: %w", err)
	}
	delimiter := strings.Replace(textOption(options, "delimiter", "TAB"), "TAB", "\t", 1)
	if utf8.RuneCountInString(delimiter) != 1 {
		return nil, errors.New(`csvfile: "delimiter" must be a 1-character string`)
	}
	for row := range pycsv.Rows(strings.TrimPrefix(text, "\ufeff"), delimiter) {
		// Python reads no further than the row that it finds, so only the rows up to that one must be text.
		if _, err := pycodec.Decode(strings.Join(row, delimiter), "utf-8", pycodec.Strict); err != nil {
			return nil, fmt.Errorf("csvfile: %w", err)
		}
		found, err := cell(row, keyColumn)
		if err != nil || found == key {
			found, cellErr := cell(row, column)
			return []Value{found}, cmp.Or(err, columnErr, cellErr)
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
