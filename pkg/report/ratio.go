package report

import (
	"math/big"
	"strconv"
	"strings"
)

// Ratio is a share of mutants. It is compared and printed exactly: in floating point, 29/100*100 is below 29.
type Ratio struct {
	Part, Whole int
}

// Percent is the ratio for drawing and sorting; it is 0 when Whole is.
func (r Ratio) Percent() float64 {
	percent, _ := r.toRat().Float64()
	return percent
}

// Meets reports whether the ratio is at least floor percent. A ratio of nothing meets every floor.
func (r Ratio) Meets(floor float64) bool { return r.Shortfall(floor) == 0 }

// Shortfall returns by how much Part must grow to meet floor percent.
func (r Ratio) Shortfall(floor float64) int {
	// The smallest Part that passes is floor * Whole / 100, rounded up.
	needed := new(big.Rat).Mul(toDecimalRat(floor), big.NewRat(int64(r.Whole), 100))
	least := -int(roundDown(needed.Neg(needed)).Int64())
	return max(0, least-r.Part)
}

// String gives one decimal, rounded down so that only a perfect score shows as "100.0%". It is "n/a" when Whole is 0.
func (r Ratio) String() string { return r.Beside(0) }

// Beside is String with as many decimals as floor has, so that the two compare as they read.
func (r Ratio) Beside(floor float64) string {
	if r.Whole == 0 {
		return "n/a"
	}
	_, fraction, _ := strings.Cut(FormatPercent(floor), ".")
	places := max(1, len(fraction)-len("%"))
	scale := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(places)), nil)
	scaled := roundDown(new(big.Rat).Mul(r.toRat(), new(big.Rat).SetInt(scale)))
	return new(big.Rat).SetFrac(scaled, scale).FloatString(places) + "%"
}

// FormatPercent spells a floor as it was written: "80%", "72.5%".
func FormatPercent(percent float64) string { return strconv.FormatFloat(percent, 'f', -1, 64) + "%" }

func (r Ratio) toRat() *big.Rat { return big.NewRat(int64(r.Part)*100, int64(max(r.Whole, 1))) }

// toDecimalRat recovers the number that was written: 72.1, rather than the nearest binary fraction.
func toDecimalRat(value float64) *big.Rat {
	exact, _ := new(big.Rat).SetString(strconv.FormatFloat(value, 'f', -1, 64))
	return exact
}

func roundDown(x *big.Rat) *big.Int { return new(big.Int).Div(x.Num(), x.Denom()) }
