package pytime

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"goplay/internal/base/value"
	"goplay/internal/py/pyregex"
)

// Strptime is datetime.strptime.
func Strptime(text, format string) (value.DateTime, error) {
	found, err := parse(text, format, Local)
	if err != nil {
		return value.DateTime{}, err
	}
	date, err := found.date()
	if err != nil {
		return value.DateTime{}, err
	}
	if found.second > 59 {
		return value.DateTime{}, errors.New("second must be in 0..59")
	}
	if found.offset == "" {
		return value.DateTime{Time: date.Add(found.clock())}, nil
	}
	zone, err := parseOffset(found.offset, found.zoneName)
	if err != nil {
		return value.DateTime{}, err
	}
	return value.DateTime{Time: WithZone(date.Add(found.clock()), zone), Zoned: true}, nil
}

// TimeStrptime is time.mktime(time.strptime(text, format)): it reads the clock's face as the zone's, whatever offset
// the text gives, and drops the fraction of a second.
func TimeStrptime(text, format string, zone *time.Location) (time.Time, error) {
	found, err := parse(text, format, func() *time.Location { return zone })
	if err != nil {
		return time.Time{}, err
	}
	if found.year < 0 && found.month == 2 && found.day == 29 {
		found.month, found.day = 3, 1 // of 1900, which was no leap year
	}
	date, err := found.date()
	if err != nil {
		return time.Time{}, err
	}
	face := date.Add(found.clock()).Truncate(time.Second)
	moment := Resolve(face, zone, false)
	if found.zoneName == "" {
		return moment, nil
	}
	// A zone's name says only whether it is summer time.
	season, summer := Seasons(moment)
	if strings.EqualFold(found.zoneName, summer.Format("MST")) {
		season = summer
	}
	return face.Add(-offsetAt(season, zone)), nil
}

// parse calls local only for a format that needs the zone's names.
func parse(text, format string, local func() *time.Location) (*fields, error) {
	pattern, letters, err := compileFormat(format, local)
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
	found := newFields()
	for i, letter := range letters {
		found.set(letter, match.Text(i+1))
	}
	return found, nil
}

const (
	dayNames   = "monday|tuesday|wednesday|thursday|friday|saturday|sunday"
	monthNames = "january|february|march|april|may|june|july|august|september|october|november|december"
)

// directivePattern gives "" for a letter that is no directive.
func directivePattern(letter rune, local func() *time.Location) string {
	switch letter {
	case 'a':
		return "mon|tue|wed|thu|fri|sat|sun"
	case 'A':
		return dayNames
	case 'b':
		return "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
	case 'B':
		return monthNames
	case 'Y', 'G':
		return `\d{4}`
	case 'y':
		return `\d\d`
	case 'm':
		return `1[0-2]|0?[1-9]`
	case 'd':
		return `3[01]|[12]\d|[0 ]?[1-9]`
	case 'j':
		return `36[0-6]|3[0-5]\d|[12]\d\d|0?[1-9]\d|0{0,2}[1-9]`
	case 'w':
		return "[0-6]"
	case 'u':
		return "[1-7]"
	case 'U', 'W':
		return `5[0-3]|[0-4]?\d`
	case 'V':
		return `5[0-3]|0[1-9]|[1-4]?\d`
	case 'H':
		return `2[0-3]|[01 ]?\d`
	case 'I':
		return `1[0-2]|[0 ]?[1-9]`
	case 'M':
		return `[0-5]?\d`
	case 'S':
		return `6[01]|[0-5]?\d`
	case 'f':
		return `\d{1,6}`
	case 'p':
		return "am|pm"
	case 'z':
		return `[+-]\d\d:?[0-5]\d(?::?[0-5]\d(?:\.\d{1,6})?)?|(?-i:Z)`
	case 'Z':
		winter, summer := Seasons(time.Now().In(local()))
		return pyregex.Escape(summer.Format("MST")) + "|" + pyregex.Escape(winter.Format("MST")) + "|utc|gmt"
	}
	return ""
}

// expandShorthands spells out the directives that stand for others. All but the first three are new in Python 3.13.
func expandShorthands(format string) string {
	return strings.NewReplacer("%%", "%%",
		"%c", "%a %b %d %H:%M:%S %Y", "%x", "%m/%d/%y", "%X", "%H:%M:%S",
		"%T", "%H:%M:%S", "%R", "%H:%M", "%r", "%I:%M:%S %p", "%e", "%d", "%k", "%H", "%l", "%I", "%P", "%p",
	).Replace(format)
}

func compileFormat(format string, local func() *time.Location) (*pyregex.Regexp, []rune, error) {
	var pattern strings.Builder
	var letters []rune
	previous := rune(0)
	for _, r := range expandShorthands(format) {
		switch {
		case previous == '%' && r == '%':
			pattern.WriteString("%")
			r = 0
		case previous == '%':
			directive := directivePattern(r, local)
			if directive == "" {
				return nil, nil, fmt.Errorf("'%c' is a bad directive in format '%s'", r, format)
			}
			if slices.Contains(letters, r) {
				return nil, nil, fmt.Errorf("'%c' is a repeated directive in format '%s'", r, format)
			}
			pattern.WriteString("(" + directive + ")")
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
