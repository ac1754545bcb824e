package py

import (
	"math"
	"math/big"
)

const powerPrecision = 192

func precise(f float64) *big.Float { return big.NewFloat(f).SetPrec(powerPrecision) }

// power rounds once, as C's pow does. Go's is often off in the last digit, which shows: 27 ** (1/3) is 3.0.
func power(x, y float64) float64 {
	rough := math.Pow(x, y)
	if rough == 0 || math.IsInf(rough, 0) || math.IsNaN(rough) || math.IsInf(x, 0) || math.IsInf(y, 0) || math.IsNaN(x+y) || x == 0 {
		return rough
	}
	// The true result is rough × e^gap, and gap is so small that e^gap is 1 + gap.
	gap := logarithm(math.Abs(x))
	gap.Mul(gap, precise(y)).Sub(gap, logarithm(math.Abs(rough)))
	exact, _ := gap.Add(gap, precise(1)).Mul(gap, precise(rough)).Float64()
	return exact
}

func logarithm(x float64) *big.Float {
	fraction, exponent := math.Frexp(x)
	whole := nearOneLogarithm(2)
	return whole.Mul(whole, precise(float64(exponent))).Add(whole, nearOneLogarithm(fraction))
}

// nearOneLogarithm sums the series of 2 atanh((x-1)/(x+1)), for x from 1/2 to 2.
func nearOneLogarithm(x float64) *big.Float {
	term, sum, part := precise(x), precise(0), precise(x)
	term.Sub(term, precise(1)).Quo(term, part.Add(part, precise(1)))
	square := precise(0).Mul(term, term)
	for n := 1.0; n < 100; n += 2 {
		sum.Add(sum, part.Quo(term, precise(n/2)))
		term.Mul(term, square)
	}
	return sum
}
