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
	if f, ok := count.(float64); ok && err == nil {
		count, err = ToInt(math.RoundToEven(f))
	}
	if err != nil {
		return nil, err
	}
	micros, _ := AsBig(count)
	days, rest := floorDivide(micros, microsOf(secondsPerDay, 0))
	if days.CmpAbs(big.NewInt(999_999_999)) > 0 {
		return nil, Errorf("OverflowError", "days must have magnitude <= 999999999")
	}
	return TimeDelta{int(days.Int64()), int(rest.Int64() / microsPerSecond), int(rest.Int64() % microsPerSecond)}, nil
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
	moment, zoned, isMoment := momentOf(a)
	delta, isDelta := b.(TimeDelta)
	other, otherZoned, _ := momentOf(b)
	switch {
	case isMoment && isDelta && (op == "+" || op == "-"):
		return shift(a, delta, op == "-")
	case isMoment && op == "-" && value.TypeName(a) == value.TypeName(b):
		if zoned != otherZoned {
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
	case isNumber && op == "*":
		return deltaOf(Mul(x, operand))
	case isNumber && op == "/":
		return deltaOf(Div(x, operand))
	case isInt && op == "//":
		return deltaOf(FloorDiv(x, operand))
	}
	return nil, unsupported(op, d, operand)
}

func shift(v value.Value, by TimeDelta, backwards bool) (value.Value, error) {
	moment, zoned, _ := momentOf(v)
	days, rest := by.Days, time.Duration(by.Seconds)*time.Second+time.Duration(by.Microseconds)*time.Microsecond
	if backwards {
		days, rest = -days, -rest
	}
	moment = moment.AddDate(0, 0, days)
	var shifted value.Value = value.Date{Time: moment}
	if _, isDate := v.(value.Date); !isDate {
		moment = moment.Add(rest)
		shifted = value.DateTime{Time: moment, Zoned: zoned}
	}
	if moment.Year() < 1 || moment.Year() > 9999 {
		return nil, Errorf("OverflowError", "date value out of range")
	}
	return shifted, nil
}
