package number

import (
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Variance returns the function from a count, a sum and a sum of squares, all
// numeric, to the variance of a sample or a population, or to its square root.
// It gives 0 for a single value.
func Variance(sample, root bool) function.Kernel {
	v := variance{lost: int64(vector.Bit(sample)), root: root}
	return tiers{row: v.ofScaled, exact: v.ofDecimals}.kernel
}

type variance struct {
	lost int64 // degrees of freedom
	root bool
}

func (v variance) ofScaled(args []*vector.Vector, row int) (scaled, bool) {
	n, sum := scaledAt(args[0], row), scaledAt(args[1], row)
	weighted, weightedFits := multiplyScaled(n, scaledAt(args[2], row))
	squared, squaredFits := multiplyScaled(sum, sum)
	x, y, scale, fits := aligned(weighted, squared)
	fits = fits && weightedFits && squaredFits
	if !fits || x == y {
		return scaled{}, fits
	}
	count := int64(n.coef.Lo)
	result, fits := divideScaled(scaled{x.Sub(y), scale}, scaled{coef: types.Mul64(count, count-v.lost)})
	if fits && v.root {
		return result.sqrt(result.scale)
	}
	return result, fits
}

func (v variance) ofDecimals(args []*vector.Vector, row int) (types.Decimal, error) {
	n, sum := args[0].Decimal(row), args[1].Decimal(row)
	if sum.Class != types.Finite {
		return notANumber, nil
	}
	spread := n.Mul(args[2].Decimal(row)).Sub(sum.Mul(sum))
	if spread.Sign() <= 0 {
		return types.NewDecimal(0, 0), nil
	}
	result, err := Divide(spread, n.Mul(n.Sub(types.NewDecimal(v.lost, 0))))
	if err == nil && v.root {
		result = sqrtDecimal(result, result.Scale)
	}
	return result, err
}
