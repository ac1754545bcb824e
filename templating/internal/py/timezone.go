package py

import (
	"time"

	"goplay/internal/base/value"
	"goplay/internal/py/pytime"
)

// TimeZone is Python's timezone: a tzinfo with a fixed offset.
type TimeZone struct{ location *time.Location }

// TypeName implements value.Object.
func (TimeZone) TypeName() string { return "timezone" }

// Text is Python's str(z).
func (z TimeZone) Text() string   { return pytime.ZoneName(z.sample()) }
func (z TimeZone) String() string { return value.ReprZone(z.sample()) }

func (z TimeZone) sample() time.Time { return anyDay().In(z.location) }

func (z TimeZone) offset() int {
	_, seconds := z.sample().Zone()
	return seconds
}

func tzinfoOf(t value.DateTime) value.Value {
	if !t.Zoned {
		return nil
	}
	return TimeZone{t.Location()}
}

// asZone gives nil for None.
func asZone(tzinfo value.Value) (*time.Location, error) {
	zone, ok := tzinfo.(TimeZone)
	if !ok && tzinfo != nil {
		return nil, wrongType(tzinfo, "tzinfo argument must be None or of a tzinfo subclass, not type '%s'")
	}
	return zone.location, nil
}

// zoneProperty is t's tzname(), utcoffset() or dst().
func zoneProperty(t value.DateTime, name string) value.Value {
	if !t.Zoned || name == "dst" {
		return nil
	}
	if name == "tzname" {
		return pytime.ZoneName(t.Time)
	}
	_, seconds := t.Zone()
	offset, _ := deltaOf(seconds*microsPerSecond, nil) // less than a day
	return offset
}

// Attribute implements HasAttributes.
func (z TimeZone) Attribute(name string) (value.Value, bool) {
	const farthest = secondsPerDay - 60
	switch name {
	case "utc":
		return TimeZone{time.UTC}, true
	case "min":
		return TimeZone{time.FixedZone("", -farthest)}, true
	case "max":
		return TimeZone{time.FixedZone("", farthest)}, true
	case "tzname", "utcoffset", "dst":
		return boundMethod(z, name, withOperand(func(_, moment value.Value) (value.Value, error) {
			if _, ok := moment.(value.DateTime); !ok && moment != nil {
				return nil, wrongType(moment, name+"(dt) argument must be a datetime instance or None, not %s")
			}
			return zoneProperty(value.DateTime{Time: z.sample(), Zoned: true}, name), nil
		})), true
	case "fromutc":
		return boundMethod(z, name, withOperand(z.fromUTC)), true
	}
	return nil, false
}

func (z TimeZone) fromUTC(_, moment value.Value) (value.Value, error) {
	t, ok := moment.(value.DateTime)
	if !ok {
		return nil, wrongType(moment, "fromutc: argument must be a datetime, not %s")
	}
	if tzinfoOf(t) != z {
		return nil, ValueErrorf("fromutc: dt.tzinfo is not self")
	}
	return inZone(pytime.Face(t.Time), z)
}

func newTimeZone(args Args) (value.Value, error) {
	var given value.Value
	var name string
	if err := args.Bind("offset", &given, "name?", &name); err != nil {
		return nil, err
	}
	offset, ok := given.(TimeDelta)
	if !ok {
		return nil, wrongType(given, "timezone() argument 1 must be datetime.timedelta, not %s")
	}
	if offset.Microseconds != 0 {
		return nil, ValueErrorf("goplay does not support an offset with a fraction of a second")
	}
	zone, err := pytime.FixedZone(name, offset.Days*secondsPerDay+offset.Seconds)
	return valueError(TimeZone{zone}, err)
}
