package py

import (
	"math"
	"slices"
	"strings"
	"time"

	"goplay/internal/base/value"
	"goplay/internal/py/pytime"
)

// timeParts are the arguments from which a date, a time or a datetime is made.
type timeParts struct {
	year, month, day                  int
	hour, minute, second, microsecond int
	tzinfo                            value.Value
	fold                              int
}

func partsOf(t value.DateTime) *timeParts {
	parts := &timeParts{t.Year(), int(t.Month()), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond() / 1000, tzinfoOf(t), 0}
	if t.Fold {
		parts.fold = 1
	}
	return parts
}

// dateParameters are for Args.Bind. They are optional with the mark "?".
func (p *timeParts) dateParameters(mark string) []any {
	return []any{"year" + mark, &p.year, "month" + mark, &p.month, "day" + mark, &p.day}
}

func (p *timeParts) clockParameters() []any {
	return []any{
		"hour?", &p.hour, "minute?", &p.minute, "second?", &p.second, "microsecond?", &p.microsecond, "tzinfo?", &p.tzinfo, "fold?", &p.fold,
	}
}

// bind replaces the parts that args give, and puts them together.
func (p *timeParts) bind(args Args, parameters []any) (t value.DateTime, _ error) {
	if err := args.Bind(parameters...); err != nil {
		return t, err
	}
	day, err := pytime.Date(p.year, p.month, p.day)
	if err != nil {
		return t, ValueErrorf("%s", err)
	}
	clock, err := pytime.Clock(p.hour, p.minute, p.second, p.microsecond)
	if err != nil {
		return t, ValueErrorf("%s", err)
	}
	if p.fold != 0 && p.fold != 1 {
		return t, ValueErrorf("fold must be either 0 or 1")
	}
	t = value.DateTime{Time: day.Add(clock), Fold: p.fold == 1}
	zone, err := asZone(p.tzinfo)
	if zone != nil {
		t.Time, t.Zoned = pytime.WithZone(t.Time, zone), true
	}
	return t, err
}

// Call implements Callable. Templates can't import datetime, so they reach its classes through a value.
func (c Class) Call(args Args) (value.Value, error) {
	args.Name = string(c)
	parts := partsOf(value.DateTime{Time: anyDay()})
	switch c {
	case "date":
		return asDate(parts.bind(args, parts.dateParameters("")))
	case "datetime":
		return parts.bind(args, append(parts.dateParameters(""), parts.clockParameters()...))
	case "time":
		t, err := parts.bind(args, parts.clockParameters())
		return DayTime{t}, err
	case "timedelta":
		return newTimeDelta(args)
	case "timezone":
		return newTimeZone(args)
	}
	return nil, TypeErrorf("goplay can't call the class '%s'", string(c))
}

// classMember finds a constant or a class method of one of datetime's classes.
func (c Class) classMember(name string) (value.Value, bool) {
	const members = "min max resolution utc today now utcnow fromtimestamp utcfromtimestamp fromordinal fromisocalendar " +
		"fromisoformat strptime combine"
	instance, known := map[Class]value.Value{
		"date": dayOf(anyDay()), "datetime": Naive(anyDay()), "time": DayTime{Naive(anyDay())},
		"timedelta": TimeDelta{}, "timezone": TimeZone{time.UTC},
	}[c]
	if !known || !slices.Contains(strings.Fields(members), name) {
		return nil, false
	}
	return Attribute(instance, name)
}

// dateTimeConstructor finds a class method of datetime, which templates call on any datetime, as in now().strptime(…).
func dateTimeConstructor(name string) func(Args) (value.DateTime, error) {
	switch name {
	case "today":
		return func(args Args) (value.DateTime, error) { return LocalTime(time.Now()), args.Bind() }
	case "utcnow":
		return func(args Args) (value.DateTime, error) { return Naive(time.Now().UTC()), args.Bind() }
	case "now":
		return nowInZone
	case "fromtimestamp":
		return fromTimestamp
	case "utcfromtimestamp":
		return fromUTCTimestamp
	case "fromordinal":
		return fromOrdinal
	case "fromisocalendar":
		return fromISOCalendar
	case "strptime":
		return strptime
	case "combine":
		return combine
	}
	return nil
}

func nowInZone(args Args) (value.DateTime, error) {
	var tzinfo value.Value
	if err := args.Bind("tz?", &tzinfo); err != nil {
		return value.DateTime{}, err
	}
	return inZone(time.Now(), tzinfo)
}

func momentAt(timestamp float64) (time.Time, error) {
	if !(math.Abs(timestamp) < 1<<55) { // so written that NaN fails too
		return time.Time{}, ValueErrorf("timestamp out of range for platform time_t")
	}
	seconds, fraction := math.Modf(timestamp)
	return time.Unix(int64(seconds), 1000*int64(math.RoundToEven(fraction*microsPerSecond))), nil
}

func fromTimestamp(args Args) (t value.DateTime, _ error) {
	var timestamp float64
	var tzinfo value.Value
	if err := args.Bind("timestamp", &timestamp, "tz?", &tzinfo); err != nil {
		return t, err
	}
	moment, err := momentAt(timestamp)
	if err != nil {
		return t, err
	}
	return inZone(moment, tzinfo)
}

func fromUTCTimestamp(args Args) (t value.DateTime, _ error) {
	var timestamp float64
	if err := args.Bind("timestamp", &timestamp); err != nil {
		return t, err
	}
	moment, err := momentAt(timestamp)
	if err != nil {
		return t, err
	}
	return inRange(Naive(moment.UTC()))
}

func fromOrdinal(args Args) (t value.DateTime, _ error) {
	var ordinal int
	if err := args.Bind("ordinal", &ordinal); err != nil {
		return t, err
	}
	if ordinal < 1 {
		return t, ValueErrorf("ordinal must be >= 1")
	}
	return inRange(Naive(firstDay().AddDate(0, 0, min(ordinal, math.MaxInt32)-1)))
}

func fromISOCalendar(args Args) (t value.DateTime, _ error) {
	var year, week, weekday int
	if err := args.Bind("year", &year, "week", &week, "day", &weekday); err != nil {
		return t, err
	}
	day, err := pytime.FromISOCalendar(year, week, weekday)
	if err != nil {
		return t, ValueErrorf("%s", err)
	}
	return Naive(day), nil
}

func strptime(args Args) (t value.DateTime, _ error) {
	var text, format string
	if err := args.Bind("string", &text, "format", &format); err != nil {
		return t, err
	}
	t, err := pytime.Strptime(text, format)
	if err != nil {
		return t, ValueErrorf("%s", err)
	}
	return t, nil
}

func combine(args Args) (t value.DateTime, _ error) {
	var date, clock value.Value
	var rest []value.Value
	var keywords []Keyword
	if err := args.Bind("date", &date, "time", &clock, "*", &rest, "**", &keywords); err != nil {
		return t, err
	}
	day, ok := momentOf(date)
	if !ok {
		return t, wrongType(date, "combine() argument 1 must be datetime.date, not %s")
	}
	dayTime, ok := clock.(DayTime)
	if !ok {
		return t, wrongType(clock, "combine() argument 2 must be datetime.time, not %s")
	}
	parts := partsOf(dayTime.at)
	parts.year, parts.month, parts.day = day.Year(), int(day.Month()), day.Day()
	return parts.bind(Args{args.Name, rest, keywords}, []any{"tzinfo?", &parts.tzinfo})
}

// fromText makes a method that parses its one argument.
func fromText(parse func(text string) (value.Value, error)) Method {
	return func(_ value.Value, args Args) (value.Value, error) {
		var text string
		if err := args.Bind("string", &text); err != nil {
			return nil, err
		}
		return valueError(parse(text))
	}
}
