package value

import (
	"fmt"
	"strings"
	"time"
)

// ISO is Python's isoformat(separator).
func (t DateTime) ISO(separator string) string {
	return t.Format(time.DateOnly) + separator + t.ClockISO()
}

// ClockISO is the part of ISO that follows the date.
func (t DateTime) ClockISO() string {
	text := t.Format(time.TimeOnly)
	if t.Nanosecond() != 0 {
		text += t.Format(".000000")
	}
	if t.Zoned {
		text += OffsetText(t.Time, ":")
	}
	return text
}

// OffsetText writes the offset of t's zone as Python does: with its seconds only if it has some.
func OffsetText(t time.Time, separator string) string {
	_, offset := t.Zone()
	sign := "+"
	if offset < 0 {
		sign, offset = "-", -offset
	}
	text := fmt.Sprintf("%s%02d%s%02d", sign, offset/3600, separator, offset/60%60)
	if offset%60 != 0 {
		text += fmt.Sprintf("%s%02d", separator, offset%60)
	}
	return text
}

func reprDateTime(t DateTime) string {
	arguments := fmt.Sprintf("%d, %d, %d, %s", t.Year(), t.Month(), t.Day(), ReprClock(t.Time))
	if t.Fold {
		arguments += ", fold=1"
	}
	if t.Zoned {
		arguments += ", tzinfo=" + ReprZone(t.Time)
	}
	return "datetime.datetime(" + arguments + ")"
}

// ReprClock gives the arguments by which Python's repr shows a time of day.
func ReprClock(t time.Time) string {
	text := fmt.Sprintf("%d, %d, %d, %d", t.Hour(), t.Minute(), t.Second(), t.Nanosecond()/1000)
	return strings.TrimSuffix(strings.TrimSuffix(text, ", 0"), ", 0")
}

// ReprZone is Python's repr of the timezone that t is in. One without a name of its own has "" or is time.UTC.
func ReprZone(t time.Time) string {
	name, offset := t.Zone()
	if offset == 0 && (name == "" || t.Location() == time.UTC) {
		return "datetime.timezone.utc"
	}
	arguments := "datetime.timedelta(0)"
	if offset < 0 {
		arguments = fmt.Sprintf("datetime.timedelta(days=-1, seconds=%d)", offset+86400)
	} else if offset > 0 {
		arguments = fmt.Sprintf("datetime.timedelta(seconds=%d)", offset)
	}
	if name != "" {
		arguments += ", " + Repr(name)
	}
	return "datetime.timezone(" + arguments + ")"
}
