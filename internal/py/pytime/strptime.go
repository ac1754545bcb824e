package pytime

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"goplay/internal/base/value"
	"goplay/internal/py/pyregex"
)

// Strptime is datetime.strptime.
func Strptime(text, format string) (value.DateTime, error) {
	found, err := parseFields(text, format)
	if err != nil {
		return value.DateTime{}, err
	}
	if found.number('S', 0) > 59 {
		return value.DateTime{}, errors.New("second must be in 0..59")
	}
	return found.moment()
}

// TimeStrptime is time.mktime(time.strptime(text, format)): it reads the clock's face as local time, whatever offset
// the text names, and drops the fraction of a second.
func TimeStrptime(text, format string) (time.Time, error) {
	found, err := parseFields(text, format)
	if err != nil {
		return time.Time{}, err
	}
	t, err := found.moment()
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, time.Local), err
}

func parseFields(text, format string) (fields, error) {
	pattern, letters, err := compileFormat(format)
	if err != nil {
		return nil, err
	}
	match, err := pattern.Match(text)
	if err != nil || match == nil {
		return nil, fmt.Errorf("time data %s does not match format %s", value.Repr(text), value.Repr(format))
	}
	if rest := text[match.End(0):]; rest != "" {
		return nil, fmt.Errorf("unconverted data remains: %s", rest)
	}
	found := fields{}
	for i, letter := range letters {
		found[letter] = strings.ToLower(strings.TrimSpace(match.Text(i + 1)))
	}
	return found, nil
}

const (
	dayNames   = "sunday|monday|tuesday|wednesday|thursday|friday|saturday"
	monthNames = "january|february|march|april|may|june|july|august|september|october|november|december"
)

func directivePattern(letter rune) string {
	zone, _ := time.Now().Zone()
	return map[rune]string{
		'a': "sun|mon|tue|wed|thu|fri|sat", 'A': dayNames, 'w': "[0-6]", 'u': "[1-7]",
		'b': "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", 'B': monthNames,
		'Y': `\d{4}`, 'G': `\d{4}`, 'y': `\d\d`, 'm': `1[0-2]|0?[1-9]`, 'd': `3[01]|[12]\d|[0 ]?[1-9]`,
		'j': `36[0-6]|3[0-5]\d|[0-2]?\d?\d`, 'U': `5[0-3]|[0-4]?\d`, 'W': `5[0-3]|[0-4]?\d`, 'V': `5[0-3]|[0-4]?\d`,
		'H': `2[0-3]|[01]?\d`, 'I': `1[0-2]|0?[1-9]`, 'M': `[0-5]?\d`, 'S': `6[01]|[0-5]?\d`, 'f': `\d{1,6}`,
		'p': "am|pm", 'z': `[+-]\d\d:?[0-5]\d(?::?[0-5]\d)?|(?-i:Z)`, 'Z': "utc|gmt|" + regexp.QuoteMeta(zone),
	}[letter]
}

func compileFormat(format string) (*pyregex.Regexp, []rune, error) {
	var pattern strings.Builder
	var letters []rune
	expanded := strings.NewReplacer("%%", "%%", "%c", "%a %b %d %H:%M:%S %Y", "%x", "%m/%d/%y", "%X", "%H:%M:%S").Replace(format)
	previous := rune(0)
	for _, r := range expanded {
		switch {
		case previous == '%' && r == '%':
			pattern.WriteString("%")
			r = 0
		case previous == '%':
			if directivePattern(r) == "" {
				return nil, nil, fmt.Errorf("'%c' is a bad directive in format '%s'", r, format)
			}
			pattern.WriteString("(" + directivePattern(r) + ")")
			letters = append(letters, r)
		case unicode.IsSpace(r):
			if !unicode.IsSpace(previous) {
				pattern.WriteString(`\s+`)
			}
		case r != '%':
			pattern.WriteString(pyregex.Escape(string(r)))
		}
		previous = r
	}
	if previous == '%' {
		return nil, nil, fmt.Errorf("stray %% in format '%s'", format)
	}
	compiled, err := pyregex.Compile(pattern.String(), pyregex.IgnoreCase|pyregex.ASCII)
	return compiled, letters, err
}

// fields holds the text that each directive matched.
type fields map[rune]string

func (f fields) number(letter rune, fallback int) int {
	if n, err := strconv.Atoi(f[letter]); err == nil {
		return n
	}
	return fallback
}

// position finds the name that the first of the two directives matched among names.
func (f fields) position(short, long rune, names string) (int, bool) {
	name := max(f[short], f[long])
	before, _, _ := strings.Cut(names, name)
	return strings.Count(before, "|"), name != ""
}

func (f fields) date() (time.Time, error) {
	year := f.number('Y', 1900)
	if short := f.number('y', -1); short >= 0 {
		year = 1969 + (short+31)%100
	}
	month := f.number('m', 1)
	if i, named := f.position('b', 'B', monthNames); named {
		month = i + 1
	}
	weekday, hasWeekday := f.position('a', 'A', dayNames)
	if n := f.number('w', f.number('u', -1)); n >= 0 {
		weekday, hasWeekday = n%7, true
	}
	january := func(year, day int) time.Time { return time.Date(year, 1, day, 0, 0, 0, 0, time.UTC) }
	first := int(january(year, 1).Weekday())
	switch {
	case year == 0:
		return time.Time{}, errors.New("year 0 is out of range")
	case f['j'] != "":
		return january(year, f.number('j', 1)), nil
	case hasWeekday && f['U'] != "":
		return january(year, (7-first)%7+7*f.number('U', 0)+weekday-6), nil
	case hasWeekday && f['W'] != "":
		return january(year, (8-first)%7+7*f.number('W', 0)+(weekday+6)%7-6), nil
	case hasWeekday && f['V'] != "" && f['G'] != "":
		year = f.number('G', 0)
		return january(year, 7*f.number('V', 0)+(weekday+6)%7-3-int(january(year, 4).Weekday()+6)%7), nil
	case f['V'] != "" || f['G'] != "":
		return time.Time{}, errors.New("the ISO directives %G and %V must be used together, and with a weekday")
	}
	date := time.Date(year, time.Month(month), f.number('d', 1), 0, 0, 0, 0, time.UTC)
	if int(date.Month()) != month {
		return date, errors.New("day is out of range for month")
	}
	return date, nil
}

func (f fields) moment() (value.DateTime, error) {
	date, err := f.date()
	if err != nil {
		return value.DateTime{}, err
	}
	hour := f.number('H', f.number('I', 0)%12)
	if f['I'] != "" && f['p'] == "pm" {
		hour += 12
	}
	nanoseconds, _ := strconv.Atoi((f['f'] + "000000000")[:9])
	zone := time.UTC
	if offset := strings.ReplaceAll(f['z'], ":", ""); len(offset) > 1 {
		span, _ := time.ParseDuration(offset[:3] + "h" + offset[3:5] + "m0" + offset[5:] + "s")
		zone = time.FixedZone("", int(span.Seconds()))
	}
	t := time.Date(date.Year(), date.Month(), date.Day(), hour, f.number('M', 0), f.number('S', 0), nanoseconds, zone)
	return value.DateTime{Time: t, Zoned: f['z'] != ""}, nil
}
