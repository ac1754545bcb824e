// Package pytime formats and parses times as Python does on Linux, in the C locale.
package pytime

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// maxWidth keeps a field such as %999999999d from exhausting memory.
const maxWidth = 1024

// Strftime is datetime.strftime, with the C library's flags (%-d, %_H, %^a) and widths.
// A time that is not zoned gives nothing for %z and %Z.
func Strftime(t time.Time, zoned bool, format string) string {
	return formatter{t, zoned, true}.format(format)
}

// TimeStrftime is time.strftime, which knows no %f.
func TimeStrftime(t time.Time, format string) string { return formatter{t, true, false}.format(format) }

type formatter struct {
	t                time.Time
	zoned, fractions bool
}

func (f formatter) format(format string) string {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(format, "%")
		out.WriteString(before)
		if !found {
			return out.String()
		}
		afterFlags := strings.TrimLeft(rest, "-_0^#")
		afterWidth := strings.TrimLeft(afterFlags, "0123456789")
		flags := rest[:len(rest)-len(afterFlags)]
		width, _ := strconv.Atoi(afterFlags[:len(afterFlags)-len(afterWidth)])
		format = strings.TrimPrefix(strings.TrimPrefix(afterWidth, "E"), "O")
		if f.fractions && strings.HasPrefix(rest, ":z") {
			out.WriteString(f.zone("-07:00"))
			format = rest[2:]
		} else if text, ok := f.field(format, flags, min(width, maxWidth)); ok {
			out.WriteString(text)
			format = format[1:]
		} else {
			out.WriteString("%" + rest[:len(rest)-len(format)])
		}
	}
}

func (f formatter) field(rest, flags string, width int) (string, bool) {
	if rest == "" {
		return "", false
	}
	var text string
	padding := " "
	if n, digits, filler := f.number(rest[0]); digits > 0 {
		text, padding = strconv.Itoa(n), filler
		if !strings.Contains(flags, "-") {
			width = max(width, digits)
		}
	} else if text, _ = f.words(rest[0]); text == "" {
		_, known := f.words(rest[0])
		return "", known
	}
	for _, flag := range flags {
		switch {
		case flag == '0':
			padding = "0"
		case flag == '_' || flag == '-':
			padding = " "
		case flag == '#' && (rest[0] == 'p' || rest[0] == 'Z'):
			text = strings.ToLower(text)
		case rest[0] != 'P':
			text = strings.ToUpper(text)
		}
	}
	return strings.Repeat(padding, max(0, width-len(text))) + text, true
}

// number returns a numeric field with its usual width and filler. The width is 0 for any other letter.
func (f formatter) number(letter byte) (n, width int, filler string) {
	t := f.t
	isoYear, isoWeek := t.ISOWeek()
	sinceSunday := int(t.Weekday())
	sinceMonday := (sinceSunday + 6) % 7
	hour12 := (t.Hour()+11)%12 + 1
	if i := strings.IndexByte("CdgHImMSUVWy", letter); i >= 0 {
		return [...]int{
			t.Year() / 100, t.Day(), isoYear % 100, t.Hour(), hour12, int(t.Month()), t.Minute(), t.Second(),
			(t.YearDay() + 6 - sinceSunday) / 7, isoWeek, (t.YearDay() + 6 - sinceMonday) / 7, t.Year() % 100,
		}[i], 2, "0"
	}
	if i := strings.IndexByte("ekl", letter); i >= 0 {
		return [...]int{t.Day(), t.Hour(), hour12}[i], 2, " "
	}
	if i := strings.IndexByte("YGuw", letter); i >= 0 {
		return [...]int{t.Year(), isoYear, sinceMonday + 1, sinceSunday}[i], 1, "0"
	}
	switch letter {
	case 'j':
		return t.YearDay(), 3, "0"
	case 's':
		// The C library reads the clock's face as local time, whatever the zone.
		local := time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, time.Local)
		if t.Location() == time.Local {
			local = t
		}
		return int(local.Unix()), 1, " "
	}
	return 0, 0, ""
}

func (f formatter) words(letter byte) (string, bool) {
	if i := strings.IndexByte("aAbhBpPcDxFrRTX", letter); i >= 0 {
		return f.t.Format([...]string{
			"Mon", "Monday", "Jan", "Jan", "January", "PM", "pm", time.ANSIC, "01/02/06", "01/02/06",
			time.DateOnly, "03:04:05 PM", "15:04", time.TimeOnly, time.TimeOnly,
		}[i]), true
	}
	switch letter {
	case 'f':
		if f.fractions {
			return fmt.Sprintf("%06d", f.t.Nanosecond()/1000), true
		}
	case 'z':
		return f.zone("-0700"), true
	case 'Z':
		if name, offset := f.t.Zone(); name == "" && offset != 0 {
			return f.zone("UTC-07:00"), true
		} else if name == "" {
			return f.zone("UTC"), true
		}
		return f.zone("MST"), true
	case 'n':
		return "\n", true
	case 't':
		return "\t", true
	case '%':
		return "%", true
	}
	return "", false
}

func (f formatter) zone(layout string) string {
	if !f.zoned {
		return ""
	}
	return f.t.Format(layout)
}
