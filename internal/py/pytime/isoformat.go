package pytime

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"goplay/internal/base/value"
)

var (
	isoDate = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\d{4})(?:-(\d\d)-(\d\d)|(\d\d)(\d\d)|-W(\d\d)(?:-(\d))?|W(\d\d)(\d)?)`)
	})
	isoTime = sync.OnceValue(func() *regexp.Regexp {
		const clock = `\d\d(?::\d\d){0,2}|\d{4}|\d{6}`
		return regexp.MustCompile(`^(` + clock + `)(?:[.,](\d+))?\s?(Z|[-+](?:` + clock + `)(?:\.\d+)?)?$`)
	})
)

func errISO(text string) error { return fmt.Errorf("Invalid isoformat string: %s", value.Repr(text)) }

func number(digits string) int {
	n, _ := strconv.Atoi(digits) // a part that is absent counts as 0
	return n
}

// cutISODate reads the date that starts text.
func cutISODate(text string) (date time.Time, rest string, err error) {
	parts := isoDate().FindStringSubmatch(text)
	if parts == nil {
		return date, "", errISO(text)
	}
	if week := parts[6] + parts[8]; week != "" {
		date, err = FromISOCalendar(number(parts[1]), number(week), number(cmp.Or(parts[7], parts[9], "1")))
	} else {
		date, err = Date(number(parts[1]), number(parts[2]+parts[4]), number(parts[3]+parts[5]))
	}
	return date, text[len(parts[0]):], err
}

// onDay adds a time of day to a date. whole is for the error.
func onDay(date time.Time, text, whole string) (value.DateTime, error) {
	parts := isoTime().FindStringSubmatch(text)
	if parts == nil {
		return value.DateTime{}, errISO(whole)
	}
	digits := strings.ReplaceAll(parts[1], ":", "") + "0000"
	clock, err := Clock(number(digits[:2]), number(digits[2:4]), number(digits[4:6]), microseconds(parts[2]))
	if err != nil || parts[3] == "" {
		return value.DateTime{Time: date.Add(clock)}, err
	}
	zone, err := parseOffset(parts[3], "")
	if err != nil {
		return value.DateTime{}, err
	}
	return value.DateTime{Time: WithZone(date.Add(clock), zone), Zoned: true}, nil
}

// ParseISODate is date.fromisoformat, as of Python 3.11.
func ParseISODate(text string) (time.Time, error) {
	date, rest, err := cutISODate(text)
	if rest != "" {
		return date, errISO(text)
	}
	return date, err
}

// ParseISOTime is time.fromisoformat, on the given day.
func ParseISOTime(text string, day time.Time) (value.DateTime, error) {
	return onDay(day, strings.TrimPrefix(text, "T"), text)
}

// ParseISO is datetime.fromisoformat. Any one character may part the date from the time.
func ParseISO(text string) (value.DateTime, error) {
	date, rest, err := cutISODate(text)
	if err != nil || rest == "" {
		return value.DateTime{Time: date}, err
	}
	_, separator := utf8.DecodeRuneInString(rest)
	return onDay(date, rest[separator:], text)
}
