package py

import (
	"cmp"
	"math"
	"time"

	"goplay/internal/base/value"
	"goplay/internal/py/pytime"
)

func momentOf(v value.Value) (moment time.Time, zoned, ok bool) {
	switch v := v.(type) {
	case value.Date:
		return v.Time, false, true
	case value.DateTime:
		return v.Time, v.Zoned, true
	}
	return time.Time{}, false, false
}

// Naive returns what the clock reads at t, without its zone.
func Naive(t time.Time) value.DateTime {
	return value.DateTime{Time: inZone(t.Truncate(time.Microsecond), time.UTC)}
}

// inZone returns the moment at which zone's clocks read as t does.
func inZone(t time.Time, zone *time.Location) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), zone)
}

func instant(t value.DateTime) time.Time {
	if t.Zoned {
		return t.Time
	}
	return inZone(t.Time, time.Local)
}

func strftime(v value.Value, format string) string {
	moment, zoned, _ := momentOf(v)
	return pytime.Strftime(moment, zoned, format)
}

// timeZone is a datetime's tzinfo.
type timeZone struct {
	name   string
	offset int
}

func (timeZone) TypeName() string { return "timezone" }
func (z timeZone) Text() string   { return z.name }

func zoneOf(t time.Time) timeZone {
	name, offset := t.Zone()
	if name == "" && offset == 0 {
		name = "UTC"
	}
	return timeZone{cmp.Or(name, t.Format("UTC-07:00")), offset}
}

func timeField(v value.Value, name string) (value.Value, bool) {
	if d, ok := v.(TimeDelta); ok {
		return value.DictOf("days", d.Days, "seconds", d.Seconds, "microseconds", d.Microseconds).Get(name)
	}
	t, zoned, _ := momentOf(v)
	fields := value.DictOf("year", t.Year(), "month", int(t.Month()), "day", t.Day())
	if _, ok := v.(value.DateTime); ok {
		fields.Set("hour", t.Hour()).Set("minute", t.Minute()).Set("second", t.Second())
		fields.Set("microsecond", t.Nanosecond()/1000).Set("tzinfo", nil)
	}
	if zoned {
		fields.Set("tzinfo", zoneOf(t))
	}
	return fields.Get(name)
}

func timeMethod(v value.Value, name string) Method {
	t, _, isMoment := momentOf(v)
	gives := func(result value.Value) Method { return query(func(value.Value) value.Value { return result }) }
	if d, ok := v.(TimeDelta); ok && name == "total_seconds" {
		seconds, _ := Div(FromBig(d.micros()), microsPerSecond)
		return gives(seconds)
	} else if !isMoment {
		return nil
	}
	weekday := (int(t.Weekday()) + 6) % 7
	switch name {
	case "strftime":
		return func(v value.Value, args Args) (value.Value, error) {
			var format string
			err := args.Bind("format", &format)
			return strftime(v, format), err
		}
	case "isoformat":
		return isoFormat
	case "replace":
		return replaceFields
	case "weekday":
		return gives(weekday)
	case "isoweekday":
		return gives(weekday + 1)
	case "isocalendar":
		year, week := t.ISOWeek()
		return gives(value.Tuple{year, week, weekday + 1})
	case "toordinal":
		const epoch = 719163
		return gives(epoch + int(math.Floor(float64(inZone(t, time.UTC).Unix())/secondsPerDay)))
	case "ctime":
		return gives(t.Format(time.ANSIC))
	case "timetuple":
		return gives(value.Tuple{t.Year(), int(t.Month()), t.Day(), t.Hour(), t.Minute(), t.Second(), weekday, t.YearDay(), -1})
	}
	if moment, ok := v.(value.DateTime); ok {
		return dateTimeMethod(moment, name, gives)
	}
	return nil
}

func dateTimeMethod(t value.DateTime, name string, gives func(value.Value) Method) Method {
	switch name {
	case "timestamp":
		return gives(float64(instant(t).UnixMicro()) / microsPerSecond)
	case "date":
		return gives(value.Date{Time: time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC)})
	case "time":
		return gives(Naive(t.Time).ISO(" ")[len("2006-01-02 "):])
	case "now", "today":
		return gives(Naive(time.Now()))
	case "utcnow":
		return gives(Naive(time.Now().UTC()))
	case "fromtimestamp", "utcfromtimestamp":
		return fromTimestamp
	case "astimezone":
		return on(asTimeZone)
	case "tzname", "utcoffset":
		if !t.Zoned {
			return gives(nil)
		} else if name == "tzname" {
			return gives(zoneOf(t.Time).name)
		}
		offset, _ := deltaOf(zoneOf(t.Time).offset*microsPerSecond, nil)
		return gives(offset)
	}
	return nil
}

func fromTimestamp(_ value.Value, args Args) (value.Value, error) {
	var seconds float64
	if err := args.Bind("timestamp", &seconds); err != nil {
		return nil, err
	}
	t := time.UnixMicro(int64(math.RoundToEven(seconds * microsPerSecond)))
	if args.Name == "utcfromtimestamp" {
		t = t.UTC()
	}
	if t.Year() < 1 || t.Year() > 9999 {
		return nil, ValueErrorf("year %d is out of range", t.Year())
	}
	return Naive(t), nil
}

func asTimeZone(t value.DateTime, args Args) (value.Value, error) {
	var given value.Value
	if err := args.Bind("tz?", &given); err != nil {
		return nil, err
	}
	zone, ok := given.(timeZone)
	if given == nil {
		zone = zoneOf(instant(t).Local())
	} else if !ok {
		return nil, wrongType(given, "tzinfo argument must be None or of a tzinfo subclass, not type '%s'")
	}
	return value.DateTime{Time: instant(t).In(time.FixedZone(zone.name, zone.offset)), Zoned: true}, nil
}

func isoFormat(v value.Value, args Args) (value.Value, error) {
	t, ok := v.(value.DateTime)
	if !ok {
		return value.Str(v), args.Bind()
	}
	separator, precision := "T", "auto"
	if err := args.Bind("sep?", &separator, "timespec?", &precision); err != nil || precision == "auto" {
		return t.ISO(separator), err
	}
	clock, ok := map[string]string{
		"hours": "15", "minutes": "15:04", "seconds": "15:04:05", "milliseconds": "15:04:05.000", "microseconds": "15:04:05.000000",
	}[precision]
	if !ok {
		return nil, ValueErrorf("Unknown timespec value")
	} else if t.Zoned {
		clock += "-07:00"
	}
	return t.Format("2006-01-02") + separator + t.Format(clock), nil
}

func replaceFields(v value.Value, args Args) (value.Value, error) {
	t, zoned, _ := momentOf(v)
	year, month, day := t.Year(), int(t.Month()), t.Day()
	hour, minute, second, micros := t.Hour(), t.Minute(), t.Second(), t.Nanosecond()/1000
	var given value.Value
	if zoned {
		given = zoneOf(t)
	}
	fields := []any{"year?", &year, "month?", &month, "day?", &day}
	_, isDate := v.(value.Date)
	if !isDate {
		fields = append(fields, "hour?", &hour, "minute?", &minute, "second?", &second, "microsecond?", &micros, "tzinfo?", &given)
	}
	if err := args.Bind(fields...); err != nil {
		return nil, err
	}
	zone, zoned := given.(timeZone)
	t = time.Date(year, time.Month(month), day, hour, minute, second, micros*1000, time.UTC)
	switch {
	case given != nil && !zoned:
		return nil, wrongType(given, "tzinfo argument must be None or of a tzinfo subclass, not type '%s'")
	case year < 1 || year > 9999 || int(t.Month()) != month || t.Day() != day || t.Hour() != hour || t.Minute() != minute || t.Second() != second:
		return nil, ValueErrorf("a field of the date is out of range")
	case isDate:
		return value.Date{Time: t}, nil
	case zoned:
		t = inZone(t, time.FixedZone(zone.name, zone.offset))
	}
	return value.DateTime{Time: t, Zoned: zoned}, nil
}
