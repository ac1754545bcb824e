package filters

import (
	"errors"
	"math"
	"math/big"

	"goplay/internal/base/value"
	"goplay/templating/internal/py"
)

func toInt(_ Context, input Value, args Args) (Value, error) {
	var otherwise Value = 0
	base := 10
	if err := args.Bind("default?", &otherwise, "base?", &base); err != nil {
		return nil, err
	}
	if text, ok := value.AsString(input); ok {
		if n, err := py.ParseInt(text, base); err == nil {
			return n, nil
		}
		f, err := py.ToFloat(text)
		if err != nil {
			return otherwise, nil
		}
		input = f
	}
	if n, err := py.ToInt(input); err == nil {
		return n, nil
	}
	return otherwise, nil
}

func toFloat(_ Context, input Value, args Args) (Value, error) {
	var otherwise Value = 0.0
	if err := args.Bind("default?", &otherwise); err != nil {
		return nil, err
	}
	f, err := py.ToFloat(input)
	if py.IsKind(err, "TypeError") || py.IsKind(err, "ValueError") {
		return otherwise, nil
	}
	return f, err
}

func abs(_ Context, input Value, args Args) (Value, error) {
	if f, ok := input.(float64); ok {
		return math.Abs(f), args.Bind()
	}
	if n, ok := py.AsBig(input); ok {
		return py.FromBig(new(big.Int).Abs(n)), args.Bind()
	}
	if span, ok := input.(py.TimeDelta); ok {
		if negative, _ := py.Less(span, py.TimeDelta{}); negative {
			return py.Neg(span)
		}
		return span, args.Bind()
	}
	return nil, py.TypeErrorf("bad operand type for abs(): '%s'", value.TypeName(input))
}

func round(_ Context, input Value, args Args) (Value, error) {
	precision, method := 0, "common"
	if err := args.Bind("precision?", &precision, "method?", &method); err != nil {
		return nil, err
	}
	toward := math.Floor
	switch method {
	case "common":
		return py.Round(input, precision)
	case "ceil":
		toward = math.Ceil
	case "floor":
	default:
		return nil, errors.New("method must be common, ceil or floor")
	}
	f, ok := py.AsFloat(input)
	if !ok {
		return nil, py.TypeErrorf("must be real number, not %s", value.TypeName(input))
	}
	scale := math.Pow10(precision)
	whole, err := py.ToInt(toward(f * scale))
	if err != nil {
		return nil, err
	}
	return py.Div(whole, scale)
}

// bindNumbers binds a filter's one numeric argument, which is optional when it has a default.
func bindNumbers(input Value, args Args, name string, argument *float64) (float64, error) {
	var given Value = *argument
	if err := args.Bind(name, &given); err != nil {
		return 0, err
	}
	if err := py.Defined(given); err != nil {
		return 0, err
	}
	x, inputIsNumber := py.AsFloat(input)
	y, argumentIsNumber := py.AsFloat(given)
	if !inputIsNumber || !argumentIsNumber {
		return 0, py.TypeErrorf("%s() can only be used on numbers", args.Name)
	}
	*argument = y
	return x, nil
}

var errMathDomain = py.ValueErrorf("math domain error")

func logarithm(_ Context, input Value, args Args) (Value, error) {
	base := math.E
	x, err := bindNumbers(input, args, "base?", &base)
	switch {
	case err != nil:
		return nil, err
	case x <= 0 || base <= 0:
		return nil, errMathDomain
	case base == 10:
		if exponent := math.Round(math.Log10(x)); math.Pow10(int(exponent)) == x {
			return exponent, nil // Go's Log10 is inexact for some powers of ten
		}
		return math.Log10(x), nil
	}
	return py.Div(math.Log(x), math.Log(base))
}

func power(_ Context, input Value, args Args) (Value, error) {
	var exponent float64
	x, err := bindNumbers(input, args, "y", &exponent)
	if err != nil {
		return nil, err
	}
	return raise(x, exponent)
}

func root(_ Context, input Value, args Args) (Value, error) {
	degree := 2.0
	x, err := bindNumbers(input, args, "base?", &degree)
	if err != nil {
		return nil, err
	}
	if degree == 0 {
		return py.Div(1.0, degree)
	}
	return raise(x, 1/degree)
}

func raise(x, exponent float64) (Value, error) {
	if x < 0 && exponent != math.Trunc(exponent) || x == 0 && exponent < 0 {
		return nil, errMathDomain
	}
	return py.Pow(x, exponent)
}
