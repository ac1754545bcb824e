// Package pytime formats and parses times as Python does on Linux, in the C locale.
package pytime

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"goplay/internal/base/value"
)

// maxWidth keeps a field such as %999999999d from exhausting memory.
const maxWidth = 1024

// Strftime is datetime.strftime, with the C library's flags (%-d, %_H, %^a) and widths.
// A time that is not zoned gives nothing for %z and %Z.
func Strftime(t time.Time, zoned bool, format string) string {
	// The C library reads the clock's face as local time, whatever the zone.
	epoch := func() int64 { return Resolve(t, Local(), false).Unix() }
	return formatter{t: t, epoch: epoch}.format(fillDateTimeFields(t, zoned, format))
}

// fillDateTimeFields replaces the directives that datetime doesn't leave to the C library.
func fillDateTimeFields(t time.Time, zoned bool, format string) string {
	var compact, withColons, name string
	if zoned {
		compact, withColons = value.OffsetText(t, ""), value.OffsetText(t, ":")
		name = strings.ReplaceAll(ZoneName(t), "%", "%%")
	}
	fraction := fmt.Sprintf("%06d", t.Nanosecond()/1000)
	return strings.NewReplacer("%%", "%%", "%f", fraction, "%z", compact, "%:z", withColons, "%Z", name).Replace(format)
}

// TimeStrftime is time.strftime for a time in the local zone. It knows no %f.
func TimeStrftime(t time.Time, format string) string {
	return formatter{t: t, zoned: true, epoch: t.Unix}.format(format)
}

// GMTStrftime is time.strftime for what time.gmtime makes of t.
func GMTStrftime(t time.Time, format string) string {
	// The C library reads the clock's face as local standard time.
	epoch := func() int64 {
		winter, _ := Seasons(t.In(Local()))
		return t.Add(-offsetAt(winter, winter.Location())).Unix()
	}
	return formatter{t: t.In(time.FixedZone("GMT", 0)), zoned: true, epoch: epoch}.format(format)
}

// formatter is the C library's strftime.
type formatter struct {
	t     time.Time
	zoned bool
	epoch func() int64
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
		width = min(width, maxWidth)
		format = afterWidth
		var modifier byte
		if strings.HasPrefix(format, "E") || strings.HasPrefix(format, "O") {
			modifier, format = format[0], format[1:]
		}
		if format == "" {
			return out.String() + "%" + rest
		}
		letter := format[0]
		format = format[1:]
		text, known := f.field(letter, flags, width)
		if !known || !takesModifier(letter, modifier) {
			text = adjust("%"+rest[:len(rest)-len(format)], letter, strings.ReplaceAll(flags, "#", ""), " ", width)
		}
		out.WriteString(text)
	}
}

// takesModifier reports whether E or O may come before a letter. In the C locale they change nothing.
func takesModifier(letter, modifier byte) bool {
	switch modifier {
	case 'E':
		return strings.IndexByte("cCnpPrRstTuxXyYzZ%", letter) >= 0
	case 'O':
		return strings.IndexByte("aAcDFxXY", letter) < 0
	}
	return true
}

func (f formatter) field(letter byte, flags string, width int) (text string, known bool) {
	n, digits, filler := f.number(letter)
	if digits == 0 {
		text, known = f.words(letter)
		return adjust(text, letter, flags, " ", width), known
	}
	if !strings.Contains(flags, "-") {
		width = max(width, digits)
	}
	return adjust(strconv.Itoa(n), letter, flags, filler, width), true
}

// adjust applies the flags and the width to a field's text.
func adjust(text string, letter byte, flags, filler string, width int) string {
	for _, flag := range flags {
		switch {
		case flag == '0':
			filler = "0"
		case flag == '_' || flag == '-':
			filler = " "
		case flag == '#' && (letter == 'p' || letter == 'Z'):
			text = strings.ToLower(text)
		case flag == '#' && strings.IndexByte("aAbBh", letter) >= 0, flag == '^' && letter != 'P':
			text = strings.ToUpper(text)
		}
	}
	return strings.Repeat(filler, max(0, width-len(text))) + text
}

// number returns a numeric field with its usual width and filler. The width is 0 for any other letter.
func (f formatter) number(letter byte) (n, width int, filler string) {
	t := f.t
	isoYear, isoWeek := t.ISOWeek()
	sinceSunday := int(t.Weekday())
	sinceMonday := Weekday(t)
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
		return int(f.epoch()), 1, " "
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
	case 'z', 'Z':
		return f.zone(letter), true
	case 'n':
		return "\n", true
	case 't':
		return "\t", true
	case '%':
		return "%", true
	}
	return "", false
}

func (f formatter) zone(letter byte) string {
	if !f.zoned {
		return ""
	}
	if letter == 'z' {
		return value.OffsetText(f.t, "")[:len("+0000")]
	}
	name, _ := f.t.Zone()
	return name
}
