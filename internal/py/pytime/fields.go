package pytime

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

const absent = -1

// fields is what strptime has read. Where two directives give one field, the later one counts.
type fields struct {
	year, month, day, yearDay int
	// weekday counts from 0 for Monday. So does weekStart, the day on which week's numbering starts.
	weekday, week, weekStart          int
	isoYear, isoWeek                  int
	hour, minute, second, microsecond int
	twelveHours, afternoon            bool
	offset, zoneName                  string
}

func newFields() *fields {
	return &fields{year: absent, month: 1, day: 1, yearDay: absent, weekday: absent, week: absent, isoYear: absent, isoWeek: absent}
}

// position finds a name, or its first letters, among names.
func position(name, names string) int {
	before, _, _ := strings.Cut(names, strings.ToLower(name))
	return strings.Count(before, "|")
}

func (f *fields) set(letter rune, text string) {
	n := number(strings.TrimSpace(text))
	switch letter {
	case 'Y':
		f.year = n
	case 'y':
		f.year = 1969 + (n+31)%100
	case 'm':
		f.month = n
	case 'b', 'B':
		f.month = 1 + position(text, monthNames)
	case 'd':
		f.day = n
	case 'j':
		f.yearDay = n
	case 'a', 'A':
		f.weekday = position(text, dayNames)
	case 'w', 'u':
		f.weekday = (n + 6) % 7
	case 'U':
		f.week, f.weekStart = n, 6
	case 'W':
		f.week, f.weekStart = n, 0
	case 'G':
		f.isoYear = n
	case 'V':
		f.isoWeek = n
	case 'H', 'I':
		f.hour, f.twelveHours = n, letter == 'I'
	case 'p':
		f.afternoon = strings.EqualFold(text, "pm")
	case 'M':
		f.minute = n
	case 'S':
		f.second = n
	case 'f':
		f.microsecond = microseconds(text)
	case 'z':
		f.offset = text
	case 'Z':
		f.zoneName = text
	}
}

// microseconds reads the digits after a decimal point.
func microseconds(digits string) int {
	return number((digits + "000000")[:6])
}

func (f *fields) clock() time.Duration {
	hour := f.hour
	if f.twelveHours {
		hour %= 12
		if f.afternoon {
			hour += 12
		}
	}
	return time.Duration(hour*3600+f.minute*60+f.second)*time.Second + time.Duration(f.microsecond)*time.Microsecond
}

func (f *fields) date() (time.Time, error) {
	year := f.year
	if year == absent {
		year = 1900
	}
	switch {
	case f.isoYear != absent && f.yearDay != absent:
		return time.Time{}, errors.New("Day of the year directive '%j' is not compatible with ISO year directive '%G'. Use '%Y' instead.")
	case (f.isoYear != absent || f.isoWeek != absent) && min(f.isoYear, f.isoWeek, f.weekday) == absent:
		return time.Time{}, errors.New("the ISO directives %G and %V must be used together, and with a weekday")
	case f.yearDay != absent:
		return inYear(year, f.yearDay)
	case f.weekday != absent && f.week != absent:
		return inYear(year, f.dayOfWeekInYear(year))
	case f.isoYear != absent:
		return FromISOCalendar(f.isoYear, f.isoWeek, f.weekday+1)
	}
	return Date(year, f.month, f.day)
}

// dayOfWeekInYear counts from 1, and may lie outside the year. Week 0 is the one that holds January 1.
func (f *fields) dayOfWeekInYear(year int) int {
	intoWeek := func(weekday int) int { return (weekday - f.weekStart + 7) % 7 }
	newYear := intoWeek(Weekday(time.Date(year, time.January, 1, 0, 0, 0, 0, time.UTC)))
	if f.week == 0 {
		return 1 + intoWeek(f.weekday) - newYear
	}
	return 1 + (7-newYear)%7 + 7*(f.week-1) + intoWeek(f.weekday)
}

// parseOffset reads Z, or a sign and hours, minutes and seconds, with colons or without.
func parseOffset(text, name string) (*time.Location, error) {
	if text == "Z" {
		return FixedZone(name, 0)
	}
	clock, fraction, _ := strings.Cut(text[1:], ".")
	digits := strings.ReplaceAll(clock, ":", "")
	if clock != digits && len(clock)-len(digits) != len(digits)/2-1 {
		return nil, fmt.Errorf("Inconsistent use of : in %s", text)
	}
	if microseconds(fraction) != 0 {
		return nil, fmt.Errorf("goplay does not support an offset with a fraction of a second: %s", text)
	}
	n := number((digits + "0000")[:6])
	seconds := n/10000*3600 + n/100%100*60 + n%100
	if text[0] == '-' {
		seconds = -seconds
	}
	return FixedZone(name, seconds)
}
