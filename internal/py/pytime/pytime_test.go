package pytime

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"goplay/internal/base/value"
	"goplay/internal/testkit/pyrecord"
)

// machine has the given TZ, and no zone files.
type machine string

func (m machine) Environ() []string             { return []string{"TZ=" + string(m)} }
func (machine) ReadFile(string) ([]byte, error) { return nil, os.ErrNotExist }

const pythonWithZone = `
import datetime, os, time
def use(zone):
    os.environ.update(TZ=zone, TZDIR="/nonexistent")
    time.tzset()
`

const berlin = "CET-1CEST,M3.5.0,M10.5.0/3"

func TestZoneRules(t *testing.T) {
	pyrecord.Comparison{
		Python: pythonWithZone + `
def answer(zone):
    use(zone)
    return [time.strftime("%F %T %Z %z %s", time.localtime(n)) for n in (1704067200, 1711846799, 1711846800, 1720000000)] + [time.tzname[1]]`,
		Go: func(args ...string) (any, error) {
			var answers []string
			zone := ZoneOf(machine(args[0]))
			for _, n := range []int64{1704067200, 1711846799, 1711846800, 1720000000} {
				answers = append(answers, TimeStrftime(time.Unix(n, 0).In(zone), "%F %T %Z %z %s"))
			}
			_, summer := Seasons(time.Now().In(zone))
			name, _ := summer.Zone()
			return append(answers, name), nil
		},
		Calls: pyrecord.Product([]string{
			"UTC", "UTC0", "UTC+3", "GMT-2", "IST-5:30", ":NPT-5:45", "LMT+0:25:21", "<+03>-3", "<-0330>3:30", berlin, "AAA5BBB", "AAA5BBB3",
			"AEST-10AEDT,M10.1.0,M4.1.0/3", "IST-1GMT0,M10.5.0,M3.5.0/1", "<-02>2<-01>,M3.5.0/-1,M10.5.0/0", "AAA0BBB,J60,J300/0:30", "AAA0BBB,90,300",
			"JST", "Nowhere/City", "Etc/GMT+99", "/no/such/file", "X-3", "+3", "utc-14", "FAR-30", ":/etc/localtime",
		}),
	}.Check(t)
}

func TestZoneIsReadAfresh(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TZDIR", folder)
	t.Setenv("TZ", ":Here")
	for _, rule := range []string{"AAA-1", "BBB-2"} {
		if err := os.WriteFile(folder+"/Here", zoneFile(rule[:3], 0, rule), 0o644); err != nil {
			t.Fatal(err)
		}
		if got, want := TimeStrftime(Now(), "%Z %z"), rule[:3]+" +0"+rule[4:]+"00"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestResolve(t *testing.T) {
	pyrecord.Comparison{
		Python: pythonWithZone + `
def answer(zone, text, fold):
    use(zone)
    return datetime.datetime.fromisoformat(text).replace(fold=int(fold)).timestamp()`,
		Go: func(args ...string) (any, error) {
			face, err := ParseISO(args[1])
			return Resolve(face.Time, ZoneOf(machine(args[0])), args[2] == "1").Unix(), err
		},
		Calls: pyrecord.Product([]string{berlin, "AAA8BBB,M3.5.0,M10.5.0/3"},
			[]string{"2024-03-31 01:59", "2024-03-31 02:30", "2024-03-31 03:00", "2024-10-27 01:59", "2024-10-27 02:30", "2024-10-27 03:00"},
			[]string{"0", "1"}),
	}.Check(t)
}

func TestStrftime(t *testing.T) {
	t.Setenv("TZ", berlin)
	var formats []string
	for _, flags := range []string{"", "-", "_", "0", "^", "#", "6", "-6", "_6", "06", "E", "O"} {
		var format strings.Builder
		for _, letter := range "aAbBcCdDeFgGhHIjklmMnpPrRsStTuUVwWxXyYQ%" {
			format.WriteString("%" + flags + string(letter) + "|")
		}
		formats = append(formats, format.String())
	}
	pyrecord.Comparison{
		Python: pythonWithZone + `
use("` + berlin + `")
def answer(text, format): return datetime.datetime.fromisoformat(text).strftime(format)`,
		Go: func(args ...string) (any, error) {
			moment, err := ParseISO(args[0])
			return Strftime(moment.Time, moment.Zoned, args[1]), err
		},
		Calls: slices.Concat(
			pyrecord.Product([]string{"2021-01-03 04:05:06"}, formats),
			pyrecord.Product([]string{"2024-07-01 00:00:00.000120", "2024-12-30 12:00Z", "1969-12-31 23:59-00:30", "2000-02-29 13:00+05:30:15"},
				[]string{formats[0], "%f %z %Z %:z %%z %%%f", "%", "%-", "é%é %3f %-f"}),
		),
	}.Check(t)
}

// texts holds a format and then texts to read by it.
var texts = [][]string{
	{"%Y-%m-%d %H:%M:%S", "2024-02-29 1:2:3", "2023-02-29 00:00:00", "2024-1-1  \t23:59:60", "0000-01-01 00:00:00", "2024-01-01 00:00:00 ", ""},
	{"%y%m%d", "680101", "691231", "24111"},
	{"%b %d", "FEB 28", "feb 29", "Mar  1", "May 31"},
	{"%A, %B %d %Y", "monday, JUNE 2 2024"},
	{"%I:%M %p", "12:00 AM", "12:30 pm", "1:00 PM", "13:00 PM"},
	{"%I", "12"},
	{"%H %p", "3 pm"},
	{"%H %I", "20 3"},
	{"%I %H %p", "3 4 pm"},
	{"%Y %y", "2001 05"},
	{"%S.%f", "5.5", "5.000001", "5.1234567"},
	{"%Y %j", "2023 366", "2024 060", "2024 000", "9999 366"},
	{"%Y %U %w", "2023 0 0", "2023 0 3", "2024 0 0", "2024 1 0", "2024 53 6"},
	{"%Y %W %a", "2024 0 Mon", "2023 0 Sun", "2023 52 Sun"},
	{"%Y %W", "2024 20"},
	{"%G-W%V-%u", "2020-W53-7", "2021-W53-1", "2025-W01-1"},
	{"%G %V", "2020 1"},
	{"%Y %V %u", "2020 1 1"},
	{"%G %V %u %j", "2020 1 1 1"},
	{"%H%z", "1Z", "1z", "1+0000", "1-00:30", "1+053015", "1+05:3015", "1+2400", "1+02"},
	{"%Z", "UTC", "gmt", "CEST", "CET", "PST"},
	{"%z %Z", "+0200 CEST", "+0000 utc"},
	{"%c", "Tue Jul  2 03:04:05 2024"},
	{"%x %X", "07/02/24 03:04:05"},
	{"(%d.) %% [%m]T", "(1.) % [2]t"},
	{"%d %d", "1 1"},
	{"%Q", "1"},
	{"%F", "2024-01-01"},
}

func strptimeCalls() (calls [][]string) {
	for _, row := range texts {
		calls = append(calls, pyrecord.Product(row[1:], row[:1])...)
	}
	return calls
}

func TestStrptime(t *testing.T) {
	t.Setenv("TZ", berlin)
	pyrecord.Comparison{
		Python: pythonWithZone + `
use("` + berlin + `")
def answer(text, format): return repr(datetime.datetime.strptime(text, format))`,
		Go: func(args ...string) (any, error) {
			moment, err := Strptime(args[0], args[1])
			return value.Repr(moment), err
		},
		Calls: strptimeCalls(),
	}.Check(t)
}

func TestTimeStrptime(t *testing.T) {
	pyrecord.Comparison{
		Python: pythonWithZone + `
use("` + berlin + `")
def answer(text, format): return str(int(time.mktime(time.strptime(text, format))))`,
		Go: func(args ...string) (any, error) {
			moment, err := TimeStrptime(args[0], args[1], ZoneOf(machine(berlin)))
			return strconv.FormatInt(moment.Unix(), 10), err
		},
		Calls: slices.Concat(
			pyrecord.Product([]string{"202407011200.61", "202401011200.00", "202403310230.00", "202402301200.00"}, []string{"%Y%m%d%H%M.%S"}),
			pyrecord.Product([]string{"2024-07 UTC", "2024-07 CET", "2024-07 CEST", "2024-01 CEST"}, []string{"%Y-%m %Z"}),
			[][]string{{"2024 5.9 -0800", "%Y %S.%f %z"}, {"2/29", "%m/%d"}},
		),
	}.Check(t)
}

func TestParseISO(t *testing.T) {
	pyrecord.Comparison{
		Python: "import datetime\ndef answer(text): return repr(datetime.datetime.fromisoformat(text))",
		Go: func(args ...string) (any, error) {
			moment, err := ParseISO(args[0])
			return value.Repr(moment), err
		},
		Calls: pyrecord.Product([]string{
			"2024-03-01", "20240301", "2024-W09-5", "2024W09", "2024-0301", "2024-3-1", "2024-02-30", "2024-03-01T", "2024-03-01é10", "2024-03-01T1020",
			"20240301T102030Z", "2024-03-01 10:20:30,5", "2024-03-01T10:20:30.123456789+02:00", "2024-03-01T10:20-0130", "2024-03-01T10+02",
			"2024-03-01 10:20:30 +02:00", "2024-03-01T10:2030", "2024-03-01T25:00", "2024-03-01T10:20:30z", "2024-03-01T10:20-00:00", " 2024-03-01",
		}),
	}.Check(t)
}
