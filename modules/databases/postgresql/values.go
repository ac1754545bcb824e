package postgresql

import (
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5/pgproto3"

	"goplay/internal/base/value"
	"goplay/internal/py/pycodec"
)

// reader turns the server's text into the value that psycopg2 and Ansible make of it.
type reader func(text string) value.Value

// readerOf knows the built-in types by their numbers in pg_type. Any other stays text.
func readerOf(typeID uint32) reader {
	for _, t := range []struct {
		scalar, array uint32
		read          reader
	}{
		{16, 1000, readBool},
		{20, 1016, readInteger}, {21, 1005, readInteger}, {23, 1007, readInteger}, {26, 1028, readInteger},
		{700, 1021, readFloat}, {701, 1022, readFloat}, {1700, 1231, readFloat},
		{114, 199, readJSON}, {3802, 3807, readJSON},
		{1082, 1182, readDate}, {1114, 1115, readTimestamp("")}, {1184, 1185, readTimestamp("+00:00")}, {1186, 1187, readInterval},
		{18, 1002, readText}, {19, 1003, readText}, {25, 1009, readText}, {1042, 1014, readText}, {1043, 1015, readText},
		{650, 651, readText}, {829, 1040, readText}, {869, 1041, readText},
	} {
		switch typeID {
		case t.scalar:
			return t.read
		case t.array:
			return func(text string) value.Value { return readArray(text, t.read) }
		}
	}
	return readText
}

// resultTable collects the rows of one statement.
type resultTable struct {
	names   []string
	readers []reader
	codec   *pycodec.Codec
	rows    []*value.Dict
}

func newResultTable(description *pgproto3.RowDescription, codec *pycodec.Codec) resultTable {
	table := resultTable{codec: codec}
	for _, field := range description.Fields {
		table.names = append(table.names, string(field.Name))
		table.readers = append(table.readers, readerOf(field.DataTypeOID))
	}
	return table
}

func (t *resultTable) add(fields [][]byte) (err error) {
	row := value.NewDict(len(fields))
	for i, field := range fields {
		if field == nil {
			row.Put(t.names[i], nil)
			continue
		}
		text := string(field)
		if t.codec != nil {
			if text, err = t.codec.Decode(text, pycodec.Handler{}); err != nil {
				return err
			}
		}
		row.Put(t.names[i], t.readers[i](text))
	}
	t.rows = append(t.rows, row)
	return nil
}

func readText(text string) value.Value { return text }

func readBool(text string) value.Value { return text == "t" }

func readInteger(text string) value.Value {
	if n, err := strconv.Atoi(text); err == nil {
		return n
	}
	n, _ := new(big.Int).SetString(text, 10) // a bigint on a 32-bit host
	return n
}

func readFloat(text string) value.Value {
	f, _ := strconv.ParseFloat(text, 64) // a number out of range is infinite, as in Python
	return f
}

func readJSON(text string) value.Value {
	if v, err := value.ParseJSON([]byte(text)); err == nil {
		return v
	}
	return text
}

func readDate(text string) value.Value {
	switch text {
	case "infinity":
		return "9999-12-31"
	case "-infinity":
		return "0001-01-01"
	}
	return text
}

var timestampPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\S+) (\d\d:\d\d:\d\d)(\.\d+)?([-+]\d\d)?(:[\d:]+)?$`)
})

// readTimestamp gives Python's ISO form. The infinities become its extremes, in the zone.
func readTimestamp(zone string) reader {
	return func(text string) value.Value {
		parts := timestampPattern().FindStringSubmatch(text)
		switch {
		case text == "infinity":
			return "9999-12-31T23:59:59.999999" + zone
		case text == "-infinity":
			return "0001-01-01T00:00:00" + zone
		case parts == nil:
			return text
		}
		date, clock, fraction, hours, minutes := parts[1], parts[2], parts[3], parts[4], parts[5]
		if hours != "" && minutes == "" {
			minutes = ":00"
		}
		return date + "T" + clock + sixPlaces(fraction) + hours + minutes
	}
}

// sixPlaces pads a fraction such as ".5", unless there is none.
func sixPlaces(fraction string) string {
	if fraction == "" {
		return ""
	}
	return (fraction + "00000")[:7]
}

var intervalPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(\S+) years? ?)?(?:(\S+) mons? ?)?(?:(\S+) days? ?)?(?:([-+])?(\d+):(\d\d):(\d\d)(\.\d+)?)?$`)
})

// readInterval gives the text of Python's timedelta, in which a year has 365 days and a month 30.
func readInterval(text string) value.Value {
	const second, day = int64(1e6), 86400e6
	parts := intervalPattern().FindStringSubmatch(text)
	if parts == nil {
		return text
	}
	number := func(digits string) int64 {
		n, _ := strconv.ParseInt(digits, 10, 64) // a missing part is 0
		return n
	}
	micros := (number(parts[5])*3600+number(parts[6])*60+number(parts[7]))*second + number(strings.TrimPrefix(sixPlaces(parts[8]), "."))
	if parts[4] == "-" {
		micros = -micros
	}
	days := number(parts[1])*365 + number(parts[2])*30 + number(parts[3]) + micros/day
	if micros %= day; micros < 0 {
		days, micros = days-1, micros+day
	}
	seconds := micros / second
	clock := fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	if micros%second != 0 {
		clock += fmt.Sprintf(".%06d", micros%second)
	}
	switch days {
	case 0:
		return clock
	case 1, -1:
		return fmt.Sprintf("%d day, %s", days, clock)
	}
	return fmt.Sprintf("%d days, %s", days, clock)
}

var (
	arrayToken = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)[{}]|"(?:[^"\\]|\\.)*"|[^{},"]+`) })
	unescape   = strings.NewReplacer(`\\`, `\`, `\"`, `"`)
)

// readArray reads text such as {{1,NULL},{"a b",4}}. Bounds before it, as in [0:1]=, are dropped.
func readArray(text string, read reader) value.Value {
	outermost := value.NewList()
	open := []*value.List{outermost}
	for _, token := range arrayToken().FindAllString(text[max(strings.IndexByte(text, '{'), 0):], -1) {
		current := open[len(open)-1]
		switch {
		case token == "{":
			inner := value.NewList()
			current.Append(inner)
			open = append(open, inner)
		case token == "}":
			open = open[:len(open)-1]
		case token == "NULL":
			current.Append(nil)
		case token[0] == '"':
			current.Append(read(unescape.Replace(token[1 : len(token)-1])))
		default:
			current.Append(read(token))
		}
	}
	return outermost.Items[0]
}
