package py

import (
	"time"

	"goplay/internal/base/value"
	"goplay/internal/py/pytime"
)

// DayTime is Python's time: a time of day.
type DayTime struct {
	at value.DateTime // on anyDay
}

// anyDay is the date that Python's strftime gives to a time.
func anyDay() time.Time { return time.Date(1900, time.January, 1, 0, 0, 0, 0, time.UTC) }

func dayTimeOf(t value.DateTime) DayTime {
	sinceMidnight := pytime.Face(t.Time).Sub(dayOf(t.Time).Time)
	t.Time = pytime.WithZone(anyDay().Add(sinceMidnight), t.Location())
	return DayTime{t}
}

// TypeName implements value.Object.
func (DayTime) TypeName() string { return "time" }

// Text is Python's str(d).
func (d DayTime) Text() string { return d.at.ClockISO() }

func (d DayTime) String() string {
	arguments := value.ReprClock(d.at.Time)
	if d.at.Zoned {
		arguments += ", tzinfo=" + value.ReprZone(d.at.Time)
	}
	if d.at.Fold {
		arguments += ", fold=1"
	}
	return "datetime.time(" + arguments + ")"
}

// clockFields are the attributes that times and datetimes share.
func clockFields(t value.DateTime) *value.Dict {
	p := partsOf(t)
	return value.DictOf("hour", p.hour, "minute", p.minute, "second", p.second, "microsecond", p.microsecond,
		"tzinfo", p.tzinfo, "fold", p.fold, "resolution", TimeDelta{Microseconds: 1})
}

// Attribute implements HasAttributes.
func (d DayTime) Attribute(name string) (value.Value, bool) {
	if run := d.method(name); run != nil {
		return boundMethod(d, name, run), true
	}
	earliest, latest := Naive(anyDay()), Naive(anyDay().Add(lastMicrosecond))
	return clockFields(d.at).Set("min", DayTime{earliest}).Set("max", DayTime{latest}).Get(name)
}

func boundMethod(receiver value.Value, name string, run Method) *Function {
	return &Function{Name: name, Run: func(args Args) (value.Value, error) { return run(receiver, args) }}
}

func (d DayTime) method(name string) Method {
	switch name {
	case "strftime":
		return strftimeMethod(d.at)
	case "tzname", "utcoffset", "dst":
		return gives(zoneProperty(d.at, name))
	case "isoformat":
		return func(_ value.Value, args Args) (value.Value, error) {
			precision := "auto"
			if err := args.Bind("timespec?", &precision); err != nil {
				return nil, err
			}
			return clockISO(d.at, precision)
		}
	case "replace":
		return func(_ value.Value, args Args) (value.Value, error) {
			parts := partsOf(d.at)
			t, err := parts.bind(args, parts.clockParameters())
			return DayTime{t}, err
		}
	case "fromisoformat":
		return fromText(func(text string) (value.Value, error) {
			t, err := pytime.ParseISOTime(text, anyDay())
			return DayTime{t}, err
		})
	}
	return nil
}

// clockISO is time.isoformat(precision).
func clockISO(t value.DateTime, precision string) (string, error) {
	if precision == "auto" {
		return t.ClockISO(), nil
	}
	layout, ok := map[string]string{
		"hours": "15", "minutes": "15:04", "seconds": "15:04:05", "milliseconds": "15:04:05.000", "microseconds": "15:04:05.000000",
	}[precision]
	if !ok {
		return "", ValueErrorf("Unknown timespec value")
	}
	if t.Zoned {
		return t.Format(layout) + value.OffsetText(t.Time, ":"), nil
	}
	return t.Format(layout), nil
}
