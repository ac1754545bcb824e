package py

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"goplay/internal/base/value"
)

func numberMethod(v value.Value, name string) Method {
	if n, isInt := AsBig(v); isInt {
		return intMethod(n, name)
	}
	if _, isFloat := v.(float64); isFloat {
		return floatMethod(name)
	}
	return nil
}

func intMethod(n *big.Int, name string) Method {
	switch name {
	case "is_integer":
		return query(func(value.Value) value.Value { return true })
	case "conjugate":
		return query(func(value.Value) value.Value { return FromBig(n) })
	case "as_integer_ratio":
		return query(func(value.Value) value.Value { return value.Tuple{FromBig(n), 1} })
	case "bit_length":
		return query(func(value.Value) value.Value { return n.BitLen() })
	case "bit_count":
		return query(func(value.Value) value.Value { return strings.Count(n.Text(2), "1") })
	case "to_bytes":
		return func(_ value.Value, args Args) (value.Value, error) { return intToBytes(n, args) }
	case "from_bytes":
		return intFromBytes
	}
	return nil
}

// reorder turns big-endian bytes into those of a byte order, and back.
func reorder(raw []byte, order string) error {
	switch order {
	case "little":
		slices.Reverse(raw)
	case "big":
	default:
		return ValueErrorf("byteorder must be either 'little' or 'big'")
	}
	return nil
}

// byteRange is the count of numbers that so many bytes can tell apart.
func byteRange(length int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(8*length)) }

func intToBytes(n *big.Int, args Args) (value.Value, error) {
	length, order, signed := 1, "big", false
	if err := args.Bind("length?", &length, "byteorder?", &order, "signed?", &signed); err != nil {
		return nil, err
	}
	if length < 0 {
		return nil, ValueErrorf("length argument must be non-negative")
	}
	if err := CheckText(length); err != nil {
		return nil, err
	}
	if n.Sign() < 0 && !signed {
		return nil, Errorf("OverflowError", "can't convert negative int to unsigned")
	}
	bits := n.BitLen()
	if n.Sign() < 0 {
		bits = new(big.Int).Not(n).BitLen()
	}
	if signed && n.Sign() != 0 {
		bits++
	}
	if bits > 8*length {
		return nil, Errorf("OverflowError", "int too big to convert")
	}
	raw := new(big.Int).Mod(n, byteRange(length)).FillBytes(make([]byte, length))
	err := reorder(raw, order)
	return value.Bytes(raw), err
}

func intFromBytes(_ value.Value, args Args) (value.Value, error) {
	var source value.Value
	order, signed := "big", false
	if err := args.Bind("bytes", &source, "byteorder?", &order, "signed?", &signed); err != nil {
		return nil, err
	}
	items, err := Iterate(source)
	if err != nil {
		return nil, err
	}
	raw := make([]byte, len(items))
	for i, item := range items {
		b, isInt := AsInt(item)
		if !isInt || b < 0 || b > math.MaxUint8 {
			return nil, ValueErrorf("bytes must be in range(0, 256)")
		}
		raw[i] = byte(b)
	}
	err = reorder(raw, order)
	n := new(big.Int).SetBytes(raw)
	if signed && len(raw) > 0 && raw[0] > math.MaxInt8 {
		n.Sub(n, byteRange(len(raw)))
	}
	return FromBig(n), err
}

func floatMethod(name string) Method {
	switch name {
	case "is_integer":
		return query(func(f float64) value.Value { return f == math.Trunc(f) && !math.IsInf(f, 0) })
	case "conjugate":
		return query(func(f float64) value.Value { return f })
	case "as_integer_ratio":
		return on(floatRatio)
	case "hex":
		return query(floatToHex)
	case "fromhex":
		return floatFromHex
	}
	return nil
}

func floatRatio(f float64, args Args) (value.Value, error) {
	ratio := new(big.Rat).SetFloat64(f)
	if ratio == nil {
		return nil, ValueErrorf("cannot convert %s to integer ratio", value.FloatText(f))
	}
	return value.Tuple{FromBig(ratio.Num()), FromBig(ratio.Denom())}, args.Bind()
}

func floatToHex(f float64) value.Value {
	const fractionBits, bias = 52, 1023
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return value.FloatText(f)
	}
	sign := ""
	if math.Signbit(f) {
		sign = "-"
	}
	bits := math.Float64bits(math.Abs(f))
	exponent, fraction := int(bits>>fractionBits), bits&(1<<fractionBits-1)
	switch {
	case f == 0:
		return sign + "0x0.0p+0"
	case exponent == 0:
		return fmt.Sprintf("%s0x0.%013xp%+d", sign, fraction, 1-bias)
	}
	return fmt.Sprintf("%s0x1.%013xp%+d", sign, fraction, exponent-bias)
}

func floatFromHex(_ value.Value, args Args) (value.Value, error) {
	var text string
	if err := args.bindPositional("string", &text); err != nil {
		return nil, err
	}
	sign, digits := cutSign(strings.ToLower(strings.TrimSpace(text)))
	if slices.Contains([]string{"inf", "infinity", "nan"}, digits) {
		return ToFloat(text)
	}
	if !strings.Contains(digits, "p") {
		digits += "p0"
	}
	f, err := strconv.ParseFloat(sign+"0x"+strings.TrimPrefix(digits, "0x"), 64)
	if err != nil || strings.Contains(digits, "_") {
		return nil, ValueErrorf("invalid hexadecimal floating-point string")
	}
	return f, nil
}
