package number

import (
	"math/bits"
	"slices"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// divideBatch divides numerics in int64. Each quotient has a scale of its own,
// and they are held in 128 bits at the largest.
func divideBatch(call *function.Call, scratch *[]int64) bool {
	a, b := call.Args[0], call.Args[1]
	*scratch = vector.Sized(*scratch, call.Len)
	scales := *scratch
	dividends, divisors := vector.Values[int64](a)[:len(scales)], vector.Values[int64](b)[:len(scales)]
	least, largest, defined := quotientScales(a, b, scales)
	shift := int(b.Scale) - int(a.Scale)
	if !defined || max(largest, largest+shift) > types.MaxScale || least+shift < 0 || largest-least > maxNarrowDigits {
		return false
	}
	out, overflow := wideResults(call, uint8(largest)), uint64(0)
	for i, scale := range scales {
		divisor := magnitude(divisors[i])
		dividend, lost := widen(types.Pow10[int(scale)+shift], magnitude(dividends[i]))
		quotient := truncatedQuotient(dividend.Add(types.Int128{Lo: divisor / 2}), divisor)
		quotient, alsoLost := widen(quotient, types.Pow10[largest-int(scale)].Lo)
		out[i], overflow = withSign(quotient, (dividends[i]^divisors[i])>>63), overflow|lost|alsoLost
	}
	if least < largest {
		for i, shown := 0, call.Out.Shown(); i < len(shown); i++ {
			shown[i] = uint8(scales[i])
		}
	}
	return overflow == 0
}

func modBatch(call *function.Call, scratch *[]int64) bool {
	x, y, scale, fit := alignedBatch(call, scratch)
	if !fit || slices.Contains(y, 0) {
		return false
	}
	for i, out := 0, narrowResults(call, scale); i < len(out); i++ {
		out[i] = x[i] % y[i]
	}
	showSum(call)
	return true
}

// quotientScales is quotientScale for every row. It also reports whether no divisor is zero.
func quotientScales(a, b *vector.Vector, scales []int64) (least, largest int, defined bool) {
	dividends, divisors := vector.Values[int64](a)[:len(scales)], vector.Values[int64](b)[:len(scales)]
	x, y := &groupPlaces[a.Scale], &groupPlaces[b.Scale]
	least = maxResultScale
	var under leadingGroup
	for i, dividend := range dividends {
		if i == 0 || !b.Constant {
			if divisors[i] == 0 {
				return 0, 0, false
			}
			divisor := magnitude(divisors[i])
			place := &y[types.DigitCount(divisor)]
			under = leadingGroup{place.weight, divisor * place.padding / place.unit}
		}
		// The dividend's group is at most the divisor's if the dividend is short of the next group up.
		place := &x[types.DigitCount(magnitude(dividend))]
		high, next := bits.Mul64(under.value+1, place.unit)
		_, short := bits.Sub64(magnitude(dividend)*place.padding, next, 0)
		weight := place.weight - under.weight - vector.Bit(high|short != 0)
		scale := max(minSignificant-weight*groupDigits, int(a.ShownScale(i)), int(b.ShownScale(i)))
		scales[i], least, largest = int64(scale), min(least, scale), max(largest, scale)
	}
	return least, largest, true
}

// groupPlace locates the leading group of a coefficient: its value is coefficient × padding / unit.
type groupPlace struct {
	weight        int
	padding, unit uint64
}

// groupPlaces is indexed by a scale and by a coefficient's digitCount.
var groupPlaces = func() (places [types.MaxScale + 1][maxNarrowDigits + 2]groupPlace) {
	for scale := range places {
		places[scale][0] = groupPlace{padding: 1, unit: 1}
		for exponent := range maxNarrowDigits + 1 {
			weight := (exponent - scale) >> 2
			after := weight*groupDigits + scale
			places[scale][exponent+1] = groupPlace{weight, types.Pow10[max(-after, 0)].Lo, types.Pow10[max(after, 0)].Lo}
		}
	}
	return places
}()

func magnitude(x int64) uint64 { return uint64(max(x, -x)) }

// widen multiplies magnitudes, and returns the bits of the product from the 127th up.
func widen(a types.Int128, b uint64) (product types.Int128, lost uint64) {
	carried, low := bits.Mul64(a.Lo, b)
	lost, high := bits.Mul64(uint64(a.Hi), b)
	high, carry := bits.Add64(high, carried, 0)
	return types.Int128{Lo: low, Hi: int64(high)}, lost | carry | high>>63
}
