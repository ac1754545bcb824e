package py

import (
	"time"

	"goplay/internal/base/value"
	"goplay/internal/py/pytime"
)

// lastMicrosecond is how long after midnight the latest time of day is.
const lastMicrosecond = 24*time.Hour - time.Microsecond

func firstDay() time.Time { return time.Date(pytime.MinYear, time.January, 1, 0, 0, 0, 0, time.UTC) }
func lastDay() time.Time  { return time.Date(pytime.MaxYear, time.December, 31, 0, 0, 0, 0, time.UTC) }

// momentOf takes a date for its naive midnight.
func momentOf(v value.Value) (value.DateTime, bool) {
	switch v := v.(type) {
	case value.Date:
		return value.DateTime{Time: v.Time}, true
	case value.DateTime:
		return v, true
	}
	return value.DateTime{}, false
}

// Naive returns what the clock reads at t, without its zone.
func Naive(t time.Time) value.DateTime {
	return value.DateTime{Time: pytime.Face(t.Truncate(time.Microsecond))}
}

// LocalTime returns what the controller's clock reads at t.
func LocalTime(t time.Time) value.DateTime {
	zone := pytime.Local()
	local := Naive(t.In(zone))
	local.Fold = pytime.Resolve(local.Time, zone, false).Unix() != t.Unix()
	return local
}

func dayOf(t time.Time) value.Date {
	return value.Date{Time: time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC)}
}

// instant takes a naive time for the controller's.
func instant(t value.DateTime) time.Time {
	if t.Zoned {
		return t.Time
	}
	return pytime.Resolve(t.Time, pytime.Local(), t.Fold)
}

// valueError makes one of pytime's errors Python's.
func valueError(v value.Value, err error) (value.Value, error) {
	if err != nil {
		return nil, ValueErrorf("%s", err)
	}
	return v, nil
}

// inRange checks the outcome of arithmetic.
func inRange(t value.DateTime) (value.DateTime, error) {
	if pytime.CheckYear(t.Year()) != nil {
		return t, Errorf("OverflowError", "date value out of range")
	}
	return t, nil
}

// gives makes a method without arguments that has a known result.
func gives(result value.Value) Method { return query(func(value.Value) value.Value { return result }) }

// timeField finds an attribute of a date, a datetime or a timedelta.
func timeField(v value.Value, name string) (value.Value, bool) {
	if d, ok := v.(TimeDelta); ok {
		return d.field(name)
	}
	t, _ := momentOf(v)
	fields := value.DictOf("year", t.Year(), "month", int(t.Month()), "day", t.Day())
	if _, isDate := v.(value.Date); isDate {
		fields.Set("min", dayOf(firstDay())).Set("max", dayOf(lastDay())).Set("resolution", TimeDelta{Days: 1})
	} else {
		fields.Set("min", Naive(firstDay())).Set("max", Naive(lastDay().Add(lastMicrosecond))).Update(clockFields(t))
	}
	return fields.Get(name)
}

// timeMethod finds a method of a date, a datetime or a timedelta.
func timeMethod(v value.Value, name string) Method {
	switch v := v.(type) {
	case TimeDelta:
		return v.method(name)
	case value.Date:
		return dateMethod(v, name)
	case value.DateTime:
		return dateTimeMethod(v, name)
	}
	return nil
}

// calendarMethod finds a method that dates and datetimes share.
func calendarMethod(t value.DateTime, name string) Method {
	switch name {
	case "strftime":
		return strftimeMethod(t)
	case "weekday":
		return gives(pytime.Weekday(t.Time))
	case "isoweekday":
		return gives(pytime.Weekday(t.Time) + 1)
	case "isocalendar":
		year, week := t.ISOWeek()
		return gives(NamedTuple{&isoCalendarDate, value.Tuple{year, week, pytime.Weekday(t.Time) + 1}})
	case "toordinal":
		return gives(1 + int(dayOf(t.Time).Unix()-firstDay().Unix())/secondsPerDay)
	case "ctime":
		return gives(t.Format(time.ANSIC))
	case "timetuple":
		return gives(timeTuple(t.Time, -1))
	}
	return nil
}

var (
	isoCalendarDate = tupleType{module: "datetime", name: "IsoCalendarDate", fields: "year week weekday"}
	structTime      = tupleType{
		module: "time", name: "struct_time", fields: "tm_year tm_mon tm_mday tm_hour tm_min tm_sec tm_wday tm_yday tm_isdst",
		unset: "tm_zone tm_gmtoff",
	}
)

func timeTuple(t time.Time, isDST int) NamedTuple {
	items := value.Tuple{t.Year(), int(t.Month()), t.Day(), t.Hour(), t.Minute(), t.Second(), pytime.Weekday(t), t.YearDay(), isDST}
	return NamedTuple{&structTime, items}
}

func dateMethod(d value.Date, name string) Method {
	switch name {
	case "isoformat":
		return gives(value.Str(d))
	case "replace":
		return func(_ value.Value, args Args) (value.Value, error) {
			parts := partsOf(value.DateTime{Time: d.Time})
			return asDate(parts.bind(args, parts.dateParameters("?")))
		}
	case "today", "fromtimestamp", "fromordinal", "fromisocalendar", "strptime":
		return func(_ value.Value, args Args) (value.Value, error) { return asDate(dateTimeConstructor(name)(args)) }
	case "fromisoformat":
		return fromText(func(text string) (value.Value, error) {
			day, err := pytime.ParseISODate(text)
			return value.Date{Time: day}, err
		})
	}
	return calendarMethod(value.DateTime{Time: d.Time}, name)
}

func asDate(t value.DateTime, err error) (value.Value, error) { return dayOf(t.Time), err }

func dateTimeMethod(t value.DateTime, name string) Method {
	switch name {
	case "isoformat":
		return on(isoFormat)
	case "replace":
		return func(_ value.Value, args Args) (value.Value, error) {
			parts := partsOf(t)
			return parts.bind(args, append(parts.dateParameters("?"), parts.clockParameters()...))
		}
	case "timestamp":
		seconds, _ := Div(int(instant(t).UnixMicro()), microsPerSecond)
		return gives(seconds)
	case "date":
		return gives(dayOf(t.Time))
	case "time":
		return gives(dayTimeOf(value.DateTime{Time: pytime.Face(t.Time), Fold: t.Fold}))
	case "timetz":
		return gives(dayTimeOf(t))
	case "utctimetuple":
		return gives(timeTuple(t.UTC(), 0))
	case "astimezone":
		return on(asTimeZone)
	case "tzname", "utcoffset", "dst":
		return gives(zoneProperty(t, name))
	case "fromisoformat":
		return fromText(func(text string) (value.Value, error) { return pytime.ParseISO(text) })
	}
	if construct := dateTimeConstructor(name); construct != nil {
		return func(_ value.Value, args Args) (value.Value, error) { return construct(args) }
	}
	return calendarMethod(t, name)
}

func strftimeMethod(t value.DateTime) Method {
	return func(_ value.Value, args Args) (value.Value, error) {
		var format string
		err := args.Bind("format", &format)
		return pytime.Strftime(t.Time, t.Zoned, format), err
	}
}

// formatTime is format(v, spec) for a date, a datetime or a time.
func formatTime(v value.Value, spec string) string {
	t, _ := momentOf(v)
	if clock, ok := v.(DayTime); ok {
		t = clock.at
	}
	return pytime.Strftime(t.Time, t.Zoned, spec)
}

func isoFormat(t value.DateTime, args Args) (value.Value, error) {
	separator, precision := "T", "auto"
	if err := args.Bind("sep?", &separator, "timespec?", &precision); err != nil {
		return nil, err
	}
	if len(characters(separator)) != 1 {
		return nil, TypeErrorf("isoformat() argument 1 must be a unicode character, not str")
	}
	clock, err := clockISO(t, precision)
	return t.Format(time.DateOnly) + separator + clock, err
}

func asTimeZone(t value.DateTime, args Args) (value.Value, error) {
	var given value.Value
	if err := args.Bind("tz?", &given); err != nil {
		return nil, err
	}
	moment := instant(t)
	if given == nil {
		given = TimeZone{time.FixedZone(moment.In(pytime.Local()).Zone())}
	}
	return inZone(moment, given)
}

// inZone gives a moment in a tzinfo, or for None as the controller's naive time.
func inZone(moment time.Time, tzinfo value.Value) (value.DateTime, error) {
	zone, err := asZone(tzinfo)
	if err != nil {
		return value.DateTime{}, err
	}
	if zone == nil {
		return inRange(LocalTime(moment))
	}
	return inRange(value.DateTime{Time: moment.Truncate(time.Microsecond).In(zone), Zoned: true})
}
