package py

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"goplay/internal/base/value"
)

func unsupported(op string, a, b value.Value) error {
	if err := Defined(a, b); err != nil {
		return err
	}
	return TypeErrorf("unsupported operand type(s) for %s: '%s' and '%s'", op, value.TypeName(a), value.TypeName(b))
}

// small reports whether a and b are integers whose sum and product can't overflow.
func small(a, b value.Value) (x, y int, ok bool) {
	x, isInt := AsInt(a)
	y, ok = AsInt(b)
	return x, y, ok && isInt && x == int(int32(x)) && y == int(int32(y))
}

// numeric applies onInts to two integers, and onFloats to any other two numbers.
func numeric(op string, a, b value.Value, onInts func(x, y *big.Int) (value.Value, error),
	onFloats func(x, y float64) (value.Value, error),
) (value.Value, error) {
	_, isNumber := AsFloat(a)
	if _, ok := AsFloat(b); !ok || !isNumber {
		return timeArithmetic(op, a, b)
	}
	if x, ok := AsBig(a); ok {
		if y, ok := AsBig(b); ok {
			return onInts(x, y)
		}
	}
	x, err := ToFloat(a)
	if err != nil {
		return nil, err
	}
	y, err := ToFloat(b)
	if err != nil {
		return nil, err
	}
	return onFloats(x, y)
}

// Add is Python's +.
func Add(a, b value.Value) (value.Value, error) {
	if x, y, ok := small(a, b); ok {
		return x + y, nil
	}
	if x, ok := value.AsString(a); ok {
		y, ok := value.AsString(b)
		if !ok {
			return nil, wrongType(b, `can only concatenate str (not "%s") to str`)
		}
		if IsMarkup(a) || IsMarkup(b) {
			return addMarkup(a, b)
		}
		return x + y, CheckText(len(x) + len(y))
	}
	switch x := a.(type) {
	case *value.List:
		y, ok := b.(*value.List)
		if !ok {
			return nil, wrongType(b, `can only concatenate list (not "%s") to list`)
		}
		return value.NewList(slices.Concat(x.Items, y.Items)...), CheckItems(len(x.Items) + len(y.Items))
	case NamedTuple:
		return Add(x.items, b)
	case value.Tuple:
		y, ok := unnamed(b).(value.Tuple)
		if !ok {
			return nil, wrongType(b, `can only concatenate tuple (not "%s") to tuple`)
		}
		return slices.Concat(x, y), CheckItems(len(x) + len(y))
	case value.Bytes:
		y, ok := b.(value.Bytes)
		if !ok {
			return nil, wrongType(b, "can't concat %s to bytes")
		}
		return x + y, CheckText(len(x) + len(y))
	}
	return numeric("+", a, b,
		func(x, y *big.Int) (value.Value, error) { return FromBig(new(big.Int).Add(x, y)), nil },
		func(x, y float64) (value.Value, error) { return x + y, nil })
}

// Sub is Python's -.
func Sub(a, b value.Value) (value.Value, error) {
	if x, y, ok := small(a, b); ok {
		return x - y, nil
	}
	_, isSet := asSet(a)
	if _, ok := asSet(b); (ok || isSet) && IsIterable(a) && IsIterable(b) {
		return combineSets(a, b, onlyInFirst)
	}
	return numeric("-", a, b,
		func(x, y *big.Int) (value.Value, error) { return FromBig(new(big.Int).Sub(x, y)), nil },
		func(x, y float64) (value.Value, error) { return x - y, nil })
}

func isSequence(v value.Value) bool {
	switch v.(type) {
	case string, value.Unsafe, *value.Literal, value.Markup, value.Bytes, *value.List, value.Tuple:
		return true
	}
	return false
}

func errHugeInt() error {
	return Errorf("MemoryError", "an integer of more than %d bits is past the limit for templates", maxIntBits)
}

// Mul is Python's *.
func Mul(a, b value.Value) (value.Value, error) {
	if x, y, ok := small(a, b); ok {
		return x * y, nil
	}
	a, b = unnamed(a), unnamed(b)
	if isSequence(a) {
		return repeat(a, b)
	} else if isSequence(b) {
		return repeat(b, a)
	}
	return numeric("*", a, b,
		func(x, y *big.Int) (value.Value, error) {
			if x.BitLen()+y.BitLen() > maxIntBits {
				return nil, errHugeInt()
			}
			return FromBig(new(big.Int).Mul(x, y)), nil
		},
		func(x, y float64) (value.Value, error) { return x * y, nil })
}

func repeat(sequence, times value.Value) (value.Value, error) {
	count, ok := AsInt(times)
	if _, huge := times.(*big.Int); huge {
		return nil, Errorf("OverflowError", "cannot fit 'int' into an index-sized integer")
	} else if !ok {
		return nil, wrongType(times, "can't multiply sequence by non-int of type '%s'")
	}
	count = max(0, min(count, MaxText+1))
	if items, ok := value.AsItems(sequence); ok {
		if err := CheckItems(len(items) * count); err != nil {
			return nil, err
		}
		if _, isTuple := sequence.(value.Tuple); isTuple {
			return value.Tuple(slices.Repeat(items, count)), nil
		}
		return value.NewList(slices.Repeat(items, count)...), nil
	}
	raw, isBytes := sequence.(value.Bytes)
	text, _ := value.AsString(sequence)
	if err := CheckText((len(text) + len(raw)) * count); err != nil {
		return nil, err
	}
	if isBytes {
		return value.Bytes(strings.Repeat(string(raw), count)), nil
	}
	return MarkupLike(sequence, strings.Repeat(text, count)), nil
}

func errZero(message string) error { return &Error{"ZeroDivisionError", message} }

// Div is Python's /.
func Div(a, b value.Value) (value.Value, error) {
	if x, y, ok := small(a, b); ok && y != 0 {
		return float64(x) / float64(y), nil
	}
	return numeric("/", a, b,
		func(x, y *big.Int) (value.Value, error) {
			if y.Sign() == 0 {
				return nil, errZero("division by zero")
			}
			f, _ := new(big.Rat).SetFrac(x, y).Float64()
			if math.IsInf(f, 0) {
				return nil, Errorf("OverflowError", "integer division result too large for a float")
			}
			return math.Copysign(f, float64((x.Sign()|1)*y.Sign())), nil
		},
		func(x, y float64) (value.Value, error) {
			if y == 0 {
				return nil, errZero("float division by zero")
			}
			return x / y, nil
		})
}

// floorDivide rounds the quotient down, where Go rounds it towards zero.
func floorDivide(x, y *big.Int) (quotient, rest *big.Int) {
	quotient, rest = new(big.Int).QuoRem(x, y, new(big.Int))
	if rest.Sign()*y.Sign() < 0 {
		quotient.Sub(quotient, big.NewInt(1))
		rest.Add(rest, y)
	}
	return quotient, rest
}

func floorDivideFloats(x, y float64) (quotient, rest float64) {
	rest = math.Mod(x, y)
	quotient = (x - rest) / y
	if rest == 0 {
		rest = math.Copysign(0, y)
	} else if (rest < 0) != (y < 0) {
		quotient, rest = quotient-1, rest+y
	}
	if quotient == 0 {
		return math.Copysign(0, x/y), rest
	}
	whole := math.Floor(quotient)
	if quotient-whole > 0.5 {
		whole++
	}
	return whole, rest
}

// FloorDiv is Python's //.
func FloorDiv(a, b value.Value) (value.Value, error) {
	if x, y, ok := small(a, b); ok && x >= 0 && y > 0 {
		return x / y, nil
	}
	return numeric("//", a, b,
		func(x, y *big.Int) (value.Value, error) {
			if y.Sign() == 0 {
				return nil, errZero("integer division or modulo by zero")
			}
			quotient, _ := floorDivide(x, y)
			return FromBig(quotient), nil
		},
		func(x, y float64) (value.Value, error) {
			if y == 0 {
				return nil, errZero("float floor division by zero")
			}
			quotient, _ := floorDivideFloats(x, y)
			return quotient, nil
		})
}

// Mod is Python's %, on numbers and on text.
func Mod(a, b value.Value) (value.Value, error) {
	if x, y, ok := small(a, b); ok && x >= 0 && y > 0 {
		return x % y, nil
	}
	if format, ok := value.AsString(a); ok {
		text, err := percent(format, b, IsMarkup(a))
		return MarkupLike(a, text), err
	}
	return numeric("%", a, b,
		func(x, y *big.Int) (value.Value, error) {
			if y.Sign() == 0 {
				return nil, errZero("integer modulo by zero")
			}
			_, rest := floorDivide(x, y)
			return FromBig(rest), nil
		},
		func(x, y float64) (value.Value, error) {
			if y == 0 {
				return nil, errZero("float modulo")
			}
			_, rest := floorDivideFloats(x, y)
			return rest, nil
		})
}

// Pow is Python's **.
func Pow(a, b value.Value) (value.Value, error) {
	return numeric("** or pow()", a, b,
		func(x, y *big.Int) (value.Value, error) {
			if y.Sign() < 0 {
				base, err := ToFloat(x)
				if err != nil {
					return nil, err
				}
				exponent, _ := y.Float64()
				return powFloats(base, exponent)
			}
			if x.BitLen() > 1 && (y.BitLen() > 31 || int64(x.BitLen()-1)*y.Int64() > maxIntBits) {
				return nil, errHugeInt()
			}
			return FromBig(new(big.Int).Exp(x, y, nil)), nil
		}, powFloats)
}

func powFloats(x, y float64) (value.Value, error) {
	finite := !math.IsInf(x, 0) && !math.IsInf(y, 0) && !math.IsNaN(x+y)
	if finite && x == 0 && y < 0 {
		return nil, errZero("0.0 cannot be raised to a negative power")
	}
	if finite && x < 0 && y != math.Trunc(y) {
		return nil, ValueErrorf("complex numbers are not supported")
	}
	result := power(x, y)
	if finite && math.IsInf(result, 0) {
		return nil, Errorf("OverflowError", "(34, 'Numerical result out of range')")
	}
	return result, nil
}

// Neg is Python's unary -.
func Neg(v value.Value) (value.Value, error) {
	switch v := v.(type) {
	case float64:
		return -v, nil
	case bool, int, *big.Int:
		return Sub(0, v)
	case TimeDelta:
		return Sub(TimeDelta{}, v)
	}
	return nil, wrongType(v, "bad operand type for unary -: '%s'")
}

// Pos is Python's unary +.
func Pos(v value.Value) (value.Value, error) {
	switch v.(type) {
	case float64, TimeDelta:
		return v, nil
	case bool, int, *big.Int:
		return ToInt(v)
	}
	return nil, wrongType(v, "bad operand type for unary +: '%s'")
}

// Round is Python's round(v, digits).
func Round(v value.Value, digits int) (value.Value, error) {
	digits = max(-400, min(digits, 400))
	f, isFloat := v.(float64)
	n, isInt := AsBig(v)
	switch {
	case !isFloat && !isInt:
		return nil, wrongType(v, "type %s doesn't define __round__ method")
	case isInt && digits >= 0:
		return FromBig(n), nil
	case isFloat && (math.IsInf(f, 0) || math.IsNaN(f)):
		return f, nil
	case digits >= 0:
		return strconv.ParseFloat(strconv.FormatFloat(f, 'f', digits, 64), 64)
	}
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(-digits)), nil)
	if isInt {
		return FromBig(unit.Mul(roundHalfEven(new(big.Rat).SetFrac(n, unit)), unit)), nil
	}
	units := roundHalfEven(new(big.Rat).Quo(new(big.Rat).SetFloat64(f), new(big.Rat).SetInt(unit)))
	rounded, _ := units.Mul(units, unit).Float64()
	return math.Copysign(rounded, f), nil
}

func roundHalfEven(r *big.Rat) *big.Int {
	whole, rest := floorDivide(r.Num(), r.Denom())
	if side := rest.Lsh(rest, 1).Cmp(r.Denom()); side > 0 || side == 0 && whole.Bit(0) == 1 {
		whole.Add(whole, big.NewInt(1))
	}
	return whole
}
