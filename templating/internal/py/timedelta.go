package py

import (
	"fmt"
	"math"
	"math/big"
	"strings"
	"time"

	"goplay/internal/base/value"
)

const (
	secondsPerDay   = 86400
	microsPerSecond = 1_000_000
	maxDays         = 999_999_999
)

// TimeDelta is Python's timedelta. Only Days may be negative.
type TimeDelta struct{ Days, Seconds, Microseconds int }

// TypeName implements value.Object.
func (TimeDelta) TypeName() string { return "timedelta" }

func (d TimeDelta) String() string {
	var parts []string
	for i, n := range []int{d.Days, d.Seconds, d.Microseconds} {
		if n != 0 {
			parts = append(parts, fmt.Sprintf("%s=%d", []string{"days", "seconds", "microseconds"}[i], n))
		}
	}
	if parts == nil {
		parts = []string{"0"}
	}
	return "datetime.timedelta(" + strings.Join(parts, ", ") + ")"
}

// Text is Python's str(d).
func (d TimeDelta) Text() string {
	text := fmt.Sprintf("%d:%02d:%02d", d.Seconds/3600, d.Seconds/60%60, d.Seconds%60)
	if d.Microseconds != 0 {
		text += fmt.Sprintf(".%06d", d.Microseconds)
	}
	switch d.Days {
	case 0:
		return text
	case 1, -1:
		return fmt.Sprintf("%d day, %s", d.Days, text)
	}
	return fmt.Sprintf("%d days, %s", d.Days, text)
}

func microsOf(seconds, micros int) *big.Int {
	total := big.NewInt(int64(seconds))
	return total.Mul(total, big.NewInt(microsPerSecond)).Add(total, big.NewInt(int64(micros)))
}

func (d TimeDelta) micros() *big.Int { return microsOf(d.Days*secondsPerDay+d.Seconds, d.Microseconds) }

// deltaOf makes a TimeDelta from the outcome of arithmetic on microseconds.
func deltaOf(count value.Value, err error) (value.Value, error) {
	if err != nil {
		return nil, err
	}
	micros, _ := AsBig(count)
	days, rest := floorDivide(micros, microsOf(secondsPerDay, 0))
	if days.CmpAbs(big.NewInt(maxDays)) > 0 {
		return nil, Errorf("OverflowError", "days=%s; must have magnitude <= %d", days, maxDays)
	}
	return TimeDelta{int(days.Int64()), int(rest.Int64() / microsPerSecond), int(rest.Int64() % microsPerSecond)}, nil
}

// roundedDelta rounds a count of microseconds, and a half to the even one.
func roundedDelta(count *big.Rat) (value.Value, error) {
	whole, rest := floorDivide(count.Num(), count.Denom())
	if side := rest.Lsh(rest, 1).Cmp(count.Denom()); side > 0 || side == 0 && whole.Bit(0) == 1 {
		whole.Add(whole, big.NewInt(1))
	}
	return deltaOf(FromBig(whole), nil)
}

// exactly gives a number as a fraction, since a float has too few digits for a long span's microseconds.
func exactly(number value.Value) (*big.Rat, error) {
	if n, ok := AsBig(number); ok {
		return new(big.Rat).SetInt(n), nil
	}
	f, ok := number.(float64)
	if !ok {
		return nil, wrongType(number, "unsupported type for a timedelta's component: %s")
	}
	if math.IsInf(f, 0) || math.IsNaN(f) {
		return nil, ValueErrorf("cannot convert %s to integer ratio", value.Repr(f))
	}
	return new(big.Rat).SetFloat64(f), nil
}

func newTimeDelta(args Args) (value.Value, error) {
	const hour = 3600 * microsPerSecond
	units := []struct {
		parameter string
		micros    int64
		count     value.Value
	}{
		{"days?", 24 * hour, 0}, {"seconds?", microsPerSecond, 0}, {"microseconds?", 1, 0}, {"milliseconds?", 1000, 0},
		{"minutes?", hour / 60, 0}, {"hours?", hour, 0}, {"weeks?", 7 * 24 * hour, 0},
	}
	var parameters []any
	for i := range units {
		parameters = append(parameters, units[i].parameter, &units[i].count)
	}
	if err := args.Bind(parameters...); err != nil {
		return nil, err
	}
	total := new(big.Rat)
	for _, unit := range units {
		count, err := exactly(unit.count)
		if err != nil {
			return nil, err
		}
		total.Add(total, count.Mul(count, big.NewRat(unit.micros, 1)))
	}
	return roundedDelta(total)
}

func (d TimeDelta) field(name string) (value.Value, bool) {
	return value.DictOf("days", d.Days, "seconds", d.Seconds, "microseconds", d.Microseconds,
		"min", TimeDelta{Days: -maxDays}, "max", TimeDelta{maxDays, secondsPerDay - 1, microsPerSecond - 1},
		"resolution", TimeDelta{Microseconds: 1}).Get(name)
}

func (d TimeDelta) method(name string) Method {
	if name != "total_seconds" {
		return nil
	}
	seconds, _ := Div(FromBig(d.micros()), microsPerSecond)
	return gives(seconds)
}

// scale multiplies or divides by a number.
func (d TimeDelta) scale(op string, number value.Value) (value.Value, error) {
	factor, err := exactly(number)
	if err != nil {
		return nil, err
	}
	if op == "/" {
		if factor.Sign() == 0 {
			return nil, errZero("integer division or modulo by zero")
		}
		factor.Inv(factor)
	}
	return roundedDelta(factor.Mul(factor, new(big.Rat).SetInt(d.micros())))
}

// timeArithmetic applies an operator to operands that are not both numbers.
func timeArithmetic(op string, a, b value.Value) (value.Value, error) {
	_, deltaFirst := a.(TimeDelta)
	if _, both := b.(TimeDelta); deltaFirst != both && (op == "+" && deltaFirst || op == "*" && both) {
		a, b = b, a
	}
	if x, ok := a.(TimeDelta); ok {
		return x.apply(op, b)
	}
	moment, isMoment := momentOf(a)
	delta, isDelta := b.(TimeDelta)
	other, _ := momentOf(b)
	switch {
	case isMoment && isDelta && (op == "+" || op == "-"):
		return shift(a, delta, op == "-")
	case isMoment && op == "-" && value.TypeName(a) == value.TypeName(b):
		if moment.Zoned != other.Zoned {
			return nil, TypeErrorf("can't subtract offset-naive and offset-aware datetimes")
		}
		return deltaOf(int(moment.UnixMicro()-other.UnixMicro()), nil)
	}
	return nil, unsupported(op, a, b)
}

func (d TimeDelta) apply(op string, operand value.Value) (value.Value, error) {
	_, isNumber := AsFloat(operand)
	_, isInt := AsBig(operand)
	other, isDelta := operand.(TimeDelta)
	x, y := FromBig(d.micros()), FromBig(other.micros())
	switch {
	case isDelta && op == "+":
		return deltaOf(Add(x, y))
	case isDelta && op == "-":
		return deltaOf(Sub(x, y))
	case isDelta && op == "%":
		return deltaOf(Mod(x, y))
	case isDelta && op == "/":
		return Div(x, y)
	case isDelta && op == "//":
		return FloorDiv(x, y)
	case isNumber && (op == "*" || op == "/"):
		return d.scale(op, operand)
	case isInt && op == "//":
		return deltaOf(FloorDiv(x, operand))
	}
	return nil, unsupported(op, d, operand)
}

func shift(v value.Value, by TimeDelta, backwards bool) (value.Value, error) {
	moment, _ := momentOf(v)
	days, rest := by.Days, time.Duration(by.Seconds)*time.Second+time.Duration(by.Microseconds)*time.Microsecond
	if backwards {
		days, rest = -days, -rest
	}
	shifted := value.DateTime{Time: moment.AddDate(0, 0, days), Zoned: moment.Zoned}
	if _, isDate := v.(value.Date); isDate {
		return asDate(inRange(shifted))
	}
	shifted.Time = shifted.Add(rest)
	return inRange(shifted)
}
