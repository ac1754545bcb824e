package pytime

import (
	"errors"
	"fmt"
	"time"

	"goplay/internal/base/value"
)

// The years that Python's dates can hold.
const (
	MinYear = 1
	MaxYear = 9999
)

// CheckYear gives an error for a year that Python's dates can't hold.
func CheckYear(year int) error {
	if year < MinYear || year > MaxYear {
		return fmt.Errorf("year %d is out of range", year)
	}
	return nil
}

// Date is Python's date(year, month, day), as midnight in UTC.
func Date(year, month, day int) (time.Time, error) {
	if err := CheckYear(year); err != nil {
		return time.Time{}, err
	}
	if month < 1 || month > 12 {
		return time.Time{}, errors.New("month must be in 1..12")
	}
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if date.Day() != day {
		return time.Time{}, errors.New("day is out of range for month")
	}
	return date, nil
}

// Clock checks the fields of a time of day, and returns how long after midnight it is.
func Clock(hour, minute, second, microsecond int) (time.Duration, error) {
	for _, field := range []struct {
		name    string
		n, most int
	}{{"hour", hour, 23}, {"minute", minute, 59}, {"second", second, 59}, {"microsecond", microsecond, 999_999}} {
		if field.n < 0 || field.n > field.most {
			return 0, fmt.Errorf("%s must be in 0..%d", field.name, field.most)
		}
	}
	return time.Duration(hour*3600+minute*60+second)*time.Second + time.Duration(microsecond)*time.Microsecond, nil
}

// inYear counts days from 1 for January 1, into the years beside it if need be.
func inYear(year, day int) (time.Time, error) {
	if err := CheckYear(year); err != nil {
		return time.Time{}, err
	}
	date := time.Date(year, time.January, day, 0, 0, 0, 0, time.UTC)
	return date, CheckYear(date.Year())
}

// Weekday counts from 0 for Monday.
func Weekday(t time.Time) int { return (int(t.Weekday()) + 6) % 7 }

// FromISOCalendar is date.fromisocalendar. Its weekday counts from 1 for Monday.
func FromISOCalendar(year, week, weekday int) (time.Time, error) {
	fourth, err := inYear(year, 4) // always in week 1
	if err != nil {
		return fourth, err
	}
	if _, weeks := time.Date(year, time.December, 28, 0, 0, 0, 0, time.UTC).ISOWeek(); week < 1 || week > weeks {
		return fourth, fmt.Errorf("Invalid week: %d", week)
	}
	if weekday < 1 || weekday > 7 {
		return fourth, fmt.Errorf("Invalid day: %d (range is [1, 7])", weekday)
	}
	return inYear(year, 3-Weekday(fourth)+7*(week-1)+weekday)
}

// FixedZone is Python's timezone(offset, name). It gives time.UTC for timezone.utc, and any other may have no name.
func FixedZone(name string, seconds int) (*time.Location, error) {
	const day = 24 * 3600
	switch {
	case seconds <= -day || seconds >= day:
		return nil, errors.New("offset must be a timedelta strictly between -timedelta(hours=24) and timedelta(hours=24)")
	case name == "" && seconds == 0:
		return time.UTC, nil
	}
	return time.FixedZone(name, seconds), nil
}

// ZoneName is timezone.tzname: t's zone's own name, or else one such as UTC+02:00.
func ZoneName(t time.Time) string {
	name, offset := t.Zone()
	switch {
	case name != "":
		return name
	case offset == 0:
		return "UTC"
	}
	return "UTC" + value.OffsetText(t, ":")
}
